export function original(names: string[], query: string): string[] {
  return names.filter((name) => name === "" || name === query.trim());
}
export function rewrite(names: string[], query: string): string[] {
  let trimmed: string | undefined;
  return names.filter((name) => name === "" || name === (trimmed ??= query.trim()));
}
