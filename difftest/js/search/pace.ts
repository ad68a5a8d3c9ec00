// How quickly the search compares small inputs, for the benchmark.

import { cpuMs } from "../../../sandbox/js/channel.ts";
import { callsOf } from "../values/input.ts";
import { shapesOf } from "../values/shape.ts";
import type { Pair } from "./pair.ts";
import { Search } from "./search.ts";
import { exploreTexts } from "./texts.ts";
import type { Budget } from "./verdict.ts";

/** Only distinct inputs on which the sides agree count. The time is that of all attempts. */
export function paceOf(pair: Pair, warmUp: Budget, inputs: number): { inputs: number; size: number } {
  const search = new Search(pair, warmUp.seed);
  const spend = (budget: number): void => {
    search.explore(budget / 2);
    exploreTexts(search, budget / 2);
  };
  spend(warmUp.inputs);
  const [before, started] = [search.agreed.count, cpuMs()];
  spend(inputs);
  const seconds = (cpuMs() - started) / 1000;
  if (search.difference) throw new Error("the pair does not agree");
  const { kept, count } = search.agreed;
  const items = kept.flatMap(callsOf).flatMap((call) => [call, ...shapesOf(call).flatMap(({ items }) => items)]);
  const size = items.reduce((sum: number, item) => sum + 1 + (typeof item === "string" ? item.length : 0), 0);
  return { inputs: (count - before) / seconds, size: size / kept.length };
}
