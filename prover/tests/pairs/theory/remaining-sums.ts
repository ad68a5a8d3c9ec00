/** @faithful-assume cents.every((amount) => Number.isInteger(amount) && Math.abs(amount) <= 1e8) */
export function original(cents: number[]): number[] {
  return cents.map((_, i) => cents.slice(i + 1).reduce((sum, amount) => sum + amount, 0));
}

export function rewrite(cents: number[]): number[] {
  let left = 0;
  for (const amount of cents) left += amount;
  return cents.map((amount) => (left -= amount));
}
