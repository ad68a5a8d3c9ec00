export function original(xs: string[], w: string): number {
  let at = -1;
  for (let i = 0; i < xs.length; i++) if (xs[i] === w) at = i;
  return at;
}
export function rewrite(xs: string[], w: string): number {
  for (let i = xs.length - 1; i >= 0; i--) if (xs[i] === w) return i;
  return -1;
}
