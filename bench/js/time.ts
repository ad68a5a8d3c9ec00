// The timed loop.

import type { Target } from "./input.ts";
import { contents } from "./values.ts";

export const now: () => number = performance.now.bind(performance);

/** Long enough for the clock, and short enough that most batches are not interrupted by another process. */
const BATCH_MS = 1;
/** For a function that writes to its arguments, a batch also stops growing when its inputs take this long to build. */
const BUILD_MS = 10;
const MOST_CALLS = 2 ** 18;
const FEWEST_BATCHES = 3;
/** A call this long has warmed itself up, and is the measurement. */
const LONG_CALL_MS = 250;

/** Every result is stored here, so that V8 cannot drop the work. */
export const sink: { result: unknown; unit: number } = { result: undefined, unit: 0 };

function batch(target: Target, inputs: unknown[][]): number {
  const started = now();
  for (let call = 0; call < inputs.length; call++) {
    const result = target(...inputs[call]);
    // V8 puts off concatenation until a string is read.
    if (typeof result === "string" && result !== "") sink.unit = result.charCodeAt(0);
    sink.result = result;
  }
  return now() - started;
}

/** Nanoseconds a call: the median over batches. `fresh` is used only if `target` writes to `args`. */
export function time(target: Target, args: unknown[], fresh: () => unknown[], warmUpMs: number, measureMs: number): number {
  const before = contents(args);
  const firstMs = batch(target, [args]);
  if (firstMs >= LONG_CALL_MS) return firstMs * 1e6;
  const after = contents(args);
  const writes = before.length !== after.length || before.some((value, index) => !Object.is(value, after[index]));

  let calls = 1;
  let inputs = [args];
  const nextBatch = (): number => {
    const started = now();
    if (writes || inputs.length !== calls) inputs = Array.from({ length: calls }, writes ? fresh : () => args);
    const buildMs = writes ? now() - started : 0;
    const batchMs = batch(target, inputs);
    const perCall = (batchMs * 1e6) / calls;
    if (batchMs < BATCH_MS && buildMs < BUILD_MS && calls < MOST_CALLS) calls *= 2;
    return perCall;
  };

  // Building inputs takes time too, in which the function is not warming up.
  const stretch = writes ? 2 : 1;
  const warm = now() + warmUpMs * stretch - firstMs;
  while (now() < warm) nextBatch();
  const times: number[] = [];
  const done = now() + measureMs * stretch;
  while (now() < done || times.length < FEWEST_BATCHES) times.push(nextBatch());
  return times.sort((a, b) => a - b)[times.length >> 1];
}
