export function original(names: string[]): string[] {
  return names.map((name) => name.trim().toLowerCase());
}

export function rewrite(names: string[]): string[] {
  const cache = new Map<string, string>();
  return names.map((name) => {
    let folded = cache.get(name);
    if (folded === undefined) {
      folded = name.trim().toLowerCase();
      cache.set(name, folded);
    }
    return folded;
  });
}
