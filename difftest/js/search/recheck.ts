// The search runs instrumented code. Before it may report agreement, the code as it was written has to agree too.

import { compare } from "../run/compare.ts";
import { Side } from "../run/side.ts";
import { weightOf } from "../values/shape.ts";
import { SMALL } from "./pair.ts";
import type { Search } from "./search.ts";
import { confirm } from "./settle.ts";

const INPUTS = 100;

export function recheck(search: Search): void {
  const { pair, corpus, returning, random } = search;
  const original = new Side("original", pair.codes.original, "plain");
  const rewrite = new Side("rewrite", pair.codes.rewrite!, "plain");
  const inputs = [...corpus.slice(0, INPUTS), ...random.shuffled(returning).slice(0, INPUTS)];
  for (const input of inputs.sort((a, b) => weightOf(a) - weightOf(b))) {
    const expected = original.run(input, { ...SMALL, fuel: Infinity }, pair.detail);
    if (expected.stuck) continue;
    const seen = rewrite.run(input, { ...SMALL, fuel: Infinity }, pair.detail);
    if (!compare(expected, seen)) continue;
    const settled = confirm(pair, input);
    // An overflow that is excused says nothing about the other inputs.
    if (typeof settled === "string" && seen.stuck === "stack") continue;
    if (typeof settled !== "string") search.difference = settled;
    else if (seen.stuck !== "time") search.doubt ??= { doubt: "unsteady" };
    return;
  }
}
