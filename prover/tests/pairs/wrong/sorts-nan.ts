export function original(prices: number[]): number | undefined {
  return [...prices].sort((a, b) => a - b).pop();
}

export function rewrite(prices: number[]): number | undefined {
  let most: number | undefined;
  for (const price of prices) if (most === undefined || price >= most) most = price;
  return most;
}
