// Finds the part of an input with which a number in the result grows, and makes that number outgrow a narrow integer.

import type { Input } from "../values/input.ts";
import { array, shapesOf, weightOf } from "../values/shape.ts";
import { LARGE } from "./pair.ts";
import { PROBE, PROBE_SIZE, scalings } from "./scalings.ts";
import type { Search } from "./search.ts";

const LIMITS = [2 ** 8, 2 ** 15, 2 ** 16, 2 ** 24, 2 ** 31, 2 ** 32];
const MAX_WEIGHT = 1_200_000;

/** The greatest magnitude or length in the original's result. */
function totalOf({ pair }: Search, input: Input | undefined): number {
  const step = input && pair.admits(input, PROBE) ? pair.run(pair.original, input, PROBE).steps[0] : undefined;
  let total = 0;
  for (const { items } of shapesOf(array([step?.state.items[1]]))) {
    total = items.reduce<number>((most, it) => typeof it === "number" ? Math.max(most, Math.abs(it)) : most, total);
    total = Math.max(total, items.length);
  }
  return total;
}

export function exploreTotals(search: Search): void {
  if (!search.domain.mined.narrows) return;
  const leads = scalings(search, search.returning).flatMap(({ small, at }) => {
    const total = totalOf(search, small);
    const power = total >= PROBE_SIZE / 4 ? Math.log2(totalOf(search, at(2 * PROBE_SIZE)) / total) : 0;
    return power > 0.9 ? [{ at, total, power, weight: weightOf(small) / PROBE_SIZE }] : [];
  });
  for (const limit of LIMITS) {
    const [cheapest] = leads
      .map((lead) => ({ ...lead, size: Math.ceil(PROBE_SIZE * (1.05 * limit / lead.total) ** (1 / lead.power)) }))
      .filter(({ size, weight }) => size > PROBE_SIZE && size * weight < MAX_WEIGHT)
      .sort((a, b) => a.size * a.weight - b.size * b.weight);
    const input = cheapest?.at(cheapest.size);
    if (input) search.test(input, LARGE, false);
    search.settle();
    if (search.difference) return;
  }
}
