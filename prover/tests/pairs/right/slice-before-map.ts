export function original(names: string[], start: number, end: number): string[] {
  return names.map((name) => name.trim()).slice(start, end);
}
export function rewrite(names: string[], start: number, end: number): string[] {
  return names.slice(start, end).map((name) => name.trim());
}
