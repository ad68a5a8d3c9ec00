export function original(names: string[], limit: number): string[] {
  return names.filter((name) => name !== "").slice(0, limit);
}
export function rewrite(names: string[], limit: number): string[] {
  const kept: string[] = [];
  for (const name of names) {
    if (limit >= 0 && kept.length >= limit) break;
    if (name !== "") kept.push(name);
  }
  return kept.slice(0, limit);
}
