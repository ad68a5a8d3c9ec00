// A rewrite that does not finish a large input in time may be quadratic, which is no difference.

import { cpuMs } from "../../../sandbox/js/channel.ts";
import type { Allowance } from "../run/side.ts";
import type { Input } from "../values/input.ts";
import { copy, isSized, shapesOf } from "../values/shape.ts";
import type { Pair } from "./pair.ts";

/** Halving the input of a cubic algorithm leaves an eighth of the work. */
const SMOOTH = 1 / 20;
const HALVINGS = 8;

function halved(input: Input): Input {
  const half = copy(input);
  for (const shape of shapesOf(half)) {
    if (isSized(shape)) shape.count = Math.ceil(shape.count / 2);
    shape.items = shape.items.map((item) => (typeof item === "number" && item > 100 ? Math.ceil(item / 2) : item));
  }
  return half;
}

/** Whether the rewrite's work grows smoothly up to its allowance, rather than jumping to no end. */
export function isMerelySlow(pair: Pair, input: Input, allowance: Allowance): boolean {
  for (let i = 0, smaller = halved(input); i < HALVINGS; i++, smaller = halved(smaller)) {
    const started = cpuMs();
    const { stuck, spent } = pair.run(pair.rewrite!, smaller, allowance, "blind");
    if (!stuck) return spent > SMOOTH * allowance.fuel || cpuMs() - started > SMOOTH * allowance.ms;
  }
  return false;
}
