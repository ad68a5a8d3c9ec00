export function original(words: string[]) {
  return [...new Set(words)].map((word) => ({ share: words.filter((other) => other === word).length / words.length }));
}

export function rewrite(words: string[]) {
  const rows = new Map<string, { share: number }>();
  for (const word of words) {
    const row = rows.get(word);
    if (row) row.share++;
    else rows.set(word, { share: 1 });
  }
  for (const row of rows.values()) row.share /= words.length;
  return [...rows.values()];
}
