// Says what an argument list holds, one line for each argument.

import { isCollection, isObject, lengthOf } from "./values.ts";

const MOST_FIELDS = 6;
const MOST_DEPTH = 2;
const LONGEST_TEXT = 40;

const grouped = (number: number): string => String(number).replace(/\B(?=(\d{3})+$)/g, ",");
const counted = (number: number, noun: string): string => `${grouped(number)} ${noun}${number === 1 ? "" : "s"}`;
const brief = (number: number): string => String(Number.isInteger(number) ? number : Number(number.toPrecision(4)));

export function describe(args: unknown[], names: string[]): string[] {
  return args.map((value, index) => `${names[index] ?? `argument ${index + 1}`}: ${one(value, 0)}`);
}

function one(value: unknown, depth: number): string {
  if (typeof value === "function") return "a function";
  if (typeof value === "string") {
    return value.length > LONGEST_TEXT ? `a string of ${counted(value.length, "character")}` : JSON.stringify(value);
  }
  if (!isObject(value) || value instanceof RegExp) return String(value);
  if (value instanceof Date) return "a date";
  if (value instanceof Map) return `a Map to ${many([...value.values()])}`;
  if (value instanceof Set) return `a Set of ${many([...value])}`;
  if (isCollection(value)) return many([...value]);
  const fields = Object.entries(value);
  if (fields.length > MOST_FIELDS || depth >= MOST_DEPTH) return `an object with ${counted(fields.length, "key")}`;
  return `{ ${fields.map(([key, field]) => `${key}: ${one(field, depth + 1)}`).join("; ")} }`;
}

function many(items: unknown[]): string {
  const present = items.filter((item) => item !== undefined && item !== null);
  const kinds = new Set(present.map((item) => (Array.isArray(item) ? "array" : typeof item)));
  const heading = counted(items.length, kinds.size === 1 ? [...kinds][0] : "item");
  if (present.length === 0) return heading;
  if (!present.every((item) => isObject(item) && !isCollection(item) && !(item instanceof Date))) {
    return `${heading} (${spread(items)})`;
  }
  const records = present as Record<string, unknown>[];
  const keys = [...new Set(records.flatMap(Object.keys))];
  const fields = keys.slice(0, MOST_FIELDS).map((key) => `${key}: ${spread(records.map((record) => record[key]))}`);
  if (keys.length > MOST_FIELDS) fields.push(`${grouped(keys.length - MOST_FIELDS)} more`);
  return fields.length === 0 ? heading : `${heading} (${fields.join("; ")})`;
}

/** How the values of one column vary. */
function spread(column: unknown[]): string {
  const values = column.filter((value) => value !== undefined && value !== null);
  const distinct = new Set(values).size;
  const facts: string[] = [];
  if (values.length === 0) return "missing";
  if (values.every(isCollection)) facts.push(`length ${range(values.map(lengthOf))}`);
  else if (values.every(isObject)) facts.push("objects");
  else if (values.every((value) => typeof value === "boolean"))
    facts.push(`${grouped(values.filter(Boolean).length)} true`);
  else facts.push(`${distinct === column.length ? "all" : grouped(distinct)} distinct`);
  if (values.every((value) => typeof value === "number")) facts.push(range(values));
  if (values.length < column.length) facts.push(`${grouped(column.length - values.length)} missing`);
  return facts.join(", ");
}

function range(numbers: number[]): string {
  const low = brief(numbers.reduce((a, b) => Math.min(a, b)));
  const high = brief(numbers.reduce((a, b) => Math.max(a, b)));
  return low === high ? low : `${low} to ${high}`;
}
