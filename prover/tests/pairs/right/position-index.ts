export function original(names: string[], order: string[]): number[] {
  return names.map((name) => order.indexOf(name));
}

export function rewrite(names: string[], order: string[]): number[] {
  const positions = new Map<string, number>();
  order.forEach((name, i) => {
    if (!positions.has(name)) positions.set(name, i);
  });
  return names.map((name) => positions.get(name) ?? -1);
}
