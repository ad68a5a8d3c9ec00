type Offer = { price: number; id: string };
export function original(offers: Offer[]): Offer | undefined {
  if (offers.length === 0) return undefined;
  let best = offers[0];
  for (let i = 1; i < offers.length; i++) if (offers[i].price < best.price) best = offers[i];
  return best;
}
export function rewrite(offers: Offer[]): Offer | undefined {
  let best: Offer | undefined;
  for (const o of offers) if (best === undefined || o.price < best.price) best = o;
  return best;
}
