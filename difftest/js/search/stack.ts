// Finds the part of an input on which the rewrite's use of the stack depends, and makes that part large.

import type { Side } from "../run/side.ts";
import type { Input } from "../values/input.ts";
import { weightOf } from "../values/shape.ts";
import { decide } from "./large.ts";
import { LARGE, type Pair } from "./pair.ts";
import { PROBE, PROBE_SIZE, type Scaling, scalings } from "./scalings.ts";
import type { Search } from "./search.ts";
import { costOf } from "./shrink.ts";

const FULL_RUNS = 3;
/** A little more than V8's stack holds: arguments of one call, and nested calls. */
const FULL = { width: 128_000, depth: 14_000 };
const SLOW_MS = 9000;

interface Strain {
  /** The size at which the stack would be full, if its use grows in proportion. */
  size: number;
  spent: number;
  /** It spreads arguments or nests calls at all. */
  any: boolean;
}

function strainOf(pair: Pair, side: Side, input: Input): Strain {
  const { spent } = pair.run(side, input, PROBE, "blind");
  const { widest: width, deepest: depth } = side.guest.meter;
  const share = (used: number, full: number) => used < PROBE_SIZE / 6 ? 0 : used / full;
  const size = PROBE_SIZE / Math.max(share(width, FULL.width), share(depth, FULL.depth));
  return { size, spent, any: width > 0 || depth > 1 };
}

interface Lead {
  at: Scaling["at"];
  size: number;
  /** The original's work grows in proportion too. */
  quick: boolean;
  cost: number;
}

function leadOf(pair: Pair, { small: input, at }: Scaling): Lead | undefined {
  const { size } = strainOf(pair, pair.rewrite!, input);
  const original = size < Infinity ? strainOf(pair, pair.original, input) : undefined;
  if (original === undefined || original.size < 2 * size) return undefined;
  const quick = strainOf(pair, pair.original, at(4 * PROBE_SIZE) ?? input).spent < 6 * (original.spent + PROBE_SIZE);
  const work = (original.spent + weightOf(input) + 10 * costOf(input)) * size;
  return { at, size: Math.ceil(size * (quick ? 1.5 : 1)), quick, cost: quick ? work : work * size };
}

export function exploreStack(search: Search): void {
  const { pair, random } = search;
  const parents = [...search.corpus, ...random.shuffled(search.returning).slice(0, 50)]
    .filter((input) => strainOf(pair, pair.rewrite!, input).any);
  const leads = scalings(search, parents).flatMap((scaling) => leadOf(pair, scaling) ?? []);
  for (const { at, size, quick } of leads.sort((a, b) => a.cost - b.cost).slice(0, FULL_RUNS)) {
    const input = at(size);
    if (input === undefined || !pair.admits(input, { ...LARGE, ms: 4 * LARGE.ms })) continue;
    let { stuck } = pair.run(pair.rewrite!, input, LARGE, "blind");
    // What makes recursion deep often makes it slow too, as sorted data does to quicksort.
    const slow = stuck === "fuel" || stuck === "time";
    if (slow) stuck = pair.fresh("rewrite", input, SLOW_MS).seen.stuck;
    if (stuck === "stack" || stuck === "memory") decide(search, input, quick && !slow);
    if (slow || search.difference || search.doubt) return;
  }
}
