// The timed loop.

import type { Stopwatch } from "./clock.ts";
import { ageInput } from "./heap.ts";
import type { Target } from "./input.ts";
import { contents } from "./values.ts";

/** Long enough for the clock. */
const BATCH_MS = 1;
/** For a function that writes to its arguments, a batch also stops growing when its inputs take this long to build. */
const BUILD_MS = 5;
const MOST_CALLS = 2 ** 18;
const FEWEST_BATCHES = 3;
/** A call this long has warmed itself up, and is the measurement. */
const LONG_CALL_MS = 500;

/** Every result is stored here, so that V8 cannot drop the work. */
export const sink: { result: unknown; unit: number } = { result: undefined, unit: 0 };

export interface Run {
  target: Target;
  args: unknown[];
  /** Another copy of `args`. Used only if `target` writes to them. */
  fresh: () => unknown[];
  warmUpMs: number;
  measureMs: number;
}

function callEach(target: Target, inputs: unknown[][]): void {
  for (let call = 0; call < inputs.length; call++) {
    const result = target(...inputs[call]);
    // V8 puts off concatenation until a string is read.
    if (typeof result === "string" && result !== "") sink.unit = result.charCodeAt(0);
    sink.result = result;
  }
}

/** Nanoseconds a call: the median over batches. */
export function time({ target, args, fresh, warmUpMs, measureMs }: Run, start: Stopwatch): number {
  const batch = (inputs: unknown[][]): number => {
    const elapsed = start();
    callEach(target, inputs);
    return elapsed();
  };
  const before = contents(args);
  const firstMs = batch([args]);
  if (firstMs >= LONG_CALL_MS) return firstMs * 1e6;
  const after = contents(args);
  const writes = before.length !== after.length || before.some((value, index) => !Object.is(value, after[index]));
  ageInput();

  let calls = 1;
  let inputs = [args];
  const nextBatch = (): number => {
    const building = start();
    if (writes || inputs.length !== calls) inputs = Array.from({ length: calls }, writes ? fresh : () => args);
    const buildMs = writes ? building() : 0;
    const batchMs = batch(inputs);
    if (batchMs < BATCH_MS && buildMs < BUILD_MS && calls < MOST_CALLS) calls *= 2;
    return (batchMs * 1e6) / inputs.length;
  };

  // Building inputs takes time too, in which the function is not warming up.
  const stretch = writes ? 2 : 1;
  for (const warming = start(); warming() < warmUpMs * stretch;) nextBatch();
  const times: number[] = [];
  for (const measuring = start(); measuring() < measureMs * stretch || times.length < FEWEST_BATCHES;) {
    times.push(nextBatch());
  }
  return times.sort((a, b) => a - b)[times.length >> 1];
}
