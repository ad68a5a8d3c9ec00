type Sale = { city: string; amount: number };

export function original(sales: Sale[]): { city: string; total: number }[] {
  return [...new Set(sales.map((sale) => sale.city))].map((city) => ({
    city,
    total: sales.filter((sale) => sale.city === city).reduce((sum, sale) => sum + sale.amount, 0),
  }));
}

export function rewrite(sales: Sale[]): { city: string; total: number }[] {
  const totals = new Map<string, number>();
  for (const sale of sales) totals.set(sale.city, (totals.get(sale.city) ?? 0) + sale.amount);
  const rows: { city: string; total: number }[] = [];
  for (const [city, total] of totals) rows.push({ city, total });
  return rows;
}
