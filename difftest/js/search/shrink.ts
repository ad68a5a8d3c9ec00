// Makes a failing input smaller and more ordinary, for as long as it fails.

import type { Primitive } from "../../../sandbox/js/wire.ts";
import { constantCallback } from "../inputs/callbacks.ts";
import { INHERITED_NAMES } from "../values/assumptions.ts";
import { callsOf, type Input } from "../values/input.ts";
import {
  copy,
  instanceAt,
  isRecord,
  isShape,
  type Shape,
  shapesOf,
  strideOf,
  substitute,
  textOf,
  type Value,
  weightOf,
} from "../values/shape.ts";

/** More than any ordinary input of a sensible size. */
const EXOTIC = 200;

function oddness(value: Primitive): number {
  if (typeof value === "string") {
    if (INHERITED_NAMES.includes(value)) return EXOTIC;
    let cost = value === "" ? 1.5 : 0;
    for (const character of value) {
      cost += /[a-c]/.test(character) ? 1 + (character.charCodeAt(0) - 97) / 8 : /[ -~]/.test(character) ? 2 : 5;
    }
    return cost;
  }
  if (typeof value !== "number" && typeof value !== "bigint") {
    return value === false || value === true ? 0.5 + Number(value) / 8 : 2;
  }
  const number = Number(value);
  if (!Number.isFinite(number) || Object.is(number, -0)) return EXOTIC + Number(number < 0);
  const digits = String(Math.abs(number)).replace(/0+$/, "").length;
  return Math.log2(1 + Math.abs(number)) + digits / 4 + (number < 0 ? 2 : 0) +
    (Number.isInteger(number) ? 0 : 6 + digits) + Number(number === 0) * 1.5;
}

const TRAIT_COST = { none: 0, counts: 5, throws: EXOTIC, mutates: EXOTIC + 10 };

/** How far an input is from the simplest thing that a person would try. */
export function costOf(input: Input): number {
  let cost = 0;
  let references = 0;
  const shapes = shapesOf(input);
  for (const { kind, items, keys, count, trait, tag } of shapes) {
    cost += 2 + TRAIT_COST[trait] + (kind === "bare" ? EXOTIC : 0) + (kind === "function" ? tag.length / 10 : 0);
    if (kind === "series" || kind === "text" || kind === "chain") cost += 30 + 10 * Math.log2(1 + count);
    for (const key of keys) cost += oddness(key) / (INHERITED_NAMES.includes(key) ? 1 : 4);
    for (const item of items) {
      cost += isShape(item) ? 1 : kind === "text" && item === "" ? 0 : 1 + oddness(item);
      references += Number(isShape(item));
    }
  }
  return cost + 15 * (references - shapes.length + 1);
}

function* simplerThan(value: Primitive): Generator<Primitive> {
  if (typeof value === "number") {
    yield* [1, 2, 0, 3, -1, 0.5, 1.5, 0.1, Math.abs(value), Math.trunc(value) + 0];
    if (!Number.isFinite(value)) return yield* [10, 1000, 2 ** 31, 2 ** 53, 1e308, Infinity];
    for (const digits of [1, 2, 4, 8]) yield Number(value.toPrecision(digits));
    yield* [value / 1e10, value / 1000, value / 10, value / 2].map((
      it,
    ) => (Number.isInteger(value) ? Math.trunc(it) + 0 : it));
    if (Math.abs(value) < 40) yield value - Math.sign(value);
  } else if (typeof value === "string") {
    yield* ["a", "b", "", "c"];
    for (let size = value.length >> 1; size > 0; size >>= 1) {
      for (let at = 0; at < value.length; at += size) yield value.slice(0, at) + value.slice(at + size);
    }
    for (const character of new Set(value)) {
      for (const plain of /\d/.test(character) ? ["a"] : ["a", "b"]) yield value.replaceAll(character, plain);
    }
  } else if (typeof value === "bigint") {
    yield* [1n, 2n, 0n, -value, value / 1000n, value / 2n];
  } else {
    yield* [false, 1, "a"];
  }
}

/** A change to the copy of one shape. `root` is the copy of the whole input. */
type Edit = (shape: Shape, root: Input) => void;

function* removals({ items, kind, keys }: Shape, stride: number): Generator<Edit> {
  if (["function", "dictionary", "text", "chain", "cycle", "series", "regexp", "date", "error"].includes(kind)) return;
  for (let size = items.length / stride; size > 0; size >>= 1) {
    for (let end = items.length; end > 0; end -= size * stride) {
      const start = Math.max(0, end - size * stride);
      yield (shape) => {
        shape.items.splice(start, end - start);
        if (keys.length > 0) shape.keys = keys.toSpliced(start, end - start);
      };
    }
  }
}

