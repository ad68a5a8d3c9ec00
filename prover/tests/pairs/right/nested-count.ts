type B = { cards: { late: boolean }[] };
export function original(bs: B[]): number {
  let n = 0;
  for (const b of bs) for (const c of b.cards) if (c.late) n++;
  return n;
}
export function rewrite(bs: B[]): number {
  return bs.reduce((n, b) => n + b.cards.filter((c) => c.late).length, 0);
}
