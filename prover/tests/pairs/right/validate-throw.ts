export function original(lines: { sku: string; qty: number; price: number }[]): number {
  let total = 0;
  for (let i = 0; i < lines.length; i++) {
    if (lines[i].qty > 0) total += lines[i].qty * lines[i].price;
    else throw new RangeError("bad quantity for " + lines[i].sku);
  }
  return total;
}
export function rewrite(lines: { sku: string; qty: number; price: number }[]): number {
  const bad = lines.find((l) => !(l.qty > 0));
  if (bad) throw new RangeError(`bad quantity for ${bad.sku}`);
  return lines.reduce((sum, l) => sum + l.qty * l.price, 0);
}
