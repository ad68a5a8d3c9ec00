export function original(xs: number[]): number[] {
  return xs.filter((x) => x > 0);
}

export function rewrite(xs: number[]): number[] {
  return xs.every((x) => x > 0) ? xs : xs.filter((x) => x > 0);
}
