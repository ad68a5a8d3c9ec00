export function original(a: number[], b: number[]): number[] {
  return a.filter((x) => b.indexOf(x) === -1);
}
export function rewrite(a: number[], b: number[]): number[] {
  const s = new Set(b);
  return a.filter((x) => Number.isNaN(x) || !s.has(x));
}
