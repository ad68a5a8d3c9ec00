type Item = { name: string; hidden?: boolean };

export function original(items: Item[]): string[] {
  return items.filter((item) => !item.hidden).map((item) => item.name).slice(0, 8);
}

export function rewrite(items: Item[]): string[] {
  const names: string[] = [];
  for (const item of items) {
    if (item.hidden) continue;
    names.push(item.name);
    if (names.length === 8) break;
  }
  return names;
}
