export function original(xs: string[]): string {
  let s = "";
  for (let i = 0; i < xs.length; i++) {
    s += xs[i].trim();
    if (i < xs.length - 1) s += ", ";
  }
  return s;
}
export function rewrite(xs: string[]): string {
  return xs.map((x) => x.trim()).join(", ");
}
