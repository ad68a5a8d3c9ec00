// Small changes to an input that was worth keeping. The result may be ill-typed; the caller checks.

import type { Type } from "../../../sandbox/js/wire.ts";
import { callsOf, type Input } from "../values/input.ts";
import {
  array,
  copy,
  isCollection,
  isRecord,
  isShape,
  type Shape,
  shapesOf,
  strideOf,
  substitute,
  type Value,
} from "../values/shape.ts";
import { type Place, valueAt } from "../values/types.ts";
import { type Generator, keyOf } from "./generate.ts";
import { adjacent } from "./numbers.ts";
import { matching } from "./regex.ts";
import { variantOf } from "./strings.ts";

const MAX_ITEMS = 160;

function nearby(generator: Generator, value: number | string): number | string {
  const { random, domain } = generator;
  const { regexes } = domain.mined;
  if (typeof value === "string" && regexes.length > 0 && random.chance(0.2)) {
    return matching(random.pick(regexes).source, random);
  }
  if (typeof value === "string") return variantOf(value, random, () => generator.string()).slice(0, 400);
  const constant = random.pick(domain.mined.numbers) ?? 1;
  return random.pick([
    value + 1,
    value - 1,
    value + 1,
    value - 1,
    -value,
    -value,
    value * 2,
    value * 10,
    Math.floor(value / 2) + 0,
    value + 0.5,
    value + constant,
    value - constant,
    adjacent(value, random.pick([-1, 1])),
    value + 2 ** random.pick([8, 16, 32]),
  ]);
}

/** One more element: a new one, or a copy or an alias of one that is there. */
export function anotherElement(generator: Generator, shape: Shape, type: Type): Value[] {
  const { random, domain } = generator;
  const stride = strideOf(shape);
  const at = random.below(shape.items.length / stride) * stride;
  if (shape.items.length > 0 && random.chance(0.4)) {
    return shape.items.slice(at, at + stride).map((item) => (random.chance(0.8) ? copy(item) : item));
  }
  const types = Array.from({ length: stride }, (_, i) => domain.types.itemType(shape, type, shape.items.length + i));
  return types.every((it) => it && domain.height(it) < Infinity) ? types.map((it) => generator.value(it!, 3)) : [];
}

function rearrange(generator: Generator, shape: Shape, type: Type): void {
  const { random } = generator;
  const { items } = shape;
  const stride = strideOf(shape);
  const position = (extra = 0) => random.below(items.length / stride + extra) * stride;
  const choice = random.below(5);
  if (choice === 0) items.splice(position(), stride);
  else if (choice === 1) items.splice(position(), 0, ...items.splice(position(), stride));
  else if (items.length < MAX_ITEMS) {
    items.splice(choice === 2 ? items.length : position(1), 0, ...anotherElement(generator, shape, type));
  }
}

function changePlace(generator: Generator, input: Input, place: Place, places: Place[]): void {
  const { random } = generator;
  const value = valueAt(place);
  const put = (next: Value) => place.holder.items[place.index] = next;
  if (random.chance(0.15)) {
    const donor = valueAt(random.pick(places.filter(({ type }) => keyOf(type) === keyOf(place.type))));
    const cyclic = shapesOf(donor).includes(place.holder);
    put(cyclic || random.chance(0.5) ? copy(donor) : donor);
  } else if (
    (typeof value === "number" || typeof value === "string") && place.actual.kind !== "literal" && random.chance(0.7)
  ) {
    const next = random.chance(0.6)
      ? nearby(generator, value)
      : typeof value === "number"
      ? generator.number()
      : generator.string();
    if (random.chance(0.3)) substitute(input, value, next);
    else put(next);
  } else if (isShape(value) && isCollection(value) && random.chance(0.85)) {
    rearrange(generator, value, place.actual);
  } else if (isShape(value) && isRecord(value) && !value.tag && value.keys.length > 0 && random.chance(0.3)) {
    const at = random.below(value.keys.length);
    const key = generator.string();
    if (random.chance(0.5) && !value.keys.includes(key) && !value.knot) value.keys = value.keys.with(at, key);
    else {
      value.keys = value.keys.toSpliced(at, 1);
      value.items.splice(at, 1);
    }
  } else {
    put(generator.value(place.type, 2));
  }
}

