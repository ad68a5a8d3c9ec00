export function original(xs: string[]): string[] {
  return xs.filter((x, i) => xs.indexOf(x) === i);
}
export function rewrite(xs: string[]): string[] {
  return [...new Set(xs)];
}
