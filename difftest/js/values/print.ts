// Shapes as JavaScript source.

import type { Primitive } from "../../../sandbox/js/wire.ts";
import { isShape, type Shape, shapesOf, type Value } from "./shape.ts";

const IDENTIFIER = /^[A-Za-z_$][\w$]*$/;

export function printPrimitive(value: Primitive): string {
  if (typeof value === "string") {
    return JSON.stringify(value).replace(/[^ -~]/gu, (character) => {
      const code = character.codePointAt(0)!.toString(16);
      return code.length > 4 ? `\\u{${code}}` : `\\u${code.padStart(4, "0")}`;
    });
  }
  return typeof value === "bigint" ? `${value}n` : Object.is(value, -0) ? "-0" : String(value);
}

export const printAccess = (key: string): string => (IDENTIFIER.test(key) ? `.${key}` : `[${printPrimitive(key)}]`);

/** In a literal, a plain `__proto__:` would set the prototype. */
const printKey = (key: string): string =>
  key === "__proto__" ? '["__proto__"]' : IDENTIFIER.test(key) ? key : printPrimitive(key);

const asBody = (expression: string): string => (expression.startsWith("{") ? `(${expression})` : expression);

export const fillTemplate = (template: string, operand: (index: number) => string): string =>
  template.replace(/"(?:[^"\\]|\\.)*"|\$(\d+)/g, (text, index?: string) => (index ? operand(Number(index)) : text));

/** One level of a shape. `print` gives the text of an item; at most `limit` elements are shown. */
function printLevel(shape: Shape, print: (item: Value) => string, limit = Infinity): string {
  const { items, keys, tag, count } = shape;
  const length = items.length - keys.length;
  const list = (size: number, part: (index: number) => string): string => {
    const parts = Array.from({ length: Math.min(size, limit) }, (_, index) => part(index));
    return [...parts, ...size > limit ? [`... ${size - limit} more`] : []].join(", ");
  };
  const fields = (): string =>
    keys.length === 0 ? "{}" : `{ ${list(keys.length, (i) => `${printKey(keys[i]!)}: ${print(items[length + i])}`)} }`;
  const series = (of: Shape): string => {
    const parts = of.items.map(print);
    const parameters = shapesOf(of).some(({ kind }) => kind === "counter") ? "_, i" : "";
    const body = parts.length > 1 ? `[${parts.join(", ")}]` : asBody(parts[0]!);
    return `Array.from({ length: ${of.count} }, (${parameters}) => ${body})`;
  };
  const elements = (): string => {
    const [first] = items;
    if (length === 1 && isShape(first) && first.kind === "series") return series(first);
    if (shape.kind === "map") {
      return `[${list(length / 2, (i) => `[${print(items[2 * i])}, ${print(items[2 * i + 1])}]`)}]`;
    }
    const last = items[length - 1];
    return `[${list(length, (i) => print(items[i]))}${isShape(last) && last.kind === "hole" ? "," : ""}]`;
  };
  const withFields = (text: string): string => (keys.length > 0 ? `Object.assign(${text}, ${fields()})` : text);

  switch (shape.kind) {
    case "array":
      return withFields(tag ? `${tag}.from(${elements()})` : elements());
    case "set":
    case "map":
    case "typed":
      return withFields(`new ${tag || (shape.kind === "set" ? "Set" : "Map")}(${length > 0 ? elements() : ""})`);
    case "dictionary":
      return `Object.fromEntries(${elements()})`;
    case "iterator":
      return `${elements()}.values()`;
    case "object":
      return fields();
    case "bare":
      return withFields("Object.create(null)");
    case "date":
      return withFields(`new Date(${print(items[0])})`);
    case "regexp":
      return `/${items[0]}/${items[1]}`;
    case "error":
    case "instance":
      return withFields(`new ${tag}(${list(length, (i) => print(items[i]))})`);
    case "symbol":
      return tag ? `Symbol(${printPrimitive(tag)})` : "Symbol()";
    case "function":
      return fillTemplate(tag, (index) => print(items[index])) || "a function";
    case "inherited":
      return tag === "__proto__" ? "Object.prototype" : `Object.prototype.${tag}`;
    case "hole":
      return "";
    case "series":
      return `...${series(shape)}`;
    case "counter":
      return tag;
    case "text":
      return [print(items[0]), `${print(items[1])}.repeat(${count})`, print(items[2])].filter((it) => it !== '""').join(
        " + ",
      );
    case "chain":
      return `Array.from({ length: ${count} }).reduce((inner, _, i) => ${asBody(print(items[0]))}, ${print(items[1])})`;
    case "cycle":
      return `((inner) => Object.assign(inner, ${print(items[0])}))(${
        (items[0] as Shape).kind === "array" ? "[]" : "{}"
      })`;
    case "inner":
      return "inner";
  }
}

/** An expression that builds the value exactly, with its sharing. Knots are made empty first, and filled last. */
export function printExact(root: Value): string {
  const uses = new Map<Shape, number>();
  const shapes = shapesOf(root);
  for (const { kind, items } of shapes) {
    // A callback replies with the same object each time, so that object needs a name too.
    for (const item of items) if (isShape(item)) uses.set(item, (uses.get(item) ?? 0) + (kind === "function" ? 2 : 1));
  }
  const knots = shapes.filter(({ knot }) => knot);
  const names = new Map(knots.map((knot, i) => [knot, `x${i + 1}`]));
  const definitions: string[] = knots.map(() => "{}");
  const print = (value: Value): string => {
    if (!isShape(value)) return printPrimitive(value);
    const named = (uses.get(value) ?? 0) > 1 && !["counter", "inner", "hole", "series"].includes(value.kind);
    if (!named && !value.knot) return printLevel(value, print);
    if (!names.has(value)) names.set(value, `x${definitions.push(printLevel(value, print))}`);
    return names.get(value)!;
  };
  const steps = [...knots.map((knot) => `Object.assign(${names.get(knot)}, ${printLevel(knot, print)})`), print(root)];
  const body = steps.length > 1 ? `(${steps.join(", ")})` : steps[0]!;
  return definitions.reduceRight((inner, text, i) => `((x${i + 1}) => ${asBody(inner)})(${text})`, body);
}

const BRIEF_LENGTH = 160;

/** For people: long and deep values are cut short. */
export function printBrief(value: Value, depth = 4): string {
  if (typeof value === "string" && value.length > 60) {
    return `${printPrimitive(value.slice(0, 25))} ... ${printPrimitive(value.slice(-25))} (length ${value.length})`;
  }
  if (!isShape(value)) return printPrimitive(value);
  if (depth === 0) return "...";
  const text = printLevel(value, (item) => printBrief(item, depth - 1), 8);
  return text.length > BRIEF_LENGTH ? `${text.slice(0, BRIEF_LENGTH)} ...` : text;
}

/** An expression for a result, if it is small plain data without cycles. */
export function printResult(value: Value): string | undefined {
  const shapes = shapesOf(value);
  const opaque = ({ kind }: Shape) => ["function", "instance", "symbol", "iterator"].includes(kind);
  const shallow = (at: Value, depth: number): boolean =>
    !isShape(at) || (depth > 0 && at.items.every((item) => shallow(item, depth - 1)));
  if (shapes.length > 100 || shapes.some(opaque) || !shallow(value, 8)) return undefined;
  const text = printExact(value);
  return text.length <= 2000 ? text : undefined;
}
