export function original(xs: string[]): string[] {
  return xs.filter((x, i) => i === 0 || x !== xs[i - 1]);
}
export function rewrite(xs: string[]): string[] {
  const out: string[] = [];
  let prev: string | undefined;
  for (const x of xs) {
    if (x !== prev) out.push(x);
    prev = x;
  }
  return out;
}