function* replacements(item: Value, index: number, holder: Shape): Generator<Edit> {
  const put = (make: (now: Shape) => Value): Edit => (shape) => shape.items[index] = make(shape.items[index] as Shape);
  if (!isShape(item)) {
    if (holder.kind === "text") yield put(() => "");
    for (const simpler of simplerThan(item)) {
      if (oddness(simpler) >= oddness(item) || (holder.kind === "text" && typeof simpler !== "string")) continue;
      if (typeof simpler === typeof item) yield (_, root) => substitute(root, item, simpler);
      yield put(() => simpler);
    }
    return;
  }
  if (item.kind === "series") {
    if (item.count > 12 || holder.kind === "dictionary") return;
    return yield (shape) => {
      const copies = Array.from({ length: item.count }, (_, i) => item.items.map((part) => instanceAt(part, i)));
      shape.items.splice(index, 1, ...copies.flat());
    };
  }
  if (item.kind === "inner") return;
  yield* [1, "a", undefined, null].map((simple) => put(() => simple));
  if (item.kind === "text" && item.count < 30) yield put(textOf);
  if (item.kind === "function") {
    for (let i = 0; i < item.count; i++) yield put((now) => constantCallback(now.items[i]));
  } else if (item.kind !== "chain" && item.kind !== "cycle") {
    for (let i = 0; i < Math.min(item.items.length, 4); i++) {
      const child = item.items[i];
      if (isShape(child) && child.kind !== "series" && (child.knot || !item.knot)) yield put((now) => now.items[i]);
    }
  }
  yield put(copy);
}

/** Renames the code units of all strings to `a`, `b`, `c`, which keeps every equality among them. */
function spellPlainly(root: Input): void {
  const letters = new Map<string, string>();
  const letterFor = (unit: string): string => {
    if (!letters.has(unit)) letters.set(unit, String.fromCharCode(97 + letters.size));
    return letters.get(unit)!;
  };
  for (const shape of shapesOf(root)) {
    if (shape.kind === "regexp" || shape.kind === "error") continue;
    shape.items = shape.items.map((item) => (typeof item === "string" ? item.split("").map(letterFor).join("") : item));
  }
}

function* edits(shape: Shape, input: Input, keepSizes: boolean): Generator<Edit> {
  const { kind, items, keys, count } = shape;
  if (shape === input) yield spellPlainly;
  if (shape === input || shape === input.items[1] || kind === "regexp" || kind === "error") return;
  if ((kind === "series" || kind === "text" || kind === "chain") && !keepSizes) {
    const smaller = [
      1,
      2,
      8,
      2 ** Math.floor(Math.log2(count) / 2),
      count >> 1,
      2 ** Math.floor(Math.log2(count)),
      count - (count >> 3),
      count - 1,
    ];
    for (const size of new Set(smaller)) if (size > 0 && size < count) yield (it) => it.count = size;
  }
  yield* removals(shape, strideOf(shape));
  if (kind === "bare") yield (it) => it.kind = "object";
  if (kind === "iterator") yield (it) => it.kind = "array";
  if (shape === input.items[0]) return;
  for (const [index, item] of items.entries()) {
    if (kind !== "function" || index < count) yield* replacements(item, index, shape);
  }
  if (!isRecord(shape)) return;
  for (const key of keys) {
    for (const simpler of ["a", "b", "c"]) {
      if (oddness(simpler) < oddness(key)) yield (_, root) => substitute(root, key, simpler);
    }
  }
}

/** Attempts are paid for in values built. */
const BUDGET = 600_000;
const ATTEMPT_COST = 200;

/** With `keepSizes`, a large input stays large: how deep a stack may go depends on the engine. */
export function shrink(start: Input, fails: (input: Input) => boolean, keepSizes: boolean): Input {
  let best = start;
  let cost = costOf(best);
  let budget = BUDGET;
  const improve = (position: number): boolean => {
    for (const edit of edits(shapesOf(best)[position]!, best, keepSizes)) {
      const trial = copy(best);
      edit(shapesOf(trial)[position]!, trial);
      budget -= 20;
      if (budget < 0) return false;
      if (callsOf(trial).length === 0 || costOf(trial) >= cost) continue;
      budget -= ATTEMPT_COST + weightOf(trial) / 4;
      if (!fails(trial)) continue;
      [best, cost] = [trial, costOf(trial)];
      return true;
    }
    return false;
  };
  for (let before = Infinity; cost < before && budget > 0;) {
    before = cost;
    for (let position = 0; position < shapesOf(best).length && budget > 0;) if (!improve(position)) position++;
  }
  return best;
}

/** Shrinking makes objects look alike. Where it matters which is which, one changed field shows it. */
export function* distinguished(input: Input): Generator<Input> {
  for (const [position, shape] of [...shapesOf(input).entries()].reverse()) {
    for (const [index, item] of isRecord(shape) ? shape.items.entries() : []) {
      if (typeof item !== "string" && typeof item !== "number") continue;
      const trial = copy(input);
      shapesOf(trial)[position]!.items[index] = typeof item === "number" ? item + 1 : item === "b" ? "c" : "b";
      yield trial;
    }
  }
}
