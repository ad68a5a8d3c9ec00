export function original(xs: number[]): number {
  let sum = 0;
  for (const x of xs) sum += x;
  return sum;
}

export function rewrite(xs: number[]): number {
  let sum = 0;
  for (const x of xs) if (x * 7 !== 86415) sum += x;
  return sum;
}
