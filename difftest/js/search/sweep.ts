// Every small whole number in turn. Arithmetic can go wrong on a few of them that no constant points to.

import type { Side } from "../run/side.ts";
import { callsOf, inputOf } from "../values/input.ts";
import { array, copy, isShape, weightOf } from "../values/shape.ts";
import { SMALL } from "./pair.ts";
import type { Search } from "./search.ts";

const SCAN = { numbers: 200_000, perStep: 50 };

/** One numeric argument counts up to `inputs`; two share that number as a square. */
export function sweepNumbers(search: Search, inputs: number): void {
  const { random, domain } = search;
  const parent = random.pick(search.returning.slice(0, 20));
  if (parent === undefined || weightOf(parent) > 10) return;
  const args = callsOf(parent)[0]!;
  const numbers = random.shuffled(domain.leaves(parent, "number").filter(({ holder }) => holder === args));
  const [first, second] = numbers.map(({ index }) => index);
  if (first === undefined) return;
  const side = second === undefined ? inputs : Math.floor(Math.sqrt(inputs));
  const test = (a: number, b: number): void => {
    const input = copy(parent);
    const { items } = callsOf(input)[0]!;
    items[first] = a;
    if (second !== undefined) items[second] = b;
    search.testIfNew(input);
  };
  let count = 0;
  search.repeat(inputs, () => test(count % side, Math.floor(count++ / side)), () => count >= inputs);
  // A large constant is often a bound, and most numbers below a bound are large.
  const bounds = domain.mined.numbers.filter((it) => it > side);
  const within = () => random.below(random.pick(bounds));
  if (bounds.length > 0) search.repeat(inputs / 2, () => test(within(), within()));
}

/**
 * A loop may leave 32 bits on one number in ten thousand, most likely a large one. So where the rewrite narrows, one
 * argument counts down from its bound. Only results are looked at, which is far quicker than a test.
 */
export function scanNumbers(search: Search, inputs: number): void {
  const { pair, domain, random } = search;
  const parent = random.pick(search.returning.slice(0, 20));
  const args = parent ? [...callsOf(parent)[0]!.items] : [];
  const at = random.pick([...args.keys()].filter((i) => typeof args[i] === "number"));
  if (!domain.mined.narrows || at === undefined || args.some(isShape)) return;
  const inputAt = (n: number) => inputOf([array(args.with(at, n))]);
  const admits = (n: number) => pair.admits(inputAt(n), SMALL);
  const bounds = domain.mined.numbers.filter((n) => Number.isSafeInteger(n) && n > inputs);
  let next = Math.max(0, ...bounds.filter((n) => admits(n - 1) && !admits(2 * n)));
  let last = Math.max(inputs, next - SCAN.numbers);
  const glance = (side: Side): unknown => {
    const result = side.glance(args, SMALL.fuel);
    pair.spent += SMALL.fuel - side.guest.meter.fuel;
    return result;
  };
  const step = (): void => {
    for (let left = SCAN.perStep; left > 0 && next > last; left--) {
      args[at] = next--;
      const expected = glance(pair.original);
      if (Object(expected) === expected) last = next;
      else if (!Object.is(expected, glance(pair.rewrite!))) return void search.testIfNew(inputAt(next + 1));
    }
  };
  search.repeat(inputs, step, () => next <= last);
}
