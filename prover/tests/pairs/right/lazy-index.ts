export function original(ids: string[], banned: string[]): string[] {
  return ids.filter((id) => id !== "" && !banned.includes(id));
}

export function rewrite(ids: string[], banned: string[]): string[] {
  let set: Set<string> | undefined;
  return ids.filter((id) => id !== "" && !(set ??= new Set(banned)).has(id));
}
