type Order = { owner: string; total: number };
export function original(owners: string[], orders: Order[]): number[] {
  return owners.map((owner) => orders.reduce((sum, o) => (o.owner === owner ? sum + o.total : sum), 0));
}
export function rewrite(owners: string[], orders: Order[]): number[] {
  const byOwner = new Map<string, Order[]>();
  for (const o of orders) {
    const group = byOwner.get(o.owner);
    if (group) group.push(o);
    else byOwner.set(o.owner, [o]);
  }
  return owners.map((owner) => (byOwner.get(owner) ?? []).reduce((sum, o) => sum + o.total, 0));
}
