// The search among large inputs.

import { type Growth, grown } from "../inputs/grow.ts";
import { callsOf, type Input } from "../values/input.ts";
import { printExact } from "../values/print.ts";
import { array, copy, instanceAt, isShape, type Shape, shapesOf, weightOf } from "../values/shape.ts";
import { LARGE } from "./pair.ts";
import type { Search } from "./search.ts";
import { confirm, withMargin } from "./settle.ts";

const LARGEST = 200_000;
/** Both sides are compared in full up to this weight. Above it the rewrite runs alone, to see whether it survives. */
const COMPARED_WEIGHT = 150_000;

/** Sizes, each with how many inputs of that size to try. Those next to the code's constants come first. */
function schedule({ domain, random }: Search): [number, number][] {
  const constants = [...new Set(random.shuffled(domain.mined.numbers))].filter((n) => Number.isInteger(n) && n >= 8 && n <= LARGEST);
  const tries = (size: number) => (size <= 300 ? 12 : size <= 10_000 ? 8 : 2);
  const near = constants.slice(0, 5).flatMap((n) => [n, n + 1, n - 1, 2 * n].slice(0, n > 10_000 ? 2 : 4));
  return [
    ...near.map((size): [number, number] => [size, tries(size)]),
    [33, 12], [65, 12], [129, 8], [256, 16], [257, 8], [1025, 6], [5000, 3], [66_000, 1], [LARGEST, 3],
  ].sort((a, b) => a[0]! - b[0]!) as [number, number][];
}

function growInput(search: Search, growth: Growth): Input | undefined {
  const { random, pair } = search;
  const lean = (input: Input) => weightOf(input) < 60;
  for (let tries = 0; tries < 6; tries++) {
    const parents = Array.from({ length: 4 }, () => random.pick(search.returning) ?? random.pick(search.corpus));
    const parent = parents.find(lean) ?? parents[0]!;
    // The precondition is likely to say the same of a short series as of a long one, and says it much sooner.
    const generator = search.generator(0.3);
    const input = grown(generator, parent, growth);
    if (input && (growth.size < 1000 || pair.admits(shortened(input), LARGE))) return input;
  }
  return undefined;
}

function shortened(input: Input): Input {
  const short = copy(input);
  for (const shape of shapesOf(short)) if (shape.kind === "series" || shape.kind === "chain") shape.count = Math.min(shape.count, 50);
  return short;
}

/** Whether the rewrite alone overflows the stack or runs out of memory. */
function crashes({ pair }: Search, input: Input): boolean {
  const { stuck } = pair.run(pair.rewrite!, input, LARGE, "blind");
  return stuck === "stack" || stuck === "memory";
}

/**
 * Among 200,000 distinct elements, some two have the same 32-bit hash. The original may be far too slow for so many,
 * so the rewrite runs alone, and the keys that it looks up tell which two to try on both sides.
 */
function collide(search: Search): void {
  const { pair } = search;
  const { meter } = pair.rewrite!.guest;
  const input = growInput(search, { size: LARGEST, filling: "scattered", all: false, keep: false });
  const shapes = shapesOf(input);
  const position = shapes.findIndex(({ items }) => items.some((item) => isShape(item) && item.kind === "series"));
  if (input === undefined || position < 0) return;
  const log = meter.keys = pair.rewrite!.guest.array();
  pair.run(pair.rewrite!, input, { fuel: 10 * LARGE.fuel, ms: 4 * LARGE.ms }, "blind");
  meter.keys = null;

  const bySite = new Map<unknown, number[]>();
  for (let i = 0; i < log.length; i += 2) (bySite.get(log[i]) ?? bySite.set(log[i], []).get(log[i])!).push(log[i + 1] as number);
  for (const keys of bySite.values()) {
    const perElement = Math.round(keys.length / LARGEST);
    const firstAt = new Map<number, number>();
    for (let i = 0, found = 0; perElement > 0 && i < keys.length && found < 3 && !search.difference; i++) {
      const [element, earlier] = [Math.floor(i / perElement), firstAt.get(keys[i]!)];
      if (earlier === undefined) firstAt.set(keys[i]!, element);
      if (earlier === undefined || earlier === element) continue;
      found++;
      for (const small of withElements(input, position, earlier, element)) {
        search.test(small);
        search.settle();
      }
    }
  }
}

/** Both elements in place of the series; or the first there, and the second in a neighbouring argument. */
function withElements(input: Input, position: number, first: number, second: number): Input[] {
  return [false, true].map((apart) => {
    const small = copy(input);
    const holder = shapesOf(small)[position]!;
    const series = holder.items.find((item) => isShape(item) && item.kind === "series") as Shape;
    const [a, b] = [first, second].map((at) => series.items.map((part) => instanceAt(part, at)));
    holder.items = apart ? a! : [...a!, ...b!];
    const call = callsOf(small)[0]!;
    const other = call.items.findIndex((item) => item !== holder);
    if (apart && other >= 0) call.items[other] = isShape(call.items[other]) ? array(b!) : b![0];
    return small;
  });
}

export function exploreLarge(search: Search): void {
  const { pair, random } = search;
  if (search.corpus.length === 0) return;
  /** Inputs on which the rewrite crashes and the original has not answered yet. */
  const pending: Input[] = [];
  // Once the original is too slow for most inputs of a size, it is for larger ones too.
  let slowRuns = 0;
  for (const [size, tries] of schedule(search)) {
    for (let i = 0; i < tries + (pending.length > 0 ? 1 : 0) && !search.difference; i++) {
      const filling = size === LARGEST ? (["scattered", "same", "varied"] as const)[i % 3]! : random.pick(["same", "varied", "varied", "scattered"] as const);
      const input = growInput(search, { size, filling, all: random.chance(0.4), keep: size < LARGEST && random.chance(0.6) });
      if (input === undefined) continue;
      const compared = weightOf(input) <= COMPARED_WEIGHT && (slowRuns < 4 || size < 300);
      const finding = compared ? search.test(input, LARGE) : undefined;
      search.settle();
      const slow = finding?.kind === "excused" && (finding.stuck === "fuel" || finding.stuck === "time");
      slowRuns += Number(slow);
      if ((compared && !slow) || size < 1000 || !crashes(search, input) || !pair.admits(input, { ...LARGE, ms: 4 * LARGE.ms })) continue;
      const { stuck } = pair.run(pair.original, input, LARGE, "blind");
      if (stuck === "fuel" || stuck === "time") pending.push(input);
      else if (stuck === undefined) decide(search, input, true);
    }
  }
  if (!search.difference && pair.domain.mined.hashes) collide(search);
  if (!search.difference && pending.length > 0) decide(search, pending[0]!, false);
}

function decide(search: Search, input: Input, quick: boolean): void {
  const { pair } = search;
  const larger = withMargin(input);
  // Where the original is known to be quick, a larger input is tried first, which overflows on any engine.
  const roomy = quick && weightOf(larger) > weightOf(input) && pair.admits(larger, LARGE) ? confirm(pair, larger) : undefined;
  const settled = typeof roomy === "object" ? roomy : confirm(pair, input);
  if (settled === "excused") search.doubt = { doubt: "unsettled", calls: printExact(input.items[0]) };
  else if (typeof settled !== "string") search.difference = settled;
}
