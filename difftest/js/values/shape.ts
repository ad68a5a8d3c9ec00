// Values as data of our own realm. Inputs are built from shapes, and what a call leaves behind is frozen into them.

import type { Primitive } from "../../../sandbox/js/wire.ts";

export type Value = Primitive | Shape;

export type Kind =
  | "array"
  | "set"
  | "iterator"
  /** With a `tag`, it stands in for a value of that type, and has only some of its fields. */
  | "object"
  | "bare"
  | "symbol"
  | "hole"
  /** `items` alternate between key and value. */
  | "map"
  /** `tag` is the name of the class, here and in the next two. An error's first item is its message. */
  | "typed"
  | "error"
  | "instance"
  /** `items` holds the time. */
  | "date"
  /** `items` holds source, flags and `lastIndex`. */
  | "regexp"
  /** `tag` is source text in which `$0`, `$1`... stand for `items`. The first `count` of them are replies. */
  | "function"
  /** `Object.prototype[tag]` */
  | "inherited"
  // The rest describe large inputs in few words.
  /** Among the items of a collection: `count` copies of its own items. */
  | "series"
  /** A plain object, from a series of keys and values. */
  | "dictionary"
  /** In a series or a chain: a function of the position, named by `tag`. */
  | "counter"
  /** The string `items[0] + items[1].repeat(count) + items[2]`. */
  | "text"
  /** `items[1]` wrapped `count` times in `items[0]`, where an `inner` stands for what is wrapped. */
  | "chain"
  | "inner"
  /** The array or object `items[0]`, in which an `inner` stands for the whole. */
  | "cycle";

/** What a callback does besides computing a reply from its arguments. */
export type Trait = "none" | "counts" | "throws" | "mutates";

const NO_KEYS: readonly string[] = [];

export class Shape {
  kind: Kind;
  items: Value[];
  tag: string;
  /** The names of the last `keys.length` items, which are properties. */
  keys: readonly string[] = NO_KEYS;
  /** For a typed array in a snapshot, 1 if it is a new view of an argument's memory. */
  count = 0;
  trait: Trait = "none";
  /** A record that may lead back to itself. Every cycle among the shapes of an input passes through one. */
  knot = false;
  /** In a snapshot, which input object this is. Otherwise -1. */
  origin = -1;
  /** For the walk that is under way: it has seen this shape if `visit` is its number. */
  visit = 0;
  partner: Shape | undefined = undefined;
  /** Its position among the shapes of the last input that was built with it. */
  slot = 0;
  /** Of an input that is kept as a parent, once it has been weighed. */
  weight = 0;

  constructor(kind: Kind, items: Value[] = [], tag = "") {
    this.kind = kind;
    this.items = items;
    this.tag = tag;
  }

  with(fields: Partial<Pick<Shape, "keys" | "count" | "tag" | "trait" | "knot" | "origin">>): Shape {
    return Object.assign(this, fields);
  }
}

export const isShape = (value: Value): value is Shape => typeof value === "object" && value !== null;

export const array = (items: Value[]): Shape => new Shape("array", items);

export function record(keys: readonly string[], items: Value[]): Shape {
  const shape = new Shape("object", items);
  shape.keys = keys;
  return shape;
}

export const isRecord = (shape: Shape): boolean => shape.kind === "object" || shape.kind === "bare";

/** Whether items can come and go. */
export const isCollection = ({ kind }: Shape): boolean =>
  kind === "array" || kind === "set" || kind === "map" || kind === "typed" || kind === "iterator";

/** Whether it stands for something as large as its `count`. */
export const isSized = ({ kind }: Shape): boolean => kind === "series" || kind === "text" || kind === "chain";

/** How many items make one element. */
export const strideOf = (shape: Shape): number => (shape.kind === "map" ? 2 : 1);

let visits = 0;

export const newVisit = (): number => ++visits;

/** Each shape once, parents first. A copy lists its shapes in the same order. */
export function shapesOf(root: Value): Shape[] {
  if (!isShape(root)) return [];
  const visit = root.visit = newVisit();
  const queue = [root];
  for (let at = 0; at < queue.length; at++) {
    const { items } = queue[at]!;
    for (let i = 0; i < items.length; i++) {
      const item = items[i];
      if (isShape(item) && item.visit !== visit) {
        item.visit = visit;
        queue.push(item);
      }
    }
  }
  return queue;
}

