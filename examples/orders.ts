export interface Customer {
  id: number;
  name: string;
}

export interface Order {
  customerId: number;
  total: number;
}

export interface Line {
  name: string;
  total: number;
}

/** Pairs each order with the name of its customer. */
export function nameOrders(orders: Order[], customers: Customer[]): Line[] {
  return orders.map((order) => {
    const customer = customers.find((c) => c.id === order.customerId);
    return { name: customer?.name ?? "unknown", total: order.total };
  });
}
