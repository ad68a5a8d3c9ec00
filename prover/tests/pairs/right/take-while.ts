export function original(lines: string[]): string[] {
  const out: string[] = [];
  for (const l of lines) {
    if (l === "") break;
    out.push(l);
  }
  return out;
}
export function rewrite(lines: string[]): string[] {
  const end = lines.indexOf("");
  return end === -1 ? lines.slice() : lines.slice(0, end);
}
