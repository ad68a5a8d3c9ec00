// The named assumptions, as far as they can be read off an input.

import type { Primitive } from "../../../sandbox/js/wire.ts";
import { isShape, type Shape, shapesOf } from "./shape.ts";

export type Named = "finite" | "integers" | "no-negative-zero" | "plain-keys" | "no-throw" | "pure-callbacks";

/** Deno removes `__proto__` from its own realm, though not from a guest's. */
export const INHERITED_NAMES: readonly string[] = [
  ...new Set([...Object.getOwnPropertyNames(Object.prototype), "__proto__"]),
];

/** The narrowest first. */
export const ABOUT_INPUTS: readonly Named[] = [
  "no-negative-zero",
  "finite",
  "plain-keys",
  "pure-callbacks",
  "integers",
];

export function primitiveBreaks(value: Primitive, name: Named): boolean {
  if (typeof value === "string") return name === "plain-keys" && INHERITED_NAMES.includes(value);
  if (typeof value !== "number") return false;
  if (name === "finite") return !Number.isFinite(value);
  if (name === "integers") return !Number.isInteger(value);
  return name === "no-negative-zero" && Object.is(value, -0);
}

function shapeBreaks(shape: Shape, name: Named): boolean {
  if (name === "pure-callbacks") return shape.trait !== "none";
  if (name === "plain-keys" && (shape.kind === "bare" || shape.keys.some((key) => primitiveBreaks(key, name)))) {
    return true;
  }
  // A `Float32Array` turns a large number into an infinity, and a tiny one into a zero.
  const stored = (item: Primitive) => (shape.tag === "Float32Array" ? Math.fround(item as number) : item);
  return shape.items.some((item) => !isShape(item) && primitiveBreaks(stored(item), name));
}

/** The first of `named` that the input does not satisfy. */
export function firstBroken(input: Shape, named: readonly Named[]): Named | undefined {
  if (named.length === 0) return undefined;
  const shapes = shapesOf(input);
  return named.find((name) => shapes.some((shape) => shapeBreaks(shape, name)));
}