/** A deep copy that shares within itself as the value does. */
export function copy<T extends Value>(root: T): T {
  if (!isShape(root)) return root;
  const visit = newVisit();
  const twins: Shape[] = [];
  const whole = twinOf(root, visit, twins);
  for (let at = 0; at < twins.length; at++) {
    const { items } = twins[at]!;
    for (let i = 0; i < items.length; i++) {
      const item = items[i];
      if (isShape(item)) items[i] = item.visit === visit ? item.partner : twinOf(item, visit, twins);
    }
  }
  return whole as T;
}

function twinOf(shape: Shape, visit: number, twins: Shape[]): Shape {
  const twin = shape.partner = new Shape(shape.kind, shape.items.slice(), shape.tag);
  shape.visit = visit;
  twin.keys = shape.keys;
  twin.count = shape.count;
  twin.trait = shape.trait;
  twin.knot = shape.knot;
  twins.push(twin);
  return twin;
}

/** Roughly how many values building it makes. */
export function weightOf(root: Value): number {
  let weight = 0;
  for (const shape of shapesOf(root)) {
    weight += shape.kind === "dictionary" ? 4 * (shape.items[0] as Shape).count : shape.items.length;
    if (shape.kind === "text") weight += shape.count / 8;
    if (shape.kind === "series" || shape.kind === "chain") {
      weight += shape.count * (4 * shapesOf(shape).filter(({ kind }) => kind !== "counter").length - 3);
    }
  }
  return weight;
}

/** Replaces every occurrence of one primitive, keys included. */
export function substitute(root: Shape, from: Primitive, to: Primitive): void {
  for (const shape of shapesOf(root)) {
    if (shape.kind === "regexp") continue;
    const { items, keys } = shape;
    for (let i = 0; i < items.length; i++) if (Object.is(items[i], from)) items[i] = to;
    if (typeof to === "string" && keys.includes(from as string) && !keys.includes(to)) {
      shape.keys = keys.with(keys.indexOf(from as string), to);
    }
  }
}

/** What a counter can be, by its source text. Of each sort: the position, the next one, others, and last a scramble. */
export const COUNTERS: Record<string, (i: number) => number | string> = {
  "i": (i) => i,
  "i + 1": (i) => i + 1,
  "1e6 - i": (i) => 1e6 - i,
  "i % 7": (i) => i % 7,
  "Math.imul(i, 2654435761) >>> 12": (i) => Math.imul(i, 2654435761) >>> 12,
  '"k" + i': (i) => "k" + i,
  '"k" + (i + 1)': (i) => "k" + (i + 1),
  '"k" + (i % 7)': (i) => "k" + (i % 7),
  "(Math.imul(i, 2654435761) >>> 0).toString(36)": (i) => (Math.imul(i, 2654435761) >>> 0).toString(36),
};

export const textOf = ({ items, count }: Shape): string => `${items[0]}${String(items[1]).repeat(count)}${items[2]}`;

/** The copy of a series' item at one position. */
export function instanceAt(template: Value, position: number): Value {
  const holder = copy(array([template]));
  for (const shape of shapesOf(holder)) {
    shape.items = shape.items.map((it) => (isShape(it) && it.kind === "counter" ? COUNTERS[it.tag]!(position) : it));
  }
  return holder.items[0];
}

const double = new Float64Array(1);
const halves = new Int32Array(double.buffer);

function mix(hash: number, word: number): number {
  const product = Math.imul(hash ^ word, 0x9e3779b1);
  return product ^ (product >>> 15);
}

function mixText(hash: number, text: string): number {
  for (let i = 0; i < text.length; i++) hash = mix(hash, text.charCodeAt(i));
  return mix(hash, -1);
}

/** A hash of an input's shapes, equal for inputs that are built alike. */
export function fingerprint(shapes: Shape[]): number {
  let hash = 0;
  // Neighbouring records mostly have the same keys.
  let lastKeys = NO_KEYS;
  for (let at = 0; at < shapes.length; at++) {
    const { kind, tag, count, keys, items } = shapes[at]!;
    hash = mixText(mix(hash, kind.length + 16 * items.length + 4096 * count), tag);
    for (let i = 0; i < keys.length; i++) hash = keys[i] === lastKeys[i] ? mix(hash, -2) : mixText(hash, keys[i]!);
    lastKeys = keys;
    for (let i = 0; i < items.length; i++) {
      const item = items[i];
      if (typeof item === "number") {
        double[0] = item;
        hash = mix(mix(hash, halves[0]! + 1), item === item ? halves[1]! : 1);
      } else if (typeof item === "string") hash = mixText(hash, item);
      else if (isShape(item)) hash = mix(hash, item.items.length + 2);
      else if (typeof item === "bigint") hash = mixText(mix(hash, -3), String(item));
      else hash = mix(hash, item === undefined ? -4 : item === null ? -5 : item ? -6 : -7);
    }
  }
  return hash;
}
