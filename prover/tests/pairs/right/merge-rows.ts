type Item = { sku: string; qty: number };
export function original(items: Item[]): Item[] {
  const out: Item[] = [];
  for (const it of items) {
    const e = out.find((o) => o.sku === it.sku);
    if (e) e.qty += it.qty;
    else out.push({ sku: it.sku, qty: it.qty });
  }
  return out;
}
export function rewrite(items: Item[]): Item[] {
  const m = new Map<string, Item>();
  for (const it of items) {
    const e = m.get(it.sku);
    if (e) e.qty += it.qty;
    else m.set(it.sku, { sku: it.sku, qty: it.qty });
  }
  return [...m.values()];
}
