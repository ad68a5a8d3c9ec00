// A difference, in words and as code.

import type { Domain } from "../inputs/domain.ts";
import { type Aspect, printEnding } from "../run/compare.ts";
import type { Named } from "../values/assumptions.ts";
import { callsOf } from "../values/input.ts";
import { printExact, printResult } from "../values/print.ts";
import type { Shape } from "../values/shape.ts";
import type { Suspect } from "./pair.ts";
import { type Probe, probeOf } from "./probe.ts";

export interface Difference {
  calls: string;
  shown: string[];
  original: string;
  rewrite: string;
  point: string;
  aspect: Aspect;
  expected: string | undefined;
  probe: Probe | undefined;
  admittedBy: Named[];
}

/** What goes between the parentheses of a call. */
export function printArguments(call: Shape): string {
  const text = printExact(call);
  return text.startsWith("[") ? text.slice(1, -1) : `...${text}`;
}

export function describe(suspect: Suspect, { signature }: Domain, admittedBy: Named[] = []): Difference {
  const { source, mismatch, original, rewrite } = suspect;
  const [only, ...others] = signature.overloads;
  const parameters = others.length > 0 ? [] : only!.parameters.filter(({ rest }) => !rest).map(({ name }) => name);
  const last = original.steps.findLast(({ callee }) => !callee)!;
  return {
    calls: typeof source === "string" ? source : printExact(source.items[0]),
    shown: typeof source === "string" ? [`...${source.slice(1, -1).trim()}`] : callsOf(source).map(printArguments),
    original: printEnding(original, mismatch.step),
    rewrite: printEnding(rewrite, mismatch.step),
    point: mismatch.point(parameters),
    aspect: mismatch.aspect,
    expected: last.threw ? undefined : printResult(last.state.items[1]),
    probe: original.steps[mismatch.step] === last ? probeOf(last, rewrite.steps[mismatch.step]) : undefined,
    admittedBy,
  };
}
