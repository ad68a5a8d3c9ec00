export function original(words: string[], prefix: string, limit: number): string[] {
  return words.filter((word) => word.startsWith(prefix)).slice(0, limit);
}

export function rewrite(words: string[], prefix: string, limit: number): string[] {
  if (!Number.isInteger(limit) || limit < 0) return words.filter((word) => word.startsWith(prefix)).slice(0, limit);
  const found: string[] = [];
  for (const word of words) {
    if (found.length >= limit) break;
    if (word.startsWith(prefix)) found.push(word);
  }
  return found;
}
