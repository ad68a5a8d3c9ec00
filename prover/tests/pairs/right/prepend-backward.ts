export function original(xs: { t: string; d: boolean }[]): string[] {
  const out: string[] = [];
  for (let i = xs.length - 1; i >= 0; i--) if (!xs[i].d) out.unshift(xs[i].t);
  return out;
}
export function rewrite(xs: { t: string; d: boolean }[]): string[] {
  return xs.filter((x) => !x.d).map((x) => x.t);
}
