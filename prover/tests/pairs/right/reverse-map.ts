export function original(log: { text: string; hidden: boolean }[]): string[] {
  return log.filter((e) => !e.hidden).map((e) => e.text).reverse();
}
export function rewrite(log: { text: string; hidden: boolean }[]): string[] {
  const out: string[] = [];
  for (let i = log.length - 1; i >= 0; i--) if (!log[i].hidden) out.push(log[i].text);
  return out;
}
