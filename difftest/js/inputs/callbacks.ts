// Function-typed arguments. Each is source text, so what a report prints is what was run.

import { argumentsOf, type Overload, type Type } from "../../../sandbox/js/wire.ts";
import { printAccess, printPrimitive } from "../values/print.ts";
import { isShape, Shape, shapesOf, type Trait, type Value } from "../values/shape.ts";
import { type Generator, keyOf } from "./generate.ts";

const make = (source: string, replies: Value[] = [], trait: Trait = "none"): Shape =>
  new Shape("function", replies, source).with({ count: replies.length, trait });

export const constantCallback = (reply: Value): Shape => make("() => $0", [reply]);

const holes = (count: number): string => `[${Array.from({ length: count }, (_, i) => `$${i}`).join(", ")}]`;

/** A number from the first argument's contents. It is defined for every value that we generate. */
const DIGEST =
  '[...JSON.stringify([a], (_, v) => typeof v === "bigint" ? `${v}` : v)].reduce((h, c) => h + c.charCodeAt(0), 0)';

/** The arguments and their properties, as expressions with their types. */
function readable(generator: Generator, call: Overload): [string, Type][] {
  const { elements, required } = argumentsOf(call);
  return elements.slice(0, Math.min(required, 2)).flatMap((type, i): [string, Type][] => {
    const name = "ab"[i]!;
    const resolved = generator.domain.types.resolve(type);
    const properties = resolved.kind === "object" ? resolved.properties : [];
    return [[name, type], ...properties.map((it): [string, Type] => [name + printAccess(it.name), it.type])];
  });
}

/** Bodies that compute a reply of the right type from `a` and `b`. */
function formulas(generator: Generator, call: Overload): string[] {
  const { result } = call;
  const { types } = generator.domain;
  const terms = readable(generator, call);
  const wanted = types.resolve(result);
  const members = wanted.kind === "union" ? wanted.members : [wanted];
  const free = result.kind === "generic" && !terms.some(([, type]) => keyOf(type) === keyOf(result));
  const gives = (kind: Type["kind"]) =>
    (result.kind !== "generic" || free) && members.some((it) => it.kind === kind || it.kind === "any");
  const found: string[] = [];
  for (const [term, type] of terms) {
    const { kind } = types.resolve(type);
    const other = terms.find(([name, its]) =>
      name === `b${term.slice(1)}` && name !== term && keyOf(its) === keyOf(type)
    )?.[0];
    if (keyOf(type) === keyOf(result) || gives(kind)) found.push(term, term);
    if (kind === "number" && gives("number")) {
      found.push(...other ? [`${term} - ${other}`, `${term} + ${other}`] : [`${term} % 2`, `${term} * 2`]);
    }
    if (kind === "number" && gives("boolean")) found.push(`${term} > 1`, `${term} % 2 === 0`);
    if (kind === "string" && gives("number")) found.push(`${term}.length`);
    if (kind === "string" && gives("string")) found.push(`${term}.toLowerCase()`, `${term}.slice(0, 1)`);
    if (other && gives("boolean")) found.push(`${term} === ${other}`);
    if (other && gives("number") && kind !== "object") {
      found.push(...Array<string>(2).fill(`${term} < ${other} ? -1 : ${term} > ${other} ? 1 : 0`));
    }
  }
  // A sum of finite numbers need not be finite, so under such an assumption replies are only ever chosen.
  const restricted = generator.domain.named.some((name) => ["finite", "integers", "no-negative-zero"].includes(name));
  return restricted ? found.filter((body) => !/ [-+*%] \S+$/.test(body)) : found;
}

export function callback(generator: Generator, call: Overload, depth: number): Shape {
  const { random, domain } = generator;
  if (call.result.kind === "never") return make('() => { throw new Error("callback"); }', [], "throws");
  const replies = (count: number) => Array.from({ length: count }, () => generator.value(call.result, depth));
  const bodies = formulas(generator, call);
  if (bodies.length > 0 && random.chance(0.45)) {
    const body = random.pick(bodies);
    return make(`(${/\bb\b/.test(body) ? "a, b" : "a"}) => ${body}`);
  }
  const count = random.between(2, 4);
  if (random.chance(0.4) && !domain.assumes("pure-callbacks")) {
    return make(`((n) => () => ${holes(count)}[n++ % ${count}])(0)`, replies(count), "counts");
  }
  if (random.chance(0.3) || call.parameters.length === 0 || !domain.isTransparent) {
    return constantCallback(generator.value(call.result, depth));
  }
  return make(`(a) => ${holes(count)}[${DIGEST} % ${count}]`, replies(count));
}

/** A statement that changes `target`, which is an object of this type, and leaves it one. */
function change(generator: Generator, target: string, shape: Shape, type: Type): string | undefined {
  const { random } = generator;
  if (type.kind === "array") {
    return random.pick([
      `${target}.pop()`,
      `${target}.shift()`,
      `${target}.reverse()`,
      `${target}.length % 8 && ${target}.push(${target}[0])`,
    ]);
  }
  if (type.kind === "set" || type.kind === "map") return `${target}.clear()`;
  const property = type.kind === "object"
    ? random.pick(type.properties.filter(({ name }) => shape.keys.includes(name)))
    : undefined;
  if (property === undefined) return undefined;
  const value = generator.value(property.type);
  return isShape(value) || property.type.kind === "literal"
    ? undefined
    : `${target}${printAccess(property.name)} = ${printPrimitive(value)}`;
}

/** Makes one callback of the input throw, or change one of the input's objects. */
export function makeHostile(generator: Generator): void {
  const { random, made } = generator;
  const [victim] = random.pick(made.filter(([shape]) => shape.kind === "function" && shape.trait !== "throws")) ?? [];
  if (victim === undefined) return;
  const operand = `$${victim.items.length}`;
  const [target, type] =
    random.pick(made.filter(([shape]) => shapesOf(shape).every(({ kind }) => kind !== "function"))) ?? [];
  const effect = target && type && random.chance(0.5) ? change(generator, operand, target, type) : undefined;
  const when = random.below(3);
  victim.items.push(effect ? target : new Shape("error", ["callback"], "Error"));
  victim.trait = effect ? "mutates" : "throws";
  victim.tag = `((f, n) => (...args) => { if (n++ === ${when}) ${
    effect ?? `throw ${operand}`
  }; return f(...args); })(${victim.tag}, 0)`;
}
