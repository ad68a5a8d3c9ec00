export function original(xs: number[]): number {
  let i = xs.length;
  let s = 0;
  while (i > 0) {
    i--;
    s = s * 2 + xs[i];
  }
  return s;
}
export function rewrite(xs: number[]): number {
  return xs.reduceRight((s, x) => s * 2 + x, 0);
}
