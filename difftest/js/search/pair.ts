// The functions under comparison, and what one input shows about them.

import { cpuMs } from "../../../sandbox/js/channel.ts";
import type { Domain } from "../inputs/domain.ts";
import { compare, type Mismatch } from "../run/compare.ts";
import type { Detail, Observation, Source, Stuck } from "../run/observe.ts";
import { type Allowance, type Code, Side } from "../run/side.ts";
import { firstBroken } from "../values/assumptions.ts";

export interface Codes {
  original: Code;
  rewrite: Code | null;
  precondition: Code | null;
}

export interface Suspect {
  kind: "suspect";
  source: Source;
  mismatch: Mismatch;
  original: Observation;
  rewrite: Observation;
}

export type Finding =
  | Suspect
  /** The assumptions rule it out. */
  | { kind: "outside" }
  /** The original has no ending within its allowance. */
  | { kind: "excused"; stuck: Stuck }
  | { kind: "same"; original: Observation };

export const SMALL: Allowance = { fuel: 20_000, ms: 300 };
export const LARGE: Allowance = { fuel: 4_000_000, ms: 700 };

/** A rewrite is said not to end after this much processor time, on top of 100 times what the original took. */
const HANG_MS = 2700;

/** An original that takes longer than this is not run again to see how much stack it needs. */
const QUICK_MS = 1000;
/** As many arguments as fill three quarters of V8's stack. */
const BALLAST = 90_000;

const OUTSIDE: Finding = { kind: "outside" };

/**
 * The size of a frame varies with the engine and with how far it has optimized the code. So an overflow of the rewrite
 * counts only where the original makes do with a quarter of the stack.
 */
function unlessBothAreDeep(finding: Finding, runOriginal: () => Observation): Finding {
  if (finding.kind !== "suspect" || finding.rewrite.stuck !== "stack") return finding;
  const cramped: Observation = Reflect.apply(runOriginal, undefined, Array.from({ length: BALLAST }));
  return cramped.stuck === "stack" ? { kind: "excused", stuck: "stack" } : finding;
}

export class Pair {
  readonly codes: Codes;
  readonly domain: Domain;
  readonly original: Side;
  readonly rewrite: Side | undefined;
  readonly precondition: Side | undefined;
  /** Fuel burnt so far. */
  spent = 0;
  /** What some run needed and did not have: more than the stand-in for a type, or `import` and a module. */
  readonly lacked = new Set<string>();
  #plainRewrite: Side | undefined;

  constructor(codes: Codes, domain: Domain) {
    this.codes = codes;
    this.domain = domain;
    this.original = new Side("original", codes.original, "instrumented");
    this.rewrite = codes.rewrite ? new Side("rewrite", codes.rewrite, "instrumented") : undefined;
    this.precondition = codes.precondition ? new Side("precondition", codes.precondition, "instrumented") : undefined;
  }

  get detail(): Detail {
    return this.domain.assumes("pure-callbacks") ? "quiet" : "normal";
  }

  reload(): void {
    this.original.reload();
    this.rewrite?.reload();
  }

  run(side: Side, source: Source, allowance: Allowance, detail = this.detail): Observation {
    const seen = side.run(source, allowance, detail);
    if (seen.stuck === "lack") this.lacked.add(seen.missing!);
    this.spent += seen.stuck === "time" ? allowance.ms * 50_000 : seen.spent;
    return seen;
  }

  /** Whether the arguments have the declared types and satisfy the assumptions about them. */
  admits(source: Source, allowance: Allowance): boolean {
    const { types, inputType, named } = this.domain;
    if (typeof source !== "string" && (firstBroken(source, named) || !types.fits(source, inputType))) return false;
    if (this.precondition === undefined) return true;
    const { stuck, steps } = this.run(this.precondition, source, allowance, "blind");
    return !stuck && steps.every(({ threw, state }) => !threw && state.items[1]);
  }

  /** The assumptions that only a run of the original can check. */
  rulesOut({ steps, callbackThrew }: Observation): boolean {
    if (callbackThrew && this.domain.assumes("pure-callbacks")) return true;
    return this.domain.assumes("no-throw") && steps.some(({ threw }) => threw);
  }

  #judge(source: Source, original: Observation, runRewrite: (() => Observation) | undefined): Finding {
    if (original.stuck) return { kind: "excused", stuck: original.stuck };
    if (this.rulesOut(original)) return OUTSIDE;
    const rewrite = runRewrite?.();
    if (rewrite?.stuck === "lack") {
      this.lacked.add(rewrite.missing!);
      return { kind: "excused", stuck: rewrite.stuck };
    }
    const mismatch = rewrite && compare(original, rewrite);
    return mismatch ? { kind: "suspect", source, mismatch, original, rewrite } : { kind: "same", original };
  }

  /** The quick test, on the instrumented code. */
  probe(source: Source, allowance: Allowance): Finding {
    if (!this.admits(source, allowance)) return OUTSIDE;
    const original = this.run(this.original, source, allowance);
    const { rewrite } = this;
    const generous = { fuel: 2 * allowance.fuel + 10 * original.spent, ms: allowance.ms };
    const finding = this.#judge(source, original, rewrite && (() => this.run(rewrite, source, generous)));
    return unlessBothAreDeep(finding, () => this.run(this.original, source, allowance));
  }

  /** Tells a rewrite that is merely slow on this input from one that may never end. */
  withoutFuel({ source, original }: Suspect): Finding {
    const patient = this.#judge(source, original, () => this.run(this.rewrite!, source, LARGE));
    if (patient.kind !== "suspect" || patient.rewrite.stuck !== "fuel") return patient;
    const rewrite = this.#plainRewrite ??= new Side("rewrite", this.codes.rewrite!, "plain");
    return this.#judge(source, original, () => rewrite.run(source, { fuel: Infinity, ms: SMALL.ms }, this.detail));
  }

  /** The test that counts: the code as it was written, in realms that have run nothing else. */
  replay(source: Source, originalMs: number): Finding {
    const original = this.fresh("original", source, originalMs);
    const patience = HANG_MS + Math.min(100 * original.ms, 10_000);
    const runRewrite = () => this.fresh("rewrite", source, patience).seen;
    const finding = this.#judge(source, original.seen, this.rewrite && runRewrite);
    if (original.ms > QUICK_MS) return finding;
    return unlessBothAreDeep(finding, () => this.fresh("original", source, originalMs).seen);
  }

  /** What one side does, and how much processor time it takes. */
  fresh(role: "original" | "rewrite", source: Source, ms: number): { seen: Observation; ms: number } {
    const side = new Side(role, this.codes[role]!, "plain");
    const started = cpuMs();
    const seen = side.run(source, { fuel: Infinity, ms }, this.detail);
    if (seen.stuck === "lack") this.lacked.add(seen.missing!);
    return { seen, ms: cpuMs() - started };
  }
}
