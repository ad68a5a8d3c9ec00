// The search among strings that are close to those which the code already takes.

import { CHANGES, slotsOf, withMentions, withOddCharacter } from "../inputs/texts.ts";
import type { Input } from "../values/input.ts";
import { copy } from "../values/shape.ts";
import type { Search } from "./search.ts";

/** How many changes are tried on each input that is picked. */
const VARIANTS = 6;

export function exploreTexts(search: Search, inputs: number): void {
  const { domain, random } = search;
  if (!search.corpus.some((input) => slotsOf(domain, input).length > 0)) return;
  search.repeat(0.8 * inputs, () => {
    const generator = search.generator();
    const change = random.pick(CHANGES);
    const parents = [search.parent()!, search.parent()!];
    // One character is likelier to hit the spot in a small input.
    const parent = change === withOddCharacter && lengthOf(parents[1]!) < lengthOf(parents[0]!)
      ? parents[1]!
      : parents[0]!;
    const sought = (change === withMentions ? search.trace(parent) : [])
      .flatMap(({ left, right }) => typeof left === "string" && right === undefined ? [left] : []);
    for (let i = 0; i < VARIANTS; i++) {
      const input = copy(parent);
      const slots = slotsOf(domain, input);
      if (slots.length > 0) change(generator, slots, sought);
      search.testIfNew(input);
    }
  });

  function lengthOf(input: Input): number {
    return slotsOf(domain, input).reduce((sum, { text }) => sum + 2 + text.length, 0) || Infinity;
  }
}
