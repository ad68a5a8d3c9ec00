// Steers an input to where a comparison in the code only just holds, or where the result jumps.

import type { Domain } from "../inputs/domain.ts";
import type { Generator } from "../inputs/generate.ts";
import { anotherElement } from "../inputs/mutate.ts";
import { adjacent } from "../inputs/numbers.ts";
import type { Input } from "../values/input.ts";
import { printBrief } from "../values/print.ts";
import { copy, isCollection, isShape, type Shape, shapesOf, strideOf, substitute } from "../values/shape.ts";
import { type Place, valueAt } from "../values/types.ts";
import type { Finding } from "./pair.ts";

/** One comparison as it was executed. */
export interface Compared {
  site: number;
  left: unknown;
  right: unknown;
}

export interface Laboratory {
  domain: Domain;
  test(input: Input): Finding;
  testIfNew(input: Input): Finding;
  trace(input: Input): Compared[];
}

const MAX_LENGTH = 300;

/** A function from a value to the input that has it at `place`, or wherever the value there occurs. */
function varying(input: Input, place: Place, everywhere: boolean): (value: number | string) => Input {
  const position = shapesOf(input).indexOf(place.holder);
  return (value) => {
    const varied = copy(input);
    if (everywhere) substitute(varied, valueAt(place) as number | string, value);
    else shapesOf(varied)[position]!.items[place.index] = value;
    return varied;
  };
}

const around = (x: number): number[] =>
  Math.abs(x) >= 2 ** 53
    ? [x, adjacent(x, 1), adjacent(x, -1)]
    : Number.isInteger(x)
    ? [x + 0, x + 1, x - 1]
    : [x, Math.floor(x) + 0, Math.ceil(x) + 0, adjacent(x, 1), adjacent(x, -1)];

/** Where one operand is a piece of the input, makes that piece the other operand. */
export function copyOperands(lab: Laboratory, generator: Generator, input: Input): void {
  const { random } = generator;
  const places = random.shuffled(lab.domain.places(input));
  const bySite = new Map<number, Compared>();
  for (const compared of random.shuffled(lab.trace(input))) bySite.set(compared.site, compared);
  for (const { left, right } of [...bySite.values()].slice(0, 6)) {
    for (const [seen, wanted] of [[left, right], [right, left]]) {
      if (seen === wanted || typeof seen !== typeof wanted) continue;
      const place = places.find((it) => holds(valueAt(it), seen as number | string));
      if (place) {
        for (const next of rewritten(generator, input, place, seen as number | string, wanted as number | string)) {
          lab.testIfNew(next);
        }
      }
    }
  }
}

/** Whether `operand` may have been read from this value: it is the value, a part, a character's code or the length. */
function holds(value: unknown, operand: number | string): boolean {
  if (typeof operand === "string") return typeof value === "string" && value.includes(operand);
  if (typeof operand !== "number") return false;
  if (typeof value === "string") {
    return value.length === operand || (operand > 0 && value.includes(String.fromCharCode(operand)));
  }
  return value === operand ||
    (isShape(value as Shape) && isCollection(value as Shape) && (value as Shape).items.length === operand);
}

function rewritten(
  generator: Generator,
  input: Input,
  place: Place,
  seen: number | string,
  wanted: number | string,
): Input[] {
  const value = valueAt(place);
  const put = varying(input, place, generator.random.chance(0.3));
  if (typeof wanted === "string") {
    return [put((value as string).replace(seen as string, () => wanted.slice(0, MAX_LENGTH)))];
  }
  if (typeof value === "number") return around(wanted).map(put);
  const whole = around(wanted).filter((it) => Number.isInteger(it) && it >= 0);
  const lengths = whole.filter((it) => it <= MAX_LENGTH);
  if (typeof value === "string") {
    if (value.length === seen) return lengths.map((length) => put(value.padEnd(length, value || "a").slice(0, length)));
    return whole.map((code) =>
      put(value.replace(String.fromCharCode(seen as number), () => String.fromCharCode(code)))
    );
  }
  const position = shapesOf(input).indexOf(value as Shape);
  return lengths.map((length) => {
    const resized = copy(input);
    const shape = shapesOf(resized)[position]!;
    for (let tries = length - shape.items.length; tries > 0; tries--) {
      shape.items.push(...anotherElement(generator, shape, place.actual));
    }
    shape.items.splice(length * strideOf(shape));
    return resized;
  });
}

