// The yardstick: a differential property as a user of fast-check would write it, with its default sizes.
// Reads a pair as JSON, and prints how many inputs it compares in a second of processor time, and their mean size.

import { readFileSync } from "node:fs";
import { cpuUsage } from "node:process";
import { isDeepStrictEqual } from "node:util";
import fc from "fast-check";
import { argumentsOf, decodePrimitive, type Signature, type Type } from "../../sandbox/js/wire.ts";

function arbitrary(type: Type): fc.Arbitrary<unknown> {
  switch (type.kind) {
    case "number":
      return fc.oneof(fc.integer(), fc.double());
    case "string":
      return fc.string();
    case "boolean":
      return fc.boolean();
    case "undefined":
    case "null":
      return fc.constant(decodePrimitive(type.kind));
    case "literal":
      return fc.constant(decodePrimitive(type.value));
    case "union":
      return fc.oneof(...type.members.map(arbitrary));
    case "array":
      return fc.array(arbitrary(type.element));
    case "tuple":
      return fc.tuple(...type.elements.map(arbitrary));
    case "object":
      return fc.record(Object.fromEntries(type.properties.map(({ name, type }) => [name, arbitrary(type)])));
    default:
      throw new Error(`no arbitrary for ${type.kind}`);
  }
}

const pair: { signature: Signature; sources: string[]; warmUp: number; inputs: number } = JSON.parse(
  readFileSync(0, "utf8"),
);
const [original, rewrite] = pair.sources.map((source) => new Function(`"use strict"; ${source}`)());

function outcome(side: (...args: unknown[]) => unknown, given: unknown): unknown {
  const args = structuredClone(given) as unknown[];
  try {
    return { result: side(...args), args };
  } catch (error) {
    return { error, args };
  }
}

function sizeOf(value: unknown): number {
  if (typeof value === "string") return 1 + value.length;
  return Object.values(value ?? {}).reduce((sum: number, item) => sum + sizeOf(item), 1);
}

const inputs = arbitrary(argumentsOf(pair.signature.overloads[0]!));
const property = fc.property(
  inputs,
  (args) => isDeepStrictEqual(outcome(original, args), outcome(rewrite, args)),
);
fc.assert(property, { seed: 1, numRuns: pair.warmUp });
const before = cpuUsage();
fc.assert(property, { seed: 1, numRuns: pair.inputs });
const { user, system } = cpuUsage(before);
const size = sizeOf(fc.sample(inputs, { seed: 1, numRuns: 1000 })) / 1000;
console.log(JSON.stringify({ inputs: pair.inputs / ((user + system) / 1e6), size }));
