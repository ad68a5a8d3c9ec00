interface Offer {
  price: number;
  days: number;
}

/** @faithful-assume offers.every((offer) => Number.isFinite(offer.price) && Number.isFinite(offer.days)) */
export function original(offers: Offer[]): Offer | null {
  return [...offers].sort((a, b) => a.price - b.price || a.days - b.days)[0] ?? null;
}

export function rewrite(offers: Offer[]): Offer | null {
  let best: Offer | null = null;
  for (const offer of offers) {
    if (best === null || offer.price < best.price || (offer.price === best.price && offer.days < best.days)) best = offer;
  }
  return best;
}
