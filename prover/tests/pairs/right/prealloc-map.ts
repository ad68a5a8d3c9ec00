export function original(prices: number[], rate: number): number[] {
  return prices.map((p) => Math.round(p * rate));
}
export function rewrite(prices: number[], rate: number): number[] {
  const out = new Array<number>(prices.length);
  for (let i = 0; i < prices.length; i++) out[i] = Math.round(prices[i] * rate);
  return out;
}
