// Finds the first point at which two observations differ.

import { printAccess, printBrief } from "../values/print.ts";
import { isShape, newVisit, type Shape, type Value } from "../values/shape.ts";
import type { Observation, Step, Stuck } from "./observe.ts";

export type Aspect =
  | "ending"
  | "result"
  | "arguments"
  | "sharing"
  | "callbacks"
  | "later"
  | "hang"
  | "stack"
  | "memory";

export interface Mismatch {
  aspect: Aspect;
  /** The step at which it shows. */
  step: number;
  /** Given the names of the parameters. Most mismatches are never put into words. */
  point: (parameters: string[]) => string;
}

const STUCK_ASPECT: Record<Stuck, Aspect> = {
  fuel: "hang",
  time: "hang",
  stack: "stack",
  memory: "memory",
  lack: "ending",
};

export const isExhaustion = ({ aspect }: Mismatch): boolean =>
  aspect === "hang" || aspect === "stack" || aspect === "memory";

export const LOOKALIKES = "is a different one of the caller's equal objects on each side";

const versus = (a: string, b: string): string => `${a} in the original and ${b} in the rewrite`;

/** A way into a snapshot: each shape on it, with the index of the next. */
export type Trail = [Shape, number][];

/** Where two graphs part. */
interface Fork {
  trail: Trail;
  sharing: boolean;
  claim: (place: string) => string;
}

function sameKeys(a: readonly string[], b: readonly string[]): boolean {
  if (a === b) return true;
  if (a.length !== b.length) return false;
  for (let i = 0; i < a.length; i++) if (a[i] !== b[i]) return false;
  return true;
}

const show = (value: Value): string => (isShape(value) && value.kind === "hole" ? "a hole" : printBrief(value));

const whose = ({ origin }: Shape): string => (origin >= 0 ? "one of the caller's objects" : "a new object");

/** Whether two shapes that this walk has not met are the same, apart from their items. */
const matches = (x: Shape, y: Shape, visit: number): boolean =>
  x.kind === y.kind && x.tag === y.tag && x.items.length === y.items.length && sameKeys(x.keys, y.keys) &&
  x.origin === y.origin && x.count === y.count && x.visit !== visit && y.visit !== visit;

/** What tells apart two values that do not match. */
function claimAbout(x: Value, y: Value, visit: number): Omit<Fork, "trail"> {
  const unequal = (claim: Fork["claim"] = (place) => `${place} is ${versus(show(x), show(y))}`) => ({
    sharing: false,
    claim,
  });
  const shared = (claim: Fork["claim"]) => ({ sharing: true, claim });
  if (!isShape(x) || !isShape(y) || x.kind !== y.kind || x.tag !== y.tag) return unequal();
  if (x.items.length - x.keys.length !== y.items.length - y.keys.length) return unequal();
  if (!sameKeys(x.keys, y.keys)) {
    const keys = ({ keys }: Shape) =>
      `[${keys.slice(0, 12).map((key) => printBrief(key)).join(", ")}${keys.length > 12 ? ", ..." : ""}]`;
    return unequal((place) => `the keys of ${place} are ${versus(keys(x), keys(y))}`);
  }
  if (x.origin !== y.origin) {
    if (x.origin < 0 || y.origin < 0) return shared((place) => `${place} is ${versus(whose(x), whose(y))}`);
    return shared((place) =>
      show(x) !== show(y) ? `${place} is ${versus(show(x), show(y))}` : `${place} ${LOOKALIKES}`
    );
  }
  if (x.count !== y.count) {
    return shared((place) => `${place} shares memory with an argument in the ${x.count ? "original" : "rewrite"} only`);
  }
  const side = x.visit !== visit
    ? "in the rewrite only"
    : y.visit !== visit
    ? "in the original only"
    : "in different ways";
  return shared((place) => `${place} is shared with another place ${side}`);
}

/** Walks two snapshots in step, one root after the other. */
export function firstFork(a: Shape, b: Shape): Fork | undefined {
  const visit = newVisit();
  // The shapes of `a` in the order in which they are opened.
  const queue = [a];
  a.partner = b;
  for (let root = 0, next = 1; root < a.items.length; root++) {
    if (!pairUp(a.items[root], b.items[root], visit, queue)) return forkAt(queue, 0, root, visit);
    for (; next < queue.length; next++) {
      const { items, partner } = queue[next]!;
      for (let i = 0; i < items.length; i++) {
        if (!pairUp(items[i], partner!.items[i], visit, queue)) return forkAt(queue, next, i, visit);
      }
    }
  }
  return undefined;
}

function pairUp(x: Value, y: Value, visit: number, queue: Shape[]): boolean {
  if (!isShape(x)) return Object.is(x, y);
  if (x.visit === visit && x.partner === y) return true;
  if (!isShape(y) || !matches(x, y, visit)) return false;
  x.visit = y.visit = visit;
  x.partner = y;
  queue.push(x);
  return true;
}

function forkAt(queue: Shape[], at: number, index: number, visit: number): Fork {
  const holder = queue[at]!;
  const trail: Trail = [[holder, index]];
  // A shape was reached from the first before it in the queue that holds it, or else it is a root.
  const parents = new Map<Value, [Shape, number] | undefined>();
  for (const parent of queue.slice(1, at)) {
    if (!parents.has(parent)) parents.set(parent, undefined);
    parent.items.forEach((item, i) => isShape(item) && !parents.has(item) && parents.set(item, [parent, i]));
  }
  for (let shape = holder; shape !== queue[0];) {
    trail.push(parents.get(shape) ?? [queue[0]!, queue[0]!.items.indexOf(shape)]);
    shape = trail.at(-1)![0];
  }
  return { ...claimAbout(holder.items[index], holder.partner!.items[index], visit), trail: trail.reverse() };
}

