type Product = { sku: string; price: number };
type Line = { sku: string; count: number };

export function original(lines: Line[], products: Product[]): number {
  let total = 0;
  for (const line of lines) {
    const product = products.find((p) => p.sku === line.sku);
    if (!product) throw new Error("unknown product " + line.sku);
    total += product.price * line.count;
  }
  return total;
}

export function rewrite(lines: Line[], products: Product[]): number {
  const bySku = new Map<string, Product>();
  for (const p of products) if (!bySku.has(p.sku)) bySku.set(p.sku, p);
  let total = 0;
  for (const line of lines) {
    const product = bySku.get(line.sku);
    if (!product) throw new Error("unknown product " + line.sku);
    total += product.price * line.count;
  }
  return total;
}
