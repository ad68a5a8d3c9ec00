// oxlint-disable no-unused-vars -- a refused declaration counts even if nothing reads it

// @ts-expect-error -- it is not installed
import { gone } from "absent";

export function incomplete(x: number) {
  return x > 0 ? gone(x) : x; // absent_import
}

export function several(xs: number[]) {
  const parsed = JSON.parse("1"); // unsupported_builtin
  const box = { get size() { return 1; } }; // unsupported_syntax
  if (xs.length > 1) {
    return () => 1; // function_value
  }
  return [[1]].includes([1]); // fresh_identity
}

function helper(x: number) {
  return new WeakMap().has({ x }); // unsupported_builtin
}
export const inHelper = (xs: number[]) => xs.map(helper);

export function onType(date: Date) {
  return date.getFullYear(); // unsupported_type
}

export function movesDate(at: number) {
  const date = new Date(at);
  date.setHours(0); // unsupported_builtin
  return date.getTime();
}

export function sameDate(at: number) {
  const date = new Date(at);
  const other = date;
  return date === other; // function_value
}

export function throughTry(n: number): number {
  try {
    return n > 0 ? throughTry(n - 1) : 0; // recursion
  } catch {
    return -1;
  }
}

export function twice(x: number) {
  const row = [x];
  return [row, row]; // shared_object
}

export function stale(x: number) {
  const a = { list: [x] };
  const b = { ...a };
  b.list.push(1);
  return a.list.length; // stale_alias
}

export function mixed(xs: number[] = []) {
  xs.push(1); // mixed_write
}

const EMPTY: number[] = [];
export function constant() {
  return EMPTY; // constant_escapes
}

export function observed(xs: number[], f: () => void) {
  xs.push(1); // writes_with_callbacks
  f();
}

export function changing(xs: number[]) {
  const set = new Set(xs);
  for (const x of set) set.delete(x + 1); // changing_collection
}

export function nesting(xs: number[]) {
  let list: unknown = null;
  for (const head of xs) list = { head, tail: list }; // too_complex
  return list;
}
