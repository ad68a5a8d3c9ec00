export function original(xs: number[]): number {
  return xs.filter((x) => x > 0).length;
}

export function rewrite(xs: number[]): number {
  let count = 0;
  for (const x of xs) if (x > 0 && ++count === 1000) break;
  return count;
}
