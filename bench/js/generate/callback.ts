// Callbacks like those that users pass: cheap, pure, and about one field of their argument.

import type { Overload, Type } from "../../../sandbox/js/wire.ts";
import type { Target } from "../input.ts";
import { isBooleanLiteral, substantial } from "./types.ts";

const kindOf = (type: Type | undefined): string | undefined => type && substantial(type)[0]?.kind;

/** `resolve` gives the type whose values a name or a type parameter stands for. `constant` builds any result. */
export function callback(call: Overload, resolve: (type: Type) => Type, constant: () => unknown): Target {
  const [first, second] = call.parameters.map((parameter) => parameter.type);
  const same = (a: Type | undefined, b: Type | undefined): boolean =>
    a !== undefined && JSON.stringify(a) === JSON.stringify(b);
  const [result] = substantial(call.result);
  if (first === undefined || result === undefined) return returning(constant());

  const subject = resolve(substantial(first)[0] ?? first);
  const fields = subject.kind === "object" ? subject.properties.filter((property) => !property.optional) : [];
  const fieldOf = (...kinds: string[]): string | undefined => {
    const fitting = fields.filter((field) => kinds.includes(kindOf(field.type) ?? ""));
    // An id never repeats, so grouping by it would be no work.
    return (fitting.find((field) => field.name !== "id") ?? fitting[0])?.name;
  };
  const reader = (name: string | undefined): ((value: unknown) => unknown) =>
    name === undefined ? (value) => value : (value) => (value as Record<string, unknown> | undefined)?.[name];
  const key = reader(fieldOf("string", "number"));
  const numeric = fieldOf("number") !== undefined || subject.kind === "number";
  const number = reader(fieldOf("number"));

  if (result.kind === "boolean" || isBooleanLiteral(result)) {
    if (same(first, second)) return (a, b) => key(a) === key(b);
    return numeric ? (value) => Number(number(value)) % 3 < 1 : (value) => lastUnit(key(value)) % 3 === 0;
  }
  if (result.kind === "number" && same(first, second)) {
    return numeric ? (a, b) => Number(number(a)) - Number(number(b)) : (a, b) => order(String(key(a)), String(key(b)));
  }
  if (same(call.result, first)) return (value) => value;
  if (result.kind === "number") return numeric ? number : (value) => lastUnit(key(value));
  if (result.kind === "string")
    return fieldOf("string") === undefined ? (value) => String(key(value)) : reader(fieldOf("string"));
  const open = result.kind === "generic" ? substantial(result.constraint) : substantial(call.result);
  return open.some((type) => type.kind === "any" || type.kind === "string") ? key : returning(constant());
}

const returning =
  (value: unknown): Target =>
  () =>
    value;
const order = (a: string, b: string): number => (a < b ? -1 : Number(a > b));
const lastUnit = (value: unknown): number => (typeof value === "string" ? value.charCodeAt(value.length - 1) || 0 : 0);
