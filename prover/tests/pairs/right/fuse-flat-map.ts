type Order = { lines: { price: number; gift: boolean }[] };

export function original(orders: Order[]): number {
  return orders.flatMap((order) => order.lines).filter((line) => !line.gift).map((line) => line.price).reduce((a, b) => a + b, 0);
}

export function rewrite(orders: Order[]): number {
  let sum = 0;
  for (const order of orders) for (const line of order.lines) if (!line.gift) sum += line.price;
  return sum;
}