function printSteps(trail: Trail): string {
  const steps = trail.map(([{ kind, items, keys }, index]) => {
    const key = keys[index - (items.length - keys.length)];
    if (key !== undefined) return printAccess(key);
    if (kind === "map") return `<${index % 2 ? "value" : "key"} ${index >> 1}>`;
    return kind === "array" || kind === "typed" ? `[${index}]` : `<item ${index}>`;
  });
  return steps.length > 12 ? `${steps.slice(0, 5).join("")} ... ${steps.slice(-5).join("")}` : steps.join("");
}

export function printEnding({ steps, stuck }: Observation, at: number): string {
  const step = steps[Math.min(at, stuck ? at : steps.length - 1)];
  if (step === undefined) {
    return stuck === "stack"
      ? "overflows the stack"
      : stuck === "memory"
      ? "runs out of memory"
      : "does not end within 2 seconds";
  }
  if (step.error) return `throws ${step.error.name}(${printBrief(step.error.message)})`;
  return `${step.threw ? "throws" : "returns"} ${printBrief(step.state.items[1])}`;
}

function compareCallbacks(a: Step, b: Step): Mismatch["point"] | undefined {
  for (let i = 0; i < Math.min(a.callbacks.length, b.callbacks.length); i++) {
    const [x, y] = [a.callbacks[i]!.call, b.callbacks[i]!.call];
    const name = (call: Shape, step: Step, parameters: string[]): string => {
      const { origin } = call.items[0] as Shape;
      const at = (step.state.items[0] as Shape).items.findIndex((item) => isShape(item) && item.origin === origin);
      return `\`${parameters[at] ?? "callback"}(${call.items.slice(1).map((item) => printBrief(item)).join(", ")})\``;
    };
    const fork = x.items.length === y.items.length ? firstFork(x, y) : undefined;
    if (x.items.length === y.items.length && !fork) continue;
    return (parameters) => {
      const [first, second] = [name(x, a, parameters), name(y, b, parameters)];
      if (first !== second || !fork) return `callback call ${i + 1} is ${versus(first, second)}`;
      return `in callback call ${i + 1}, ${
        fork.claim(`argument ${fork.trail[0]![1]}${printSteps(fork.trail.slice(1))}`)
      }`;
    };
  }
  if (a.callbacks.length === b.callbacks.length) return undefined;
  return () => `the number of callback calls is ${versus(String(a.callbacks.length), String(b.callbacks.length))}`;
}

function compareSteps(original: Observation, rewrite: Observation, step: number): Omit<Mismatch, "step"> | undefined {
  const [a, b] = [original.steps[step]!, rewrite.steps[step]];
  const endings = () => `the original ${printEnding(original, step)}, and the rewrite ${printEnding(rewrite, step)}`;
  if (b === undefined) return { aspect: rewrite.stuck ? STUCK_ASPECT[rewrite.stuck] : "ending", point: endings };
  if (
    a.threw !== b.threw || a.error?.name !== b.error?.name ||
    (a.error?.authored && a.error.message !== b.error?.message)
  ) {
    return { aspect: "ending", point: endings };
  }
  const fork = firstFork(a.state, b.state);
  if (fork) {
    const { trail, sharing, claim } = fork;
    const root = trail[0]![1];
    const point = (parameters: string[]): string => {
      if (root === 1) return claim(trail.length > 1 ? `\`result${printSteps(trail.slice(1))}\`` : "the result");
      if (root > 1) {
        return `after the call, ${claim(`${printSteps(trail.slice(1))} of an object that the arguments held`.trim())}`;
      }
      const index = trail[1]?.[1] ?? 0;
      const name = (a.callee ? undefined : parameters[index]) ?? `arguments[${index}]`;
      return `after the call, ${claim(`\`${name}${printSteps(trail.slice(2))}\``)}`;
    };
    return { aspect: sharing ? "sharing" : root === 1 ? "result" : "arguments", point };
  }
  const point = a.callbacks.length + b.callbacks.length > 0 ? compareCallbacks(a, b) : undefined;
  return point && { aspect: "callbacks", point };
}

/** The original's observation has an ending for every call. */
export function compare(original: Observation, rewrite: Observation): Mismatch | undefined {
  const { steps } = original;
  for (let step = 0; step < steps.length; step++) {
    const found = compareSteps(original, rewrite, step);
    if (found === undefined) continue;
    const { callee, state } = steps[step]!;
    const context = (): string => {
      if (callee) {
        return `on calling \`${callee}(${(state.items[0] as Shape).items.map((it) => printBrief(it)).join(", ")})\`, `;
      }
      const calls = steps.filter((it) => !it.callee);
      return calls.length > 1 ? `in call ${calls.indexOf(steps[step]!) + 1}, ` : "";
    };
    return { aspect: found.aspect, step, point: (parameters) => context() + found.point(parameters) };
  }
  const step = steps.length - 1;
  if (rewrite.stuck) {
    return {
      aspect: STUCK_ASPECT[rewrite.stuck],
      step: steps.length,
      point: () => `the rewrite ${printEnding(rewrite, steps.length)}`,
    };
  }
  if (rewrite.steps.length !== steps.length || !original.end !== !rewrite.end) {
    return { aspect: "result", step, point: () => "only one side's result can be read to its end" };
  }
  const fork = original.end && rewrite.end && firstFork(original.end, rewrite.end);
  if (!fork) return undefined;
  const root = fork.trail[0]![1];
  const owner = root < steps.length ? `the result of call ${root + 1}` : "an object of the caller's";
  const path = printSteps(fork.trail.slice(1));
  return {
    aspect: "later",
    step,
    point: () => `after the last call, ${fork.claim(path ? `\`${path}\` of ${owner}` : owner)}`,
  };
}
