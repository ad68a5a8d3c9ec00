// A whole comparison: the searches in their order, and what is said of their outcome.

import { Domain } from "../inputs/domain.ts";
import { printEnding } from "../run/compare.ts";
import { ABOUT_INPUTS, firstBroken, type Named } from "../values/assumptions.ts";
import type { Input } from "../values/input.ts";
import { collide } from "./collide.ts";
import { exploreBlocks, exploreCycles, exploreDepth, exploreLarge } from "./large.ts";
import { Pair, type Suspect } from "./pair.ts";
import { recheck } from "./recheck.ts";
import { describe, type Difference } from "./report.ts";
import { type Doubt, Search } from "./search.ts";
import { costOf } from "./shrink.ts";
import { exploreStack } from "./stack.ts";
import { scanNumbers, sweepNumbers } from "./sweep.ts";
import { exploreTexts } from "./texts.ts";
import { exploreTotals } from "./totals.ts";

export interface Budget {
  seed: number;
  inputs: number;
}

interface Tally {
  inputs: number;
  returned: number;
  largest: number;
  unreached: { original: number[]; rewrite: number[] };
  unbuilt: string[];
  starved: string[];
}

export type Verdict = { agree: Tally } | { differ: Difference } | { inconclusive: Doubt } | "unsatisfiable";

/** Those that find the smaller inputs come first. */
const LATER_STAGES: ((search: Search, inputs: number) => void)[] = [
  exploreTexts,
  sweepNumbers,
  scanNumbers,
  recheck,
  exploreCycles,
  exploreBlocks,
  exploreStack,
  exploreDepth,
  exploreLarge,
  exploreTotals,
  collide,
];

/** A finished search. */
export function search(pair: Pair, { seed, inputs }: Budget): Search {
  const search = new Search(pair, seed);
  if (pair.domain.overloads.length === 0) return search;
  search.explore(inputs);
  for (const stage of LATER_STAGES) if (!search.difference) stage(search, inputs);
  return search;
}

/** Why a search that found no difference says nothing. */
export function doubtOf({ pair, domain, doubt, returned, thrown }: Search): Doubt | undefined {
  if (domain.overloads.length === 0) return { doubt: "unbuildable", types: [...domain.unbuilt] };
  const modules = [...pair.lacked].flatMap((it) => /^import (.*)/s.exec(it)?.[1] ?? []);
  if (modules.length > 0) return { doubt: "absentImport", modules };
  if (pair.lacked.size > 0) return { doubt: "unbuildable", types: [...pair.lacked] };
  if (doubt || returned > 0) return doubt;
  const example = thrown ? printEnding(thrown, 0) : null;
  return { doubt: "neverReturns", example };
}

/** The named assumption that would rule this difference out, if there is one. */
function narrowClass({ source, mismatch, original }: Suspect): Named | undefined {
  if (typeof source === "string") return undefined;
  const broken = firstBroken(source, ABOUT_INPUTS.filter((name) => name !== "integers"));
  if (broken) return broken;
  if (original.steps.some(({ threw }) => threw)) return "no-throw";
  return mismatch.aspect === "callbacks" ? "pure-callbacks" : firstBroken(source, ["integers"]);
}

const rank = ({ source, mismatch }: Suspect): number =>
  costOf(source as Input) + (mismatch.aspect === "callbacks" ? 40 : 0);

/** Searches on with each narrow class ruled out. That finds a plainer input, or shows that there is none. */
export function explain({ codes, domain }: Pair, first: Suspect, budget: Budget): Difference {
  let best = first;
  let added: Named[] = [];
  for (let name = narrowClass(first); name && !added.includes(name);) {
    added = [...added.filter((known) => known !== "finite" || name !== "integers"), name];
    const narrowed = search(
      new Pair(codes, new Domain(domain.signature, domain.mined, [...domain.named, ...added])),
      budget,
    );
    if (narrowed.difference === undefined) return describe(best, domain, doubtOf(narrowed) ? [] : added);
    name = narrowClass(narrowed.difference);
    if (name === undefined || rank(narrowed.difference) < rank(best)) best = narrowed.difference;
  }
  return describe(best, domain);
}

export function verdictOf(finished: Search, budget: Budget): Verdict {
  const { pair, difference, domain, coverage, admitted, agreed, returned, largest } = finished;
  if (difference) return { differ: explain(pair, difference, budget) };
  if (admitted === 0 && pair.lacked.size === 0 && domain.overloads.length > 0) return "unsatisfiable";
  const doubt = doubtOf(finished);
  if (doubt) return { inconclusive: doubt };
  if (domain.hasEmptyParameter()) return { inconclusive: { doubt: "unbuildable", types: [...domain.starved] } };
  const unreached = { original: coverage.original.unreached(), rewrite: coverage.rewrite?.unreached() ?? [] };
  return {
    agree: {
      inputs: agreed.count,
      returned,
      largest,
      unreached,
      unbuilt: [...domain.unbuilt],
      starved: [...domain.starved],
    },
  };
}
