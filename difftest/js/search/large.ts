// The search among large inputs, and endless ones.

import { FILLINGS, grown, type Growth, straddling, withCycle } from "../inputs/grow.ts";
import type { Input } from "../values/input.ts";
import { printExact } from "../values/print.ts";
import { copy, shapesOf, weightOf } from "../values/shape.ts";
import { LARGE, SMALL } from "./pair.ts";
import { scalings } from "./scalings.ts";
import type { Search } from "./search.ts";
import { confirm, withMargin } from "./settle.ts";

const DEEP = { size: 20_000, tries: 5 };
const CYCLES = 80;
const LARGEST = 200_000;
/** Still more arguments than a call can take, and half the wait for a quadratic original. */
const SLOW_SIZE = 140_000;
/** Both sides are compared in full up to this weight. Above it the rewrite runs alone, to see whether it survives. */
const COMPARED_WEIGHT = 150_000;
/** Enough for more records than 16 bits can number. */
const NARROW_WEIGHT = 400_000;

/** Some of the code's constants that may be lengths. */
function sizesIn({ domain, random }: Search): number[] {
  const constants = [...new Set(random.shuffled(domain.mined.numbers))];
  const sizes = constants.filter((n) => Number.isInteger(n) && n >= 8 && n <= LARGEST);
  return sizes.filter((n, i) => i < 4 || n === Math.max(...sizes));
}

/** Sizes, each with how many inputs of that size to try. Those next to the code's constants come first. */
function schedule(search: Search): [number, number][] {
  const tries = (size: number) => (size <= 300 ? 12 : size <= 10_000 ? 8 : 3);
  const near = sizesIn(search).flatMap((n) => (n > 10_000 ? [n, n + 50] : [n, n + 1, n - 1, 2 * n]));
  return [
    ...near.map((size): [number, number] => [size, tries(size)]),
    [33, 12],
    [65, 12],
    [129, 8],
    [256, 16],
    [257, 8],
    [1025, 6],
    [5000, 5],
    [66_000, 2],
    [LARGEST, 4],
  ].sort((a, b) => a[0]! - b[0]!) as [number, number][];
}

function growInput(search: Search, growth: Growth): Input | undefined {
  const { random, pair } = search;
  const lean = (input: Input) => weightOf(input) < 60;
  for (let tries = 0; tries < 6; tries++) {
    const parents = Array.from({ length: 4 }, () => random.pick(search.returning) ?? random.pick(search.corpus));
    const parent = parents.find(lean) ?? parents[0]!;
    const generator = search.generator(0.3);
    const input = grown(generator, parent, growth);
    // The precondition is likely to say the same of a short series as of a long one, and says it much sooner.
    if (input && (growth.size < 1000 || pair.admits(resized(input, 50), LARGE))) return input;
  }
  return undefined;
}

function resized(input: Input, size: number): Input {
  const short = copy(input);
  for (const shape of shapesOf(short)) if (shape.kind === "series" || shape.kind === "chain") shape.count = size;
  return short;
}

/** Whether the rewrite alone overflows the stack or runs out of memory. */
function crashes({ pair }: Search, input: Input): boolean {
  const { stuck } = pair.run(pair.rewrite!, input, LARGE, "blind");
  return stuck === "stack" || stuck === "memory";
}

/** Most code takes it that its data is a tree. Only an original that remembers where it has been is given cycles. */
export function exploreCycles(search: Search): void {
  if (!search.domain.mined.remembers || search.corpus.length === 0) return;
  for (let i = 0; i < CYCLES && !search.difference; i++) {
    const input = withCycle(search.generator(0.3), search.random.pick(search.corpus));
    if (input) search.test(input, SMALL, false);
    search.settle();
  }
}

/** Code that works on text a block at a time misses what lies across two. */
export function exploreBlocks(search: Search): void {
  for (const size of sizesIn(search)) {
    for (let left = Math.min(100, 4 + 400_000 / size); left > 0 && !search.difference; left--) {
      const parent = search.parent();
      const input = parent && straddling(search.generator(0.3), parent, size);
      const finding = input && search.test(input, LARGE, false);
      search.settle();
      if (finding?.kind === "same" ? finding.original.spent > SMALL.fuel : finding?.kind === "excused") left -= 10;
      else if (finding?.kind === "suspect") break;
    }
  }
}

/** A built-in such as `flat` or `JSON.stringify` recurs where no hook sees it. */
export function exploreDepth(search: Search): void {
  const deep = scalings(search, search.corpus).filter(({ small }) =>
    shapesOf(small).some(({ kind }) => kind === "chain")
  );
  for (const { at } of deep.slice(0, DEEP.tries)) {
    const input = search.difference ? undefined : at(DEEP.size);
    const overflows = input && crashes(search, input) && search.pair.admits(input, LARGE);
    if (overflows && !search.pair.run(search.pair.original, input, LARGE, "blind").stuck) decide(search, input, true);
  }
}

export function exploreLarge(search: Search): void {
  const { pair, random } = search;
  if (search.corpus.length === 0) return;
  /** Inputs on which the rewrite crashes and the original has not answered yet. */
  const pending: Input[] = [];
  // An original that was too slow several times is not given larger inputs.
  let slowRuns = 0;
  for (const [size, tries] of schedule(search)) {
    for (let i = 0; i < tries + (pending.length > 0 ? 1 : 0) && !search.difference; i++) {
      const filling = FILLINGS[i % FILLINGS.length]!;
      const input = growInput(search, {
        size,
        filling,
        all: random.chance(0.4),
        keep: size < LARGEST && random.chance(0.6),
      });
      if (input === undefined) continue;
      const heaviest = search.domain.mined.narrows && size < LARGEST / 2 ? NARROW_WEIGHT : COMPARED_WEIGHT;
      const compared = weightOf(input) <= heaviest && (slowRuns + search.laborious < 4 || size < 300);
      const finding = compared ? search.test(input, LARGE, false) : undefined;
      search.settle();
      const slow = finding?.kind === "excused" && (finding.stuck === "fuel" || finding.stuck === "time");
      slowRuns += Number(slow);
      if (
        (compared && !slow) || size < 1000 || !crashes(search, input) ||
        !pair.admits(input, { ...LARGE, ms: 4 * LARGE.ms })
      ) continue;
      const { stuck } = pair.run(pair.original, input, LARGE, "blind");
      if (stuck === "fuel" || stuck === "time") pending.push(input);
      else if (stuck === undefined) decide(search, input, true);
    }
  }
  if (search.difference || search.doubt || pending.length === 0) return;
  const smaller = resized(pending[0]!, SLOW_SIZE);
  decide(search, crashes(search, smaller) && pair.admits(smaller, LARGE) ? smaller : pending[0]!, false);
}

/** The rewrite crashes on this input. Whether that is a difference depends on the original. */
export function decide(search: Search, input: Input, quick: boolean): void {
  const { pair } = search;
  const larger = withMargin(input);
  // Where the original is known to be quick, a larger input is tried first, which overflows on any engine.
  const roomy = quick && weightOf(larger) > weightOf(input) && pair.admits(larger, LARGE)
    ? confirm(pair, larger)
    : undefined;
  const settled = typeof roomy === "object" ? roomy : confirm(pair, input);
  if (settled === "excused") search.doubt = { doubt: "unsettled", calls: printExact(input.items[0]) };
  else if (typeof settled !== "string") search.difference = settled;
}
