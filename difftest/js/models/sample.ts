// An ordinary argument list of a given size, for timing a function whose user gave none.

import { Generator } from "../inputs/generate.ts";
import type { NumberFamily } from "../inputs/numbers.ts";
import { chooseStyle, type Style } from "../inputs/style.ts";
import { LARGE } from "../search/pair.ts";
import type { Search } from "../search/search.ts";
import { callsOf, type Input } from "../values/input.ts";
import { printExact } from "../values/print.ts";
import { isCollection, isRecord, isShape, shapesOf, weightOf } from "../values/shape.ts";
import { type Place, valueAt } from "../values/types.ts";

const TRIES = 6;
const ALLOWANCE = { fuel: 5 * LARGE.fuel, ms: 3000 };

/** Values come from a range about as wide as the collections are long, so look-ups both hit and miss. */
function styleFor({ random }: Search, size: number, attempt: number): Style {
  const range = attempt < 4 ? size : 12;
  const number: NumberFamily = () => random.between(1, range);
  const usual = chooseStyle(random, 0);
  return {
    ...usual,
    numbers: [number],
    strings: attempt < 3 ? [() => `item${random.below(size)}`] : usual.strings,
    maxLength: 3,
    equalLengths: false,
    sorted: attempt % 2 === 1,
    repeats: 0,
  };
}

function inputOfSize(search: Search, size: number, attempt: number): Input {
  const { domain, random } = search;
  const style = styleFor(search, size, attempt);
  const generator = new Generator(domain, random, style);
  const input = generator.input();
  const args = callsOf(input)[0]!;
  const outermost = (place: Place) =>
    place.holder === args || (isRecord(place.holder) && args.items.includes(place.holder));
  const places = domain.places(input).filter(outermost);
  let grew = false;
  for (const place of places) {
    const value = valueAt(place);
    if (!isShape(value) || (!isCollection(value) && !isRecord(value))) continue;
    const filled = generator.filled(place.actual, size);
    if (filled) place.holder.items[place.index] = filled;
    grew ||= filled !== undefined;
  }
  const text = grew ? undefined : places.find(({ actual }) => actual.kind === "string");
  if (text) {
    text.holder.items[text.index] = Array.from({ length: Math.ceil(size / 4) }, () => generator.string()).join(
      random.pick([" ", ...domain.mined.strings.slice(0, 4)]),
    );
  }
  return input;
}

export function sampleOf(search: Search, size: number): string | undefined {
  const { pair } = search;
  const pure = (input: Input) => shapesOf(input).every(({ trait, kind }) => trait === "none" && kind !== "iterator");
  for (let length = size; length >= 4 && search.domain.overloads.length > 0; length >>= 2) {
    for (let attempt = 0; attempt < 2 * TRIES; attempt++) {
      const input = inputOfSize(search, length, attempt % TRIES);
      if (!pure(input) || !pair.admits(input, ALLOWANCE)) continue;
      const { stuck, steps } = pair.run(pair.original, input, ALLOWANCE, "blind");
      if (stuck) break;
      if (steps[0]?.threw === false) return printExact(callsOf(input)[0]);
    }
  }
  const largest = search.returning.filter(pure).sort((a, b) => weightOf(b) - weightOf(a))[0];
  return largest && printExact(callsOf(largest)[0]);
}
