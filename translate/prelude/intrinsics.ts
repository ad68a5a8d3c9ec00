// The prelude gives built-ins their meaning. It is lowered, never run, and all its files share one scope.
// An exported object is a table of built-ins: `A#b` takes its receiver first, and `List` is any array or typed array.

/** Built-ins convert whatever they are given. */
// oxlint-disable-next-line no-explicit-any -- the prelude describes untyped JavaScript
export type Any = any;
export type Callback = (...args: Any[]) => Any;

type Class = "Array" | "Typed" | "List" | "Set" | "Map" | "Record" | "Bare" | "Primitive" | "Exotic";

/** Names in upper case are primitives of the IR. A *count* is truncated and clamped to the length. */
export declare const $: {
  [primitive in "Abs" | "Floor" | "Ceil" | "Trunc" | "Round" | "Clz32"]: (x: number) => number;
} & { [primitive in "Min" | "Max" | "Imul"]: (x: number, y: number) => number } & {
  [primitive in "IsNaN" | "IsFinite" | "IsInteger"]: (x: number) => boolean;
} & {
  StrTake(text: string, count: number): string;
  StrDrop(text: string, count: number): string;
  StrIndexOf(text: string, part: string, from: number): number;
  StrLastIndexOf(text: string, part: string): number;
  StrSplit(text: string, separator: string): string[];
  UnitAt(text: string, index: number): number;
  FromUnit(unit: number): string;

  /** `Dense` is a list that is known to have no holes. `Pinned` may be a regex match or a module constant. */
  is(value: Any, kind: Class | "Dense" | "Pinned" | "Pack" | "Iterator"): boolean;
  /** SameValueZero */
  same(a: Any, b: Any): boolean;
  /** Calls the opaque built-in of this name. */
  shared(name: string, ...args: Any[]): Any;
  /** Throws an error of this class with the engine's own message. */
  fail(name: string): never;
  /** Behaviour outside the model, which a claim must show to be unreachable. */
  stuck(what: string): never;
  /** Refuses the function if this can be reached. */
  refuse(what: string): never;
  error(name: string, message: Any): Error;
  /** Forbids writing or returning a new object from now on. */
  pin(value: Any): Any;

  /** Values for which no array is made unless the user's code keeps them. A rest parameter is one too. */
  pack(...items: Any[]): Any[];
  iterator(drive: (visit: Callback) => void): Any;
  /** Visits the items of a pack or an iterator. */
  drive(source: Any, visit: Callback): void;
  /** Visits key and value of each entry. The keys must not change meanwhile. */
  walk(container: Any, visit: (key: Any, value: Any) => void): void;

  make(kind: "Set" | "Map" | "Bare"): Any;
  holes(count: number): Any[];
  repeat(item: Any, count: number): Any[];
  /** A typed array of a class, or of the class of another. */
  zeros(like: Any, count: number): Any;
  /** The value as the list would store it. */
  element(list: Any, value: Any): Any;
  /** A plain array of the items between two counts. */
  slice(list: Any, from: number, to: number): Any[];
  /** Removes and returns the items between two counts, of which the first is no greater. */
  cut(array: Any[], from: number, to: number): Any[];
  push(array: Any[], item: Any): void;
  pushHole(array: Any[]): void;
  extend(array: Any[], more: Any): void;
  /** Gives a list the items of another. A typed array must get as many as it had, and of its own type. */
  replace(list: Any, items: Any): void;
  reverse(list: Any): void;
  /** Refuses a function that has effects or may not end, and is stuck where it throws. */
  quietly<T>(compute: () => T): T;
  /** Sorts as the engine does with a comparator that gives `table[i][j]` on the items `i` and `j`. */
  rearrange(list: Any, table: number[][]): void;
  pop(array: Any[]): Any;
  shift(array: Any[]): Any;

  keys(record: Any): string[];
  hasOwn(object: Any, key: Any): boolean;
  define(record: Any, key: Any, value: Any): void;
  has(collection: Any, key: Any): boolean;
  get(map: Any, key: Any): Any;
  set(map: Any, key: Any, value: Any): void;
  add(set: Any, item: Any): void;
  delete(collection: Any, key: Any): void;
  clear(collection: Any): void;
};
