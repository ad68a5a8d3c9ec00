// What Rust sends and expects. `bench/src/protocol.rs` mirrors it.

import type { Signature } from "../../sandbox/js/wire.ts";

/** How to build the argument list. Every process builds the same one from it. */
export type Recipe =
  | { kind: "sample"; expression: string; seed: number }
  | { kind: "generated"; signature: Signature; code: string; size: number; attempt: number; seed: number };

export interface Subject {
  signature: Signature;
  original: string;
  named: string[];
  precondition: string | null;
  sample: string | null;
  seed: number;
}

export interface Prepared {
  recipe: Recipe;
  /** The length of the longest collection. */
  size: number;
  /** Sizes at which the truncated input is still valid, ascending. */
  smallerSizes: number[];
  arguments: string[];
  engine: string;
}

export interface Obstacle {
  cause: "sample" | "assumptions" | "original";
  detail: string;
}

export type Request =
  | { op: "prepare"; subject: Subject }
  | { op: "load"; source: string; recipe: Recipe }
  | { op: "time"; size: number | null; warmUpMs: number; measureMs: number };
