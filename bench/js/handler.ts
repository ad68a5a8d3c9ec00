// A process either prepares the input, or loads one function and times it.

import { stopwatch } from "./clock.ts";
import { touchYoungPages } from "./heap.ts";
import { build, compile, type Target } from "./input.ts";
import { prepare } from "./prepare.ts";
import type { Request } from "./protocol.ts";
import { time } from "./time.ts";
import { truncated } from "./values.ts";

export function handler(engine: string, cpuMs: () => number): (request: Request) => unknown {
  let loaded: { target: Target; fresh: () => unknown[]; first: unknown[] } | undefined;
  return (request: Request): unknown => {
    if (request.op === "prepare") return prepare(request.subject, engine);
    if (request.op === "load") {
      touchYoungPages();
      const fresh = build(request.recipe);
      loaded = { target: compile(request.source), fresh, first: fresh() };
      return true;
    }
    if (loaded === undefined) throw new Error("no function is loaded");
    const { target, fresh, first } = loaded;
    const { size, warmUpMs, measureMs } = request;
    if (size === null) return time({ target, args: first, fresh, warmUpMs, measureMs }, stopwatch(cpuMs));
    const whole = fresh();
    const small = (): unknown[] => truncated(whole, size);
    return time({ target, args: small(), fresh: small, warmUpMs, measureMs }, stopwatch(cpuMs));
  };
}