/** Two objects whose numbers pack into one key, as in `x * 1000 + y` or `x << 16 | y`. */
function packedTwins(generator: Generator, places: Place[]): boolean {
  const { random, domain } = generator;
  const numbersOf = (
    value: Value,
  ) => (isShape(value) ? [...value.items.keys()].filter((i) => typeof value.items[i] === "number") : []);
  const place = random.pick(places.filter((it) => numbersOf(valueAt(it)).length >= 2));
  const constant = random.pick(domain.mined.numbers.filter((it) => it >= 8));
  if (!place || !constant) return false;
  const shape = valueAt(place) as Shape;
  const twin = copy(shape);
  const [high, low] = random.shuffled(numbersOf(shape)) as [number, number];
  (shape.items[high] as number) += 1;
  (twin.items[low] as number) += constant < 53 && random.chance(0.5) ? 2 ** constant : constant;
  const other = random.pick(places.filter((it) => valueAt(it) !== shape && keyOf(it.type) === keyOf(place.type)));
  if (other) other.holder.items[other.index] = twin;
  else place.holder.items.push(twin);
  return true;
}

/**
 * Different numbers or letters that a summary takes for the same. Split by the parity of their bits, the numbers below
 * 2^n give two halves with equal sums of all powers below n, and an equal exclusive or.
 */
function balancedTwins({ random }: Generator, places: Place[]): boolean {
  const isText = ({ actual }: Place) => actual.kind === "string";
  const isList = ({ actual }: Place) =>
    actual.kind === "typedArray" ||
    (actual.kind === "array" && ["number", "any", "generic"].includes(actual.element.kind));
  const [first, second] = random.shuffled(places.filter(random.chance(0.7) && places.some(isList) ? isList : isText));
  if (first === undefined) return false;
  const start = random.below(2);
  let [even, odd] = [[start], [] as number[]];
  for (let step = 1, end = random.pick([4, 8, 8, 16]); step < end; step *= 2) {
    [even, odd] = [[...even, ...odd.map((n) => n + step)], [...odd, ...even.map((n) => n + step)]];
  }
  // With a zero in both, the products are equal too.
  const shared = random.chance(0.3) ? [0] : [];
  const put = (place: Place, numbers: number[]): void => {
    if (isText(place)) place.holder.items[place.index] = String.fromCharCode(...numbers.map((n) => 97 + n));
    else if (isShape(valueAt(place))) (valueAt(place) as Shape).items = numbers;
  };
  // One half twice passes for the whole range.
  if (second === undefined || random.chance(0.2)) put(first, [...odd, ...odd]);
  else for (const [place, half] of [[first, even], [second, odd]] as const) put(place, [...shared, ...half]);
  return true;
}

export function mutated(generator: Generator, parent: Input): Input {
  const { random, domain } = generator;
  const input = copy(parent);
  generator.recall(input);
  if (random.chance(0.06) && packedTwins(generator, domain.places(input))) return input;
  if (random.chance(0.03) && balancedTwins(generator, domain.places(input))) return input;
  for (let changes = random.pick([1, 1, 1, 2, 3]); changes > 0; changes--) {
    // An alias of what the last change made could end up inside it.
    generator.made.length = 0;
    const places = domain.places(input);
    if (places.length > 0) changePlace(generator, input, random.pick(places), places);
  }
  return input;
}

/** The first call, then the same call again or one much like it: what a stale cache or a reused buffer gets wrong. */
export function sequence(generator: Generator, parent: Input, hasPrecondition: boolean): Input {
  const { random } = generator;
  const input = copy(parent);
  const first = callsOf(input)[0]!;
  const leaf = random.pick(generator.domain.leaves(input, "number"));
  if (leaf && random.chance(0.25)) {
    // The one pair of arguments that `===` and a `Map` take for the same.
    const [zero, other] = random.shuffled([0, -0]);
    leaf.holder.items[leaf.index] = zero;
    const before = copy(first);
    leaf.holder.items[leaf.index] = other;
    input.items[0] = array([before, first]);
    return input;
  }
  const calls = [first];
  // A call may change its arguments into ones that the assumptions rule out.
  const assumes = hasPrecondition || generator.domain.named.length > 0;
  for (let more = random.between(1, 2); more > 0; more--) {
    const choice = random.below(5);
    if (choice === 0 && !assumes) calls.push(array([...first.items]));
    else if (choice <= 1) calls.push(copy(first));
    else if (choice === 2) calls.push(generator.arguments(generator.domain.overloads));
    else calls.push(callsOf(mutated(generator, parent))[0]!);
  }
  input.items[0] = array(calls);
  return input;
}
