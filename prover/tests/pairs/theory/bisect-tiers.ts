interface Tier {
  from: number;
  price: number;
}

/** @faithful-assume tiers.every((tier, i) => i === 0 || tiers[i - 1].from < tier.from) */
export function original(tiers: Tier[], quantity: number): number | undefined {
  let found: Tier | undefined;
  for (const tier of tiers) if (tier.from <= quantity) found = tier;
  return found?.price;
}

export function rewrite(tiers: Tier[], quantity: number): number | undefined {
  let [low, high, found] = [0, tiers.length - 1, -1];
  while (low <= high) {
    const middle = Math.floor((low + high) / 2);
    if (tiers[middle].from <= quantity) [found, low] = [middle, middle + 1];
    else high = middle - 1;
  }
  return found < 0 ? undefined : tiers[found].price;
}
