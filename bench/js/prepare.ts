// Settles on an input that satisfies the assumptions, and on which the original returns.

import { TIMED_OUT, within } from "../../sandbox/js/realm.ts";
import { now } from "./clock.ts";
import { describe } from "./describe.ts";
import { ATTEMPTS } from "./generate/generator.ts";
import { build, compile } from "./input.ts";
import type { Obstacle, Prepared, Recipe, Subject } from "./protocol.ts";
import { contents, isCollection, isObject, longest, truncated } from "./values.ts";

const SAMPLE_LIMIT_MS = 5000;
/** Generated inputs grow through these sizes. The small steps come first, for functions that take exponential time. */
const GENERATED_SIZES = [4, 12, 20, 28, 100, 300, 1000];
/** They stop growing once a call takes this long. */
const ENOUGH_MS = 20;
const GENERATED_LIMIT_MS = 400;
const SEARCH_MS = 3000;
/** The first leaves tuples whole. */
const SMALLER_SIZES = [5, 20, 100, 500, 2500, 10_000];

const INHERITED_NAMES = new Set<unknown>(Object.getOwnPropertyNames(Object.prototype));

/** What each named assumption says of one value. `no-throw` is always required, and callbacks are not inspected. */
const HOLDS: Record<string, ((value: unknown) => boolean) | undefined> = {
  finite: (value) => typeof value !== "number" || Number.isFinite(value),
  integers: (value) => typeof value !== "number" || Number.isInteger(value),
  "no-negative-zero": (value) => !Object.is(value, -0),
  "plain-keys": (value) =>
    isObject(value) ? isCollection(value) || Object.getPrototypeOf(value) !== null : !INHERITED_NAMES.has(value),
};

type Outcome<T> = { Ok: T } | { Err: Obstacle };

/** Blames `cause` if `task` throws or overruns. */
function guarded<T>(cause: Obstacle["cause"], limitMs: number, task: () => T): Outcome<T> {
  try {
    const result = within(limitMs, task);
    return result === TIMED_OUT ? { Err: { cause, detail: `it takes more than ${limitMs / 1000} s` } } : { Ok: result };
  } catch (error) {
    return { Err: { cause, detail: String(error) } };
  }
}

/** The milliseconds that the original takes on valid arguments. */
type Trial = (fresh: () => unknown[], limitMs: number) => Outcome<number>;

function trialOf(subject: Subject): Trial {
  const original = compile(subject.original);
  const precondition = subject.precondition === null ? null : compile(subject.precondition);
  return (fresh, limitMs) => {
    const built = guarded("sample", SAMPLE_LIMIT_MS, fresh);
    if ("Err" in built) return built;
    const values = subject.named.length > 0 ? contents(built.Ok) : [];
    const broken = subject.named.find((name) => !values.every(HOLDS[name] ?? (() => true)));
    if (broken !== undefined) return { Err: { cause: "assumptions", detail: `\`${broken}\` does not hold` } };
    if (precondition !== null) {
      const admitted = guarded("assumptions", limitMs, () => precondition(...fresh()));
      if ("Err" in admitted) return admitted;
      if (!admitted.Ok) return { Err: { cause: "assumptions", detail: "an assumed expression is false" } };
    }
    return guarded("original", limitMs, () => {
      const started = now();
      original(...built.Ok);
      return now() - started;
    });
  };
}

function fromSample(expression: string, seed: number, trial: Trial): Outcome<Recipe> {
  const recipe: Recipe = { kind: "sample", expression, seed };
  const outcome = trial(() => build(recipe)(), SAMPLE_LIMIT_MS);
  return "Err" in outcome ? outcome : { Ok: recipe };
}

/** The largest valid input that is quick enough. At each size, the most realistic attempt comes first. */
function search(subject: Subject, trial: Trial): Outcome<Recipe> {
  const { signature, seed } = subject;
  const code = `${subject.original}\n${subject.precondition ?? ""}`;
  const deadline = now() + SEARCH_MS;
  let best: Outcome<Recipe> | undefined;
  for (const size of GENERATED_SIZES) {
    for (let attempt = 0; attempt < ATTEMPTS; attempt++) {
      const recipe: Recipe = { kind: "generated", signature, code, size, attempt, seed };
      const started = now();
      const outcome = trial(build(recipe), GENERATED_LIMIT_MS);
      if ("Ok" in outcome) {
        best = { Ok: recipe };
        if (outcome.Ok >= ENOUGH_MS) return best;
        break;
      }
      best ??= outcome;
      if (now() > deadline || ("Ok" in best && now() - started >= GENERATED_LIMIT_MS)) return best;
    }
  }
  return best ?? { Err: { cause: "sample", detail: "nothing was tried" } };
}

export function prepare(subject: Subject, engine: string): Outcome<Prepared> {
  const trial = trialOf(subject);
  const chosen = subject.sample === null ? search(subject, trial) : fromSample(subject.sample, subject.seed, trial);
  if ("Err" in chosen) return chosen;
  const args = build(chosen.Ok)();
  const size = longest(args);
  const smallerSizes = SMALLER_SIZES.filter(
    (smaller) => smaller * 2 <= size && "Ok" in trial(() => truncated(args, smaller), GENERATED_LIMIT_MS),
  );
  const parameters = subject.signature.overloads[0]?.parameters ?? [];
  const rest = parameters.findIndex((parameter) => parameter.rest);
  const shown = rest < 0 ? args : [...args.slice(0, rest), args.slice(rest)];
  const names = parameters.map((parameter) => parameter.name);
  return { Ok: { recipe: chosen.Ok, size, smallerSizes, arguments: describe(shown, names), engine } };
}
