// Every small whole number in turn. Arithmetic can go wrong on a few of them that no constant points to.

import { callsOf } from "../values/input.ts";
import { copy, weightOf } from "../values/shape.ts";
import type { Search } from "./search.ts";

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