/** The `y` with `slope * y` equal to `value` in 32-bit arithmetic, for an odd slope. */
function divideModulo(value: number, slope: number): number {
  let inverse = slope;
  for (let i = 0; i < 4; i++) inverse = Math.imul(inverse, 2 - Math.imul(slope, inverse));
  return Math.imul(value, inverse);
}

/** Takes the gap between two operands to be linear in one number of the input, and solves for no gap. */
export function solveLinear(lab: Laboratory, { random }: Generator, input: Input): void {
  const place = random.pick(lab.domain.leaves(input, "number"));
  const x = place && valueAt(place) as number;
  if (!Number.isFinite(x)) return;
  const put = varying(input, place, random.chance(0.5));
  const [before, after] = [lab.trace(input), lab.trace(put(x + 1))];
  const gap = (
    { left, right }: Compared,
  ) => (typeof left === "number" && typeof right === "number" ? left - right : NaN);
  const roots = new Map<number, number[]>();
  const later = Map.groupBy(after, ({ site }) => site);
  for (const compared of before) {
    const twin = later.get(compared.site)?.shift();
    const slope = twin ? gap(twin) - gap(compared) : 0;
    if (!slope || !Number.isFinite(slope) || (roots.has(compared.site) && random.chance(0.6))) continue;
    const found = around(x - gap(compared) / slope);
    if (Number.isInteger(slope) && slope % 2 !== 0 && Math.abs(slope) > 16) {
      const wrapped = x - divideModulo(gap(compared), slope);
      found.push(wrapped | 0, wrapped >>> 0);
    }
    roots.set(compared.site, found);
  }
  for (const values of random.shuffled([...roots.values()]).slice(0, 5)) {
    for (const value of values) lab.testIfNew(put(value));
  }
}

/** Finds neighbouring numbers on which the original does different things. A rewrite often jumps one step away. */
export function bisect(lab: Laboratory, generator: Generator, input: Input): void {
  const { random } = generator;
  const place = random.pick(lab.domain.leaves(input, "number"));
  if (place === undefined) return;
  const put = varying(input, place, random.chance(0.3));
  const outcome = (x: number): string => {
    const finding = lab.test(put(x));
    const step = finding.kind === "same" ? finding.original.steps[0] : undefined;
    return step ? step.error?.name ?? printBrief(step.state.items[1], 2) : finding.kind;
  };
  let [low, high] = [valueAt(place) as number, random.chance(0.5) ? generator.number() : 2 ** random.between(4, 53)];
  const whole = Number.isInteger(low) && Number.isInteger(high) && random.chance(0.7);
  let [atLow, atHigh] = [outcome(low), outcome(high)];
  // Where every point gives something new, the function is smooth, and there is no jump to find.
  for (let steps = 0, novel = 0; steps < 70 && novel < 20 && atLow !== atHigh; steps++) {
    const middle = whole ? Math.floor(low / 2 + high / 2) + 0 : low / 2 + high / 2;
    if (middle === low || middle === high || !Number.isFinite(middle)) return;
    const atMiddle = outcome(middle);
    const isNew = atMiddle !== atLow && atMiddle !== atHigh;
    novel += Number(isNew);
    if (isNew ? random.chance(0.5) : atMiddle === atLow) [low, atLow] = [middle, atMiddle];
    else [high, atHigh] = [middle, atMiddle];
  }
}
