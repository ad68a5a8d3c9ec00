// Freezes a guest's values into shapes. No recursion: they may be very deep.

import type { Primitive } from "../../../sandbox/js/wire.ts";
import { array, Shape, type Value } from "../values/shape.ts";
import type { Builder } from "./build.ts";
import type { Guest } from "./guest.ts";
import { Numbering } from "./numbering.ts";

/** Thrown for a value past the standing limit on collections. */
export const TOO_LARGE = Symbol("too large");

const MAX_LENGTH = 2 ** 24;
/** Listing the keys of a longer array costs more than all the rest, so its named properties are not seen. */
const MAX_KEYED_LENGTH = 10_000;
/** How much of an iterator is compared. */
const MAX_YIELDS = 1000;

const typedArray = Object.getPrototypeOf(Uint8Array.prototype);
const typedName = Object.getOwnPropertyDescriptor(typedArray, Symbol.toStringTag)!.get!;

/** What a built-in method gives for this receiver, if it takes it. Unlike `instanceof`, this works across realms. */
function branded<T>(read: () => T): T | undefined {
  try {
    return read();
  } catch {
    return undefined;
  }
}

/** What the code that runs is able to make. */
export interface Traits {
  privateFields: boolean;
  symbols: boolean;
}

const UNOPENED: Value[] = [];

export class Camera {
  /** What was seen that cannot be compared. */
  opaque: string | undefined;
  /** How many items have been frozen. */
  work = 0;
  /** Whether a function that the call made has been seen. */
  sawFunction = false;
  readonly #guest: Guest;
  readonly #inputs: Builder;
  readonly #traits: Traits;
  #yields: Map<unknown, unknown[]> | undefined;
  /** The objects of the snapshot that is being taken, and their shapes. */
  #objects!: Numbering;
  #shapes!: Shape[];
  #hasInputs = false;

  constructor(guest: Guest, inputs: Builder, traits: Traits) {
    this.#guest = guest;
    this.#inputs = inputs;
    this.#traits = traits;
  }

  /** An array with the shape of each value, and then of each input object if `withInputs`. */
  snapshot(values: unknown[], withInputs = false): Shape {
    const { origins, behind } = this.#inputs;
    const objects = (this.#objects = new Numbering()).values;
    const shapes: Shape[] = this.#shapes = [];
    this.#hasInputs = withInputs;
    for (let origin = 0; withInputs && origin < origins.values.length; origin++) {
      this.#meet(origins.values[origin], origin);
    }
    const known = shapes.length;
    const items: Value[] = new Array(values.length + known);
    for (let i = 0; i < values.length; i++) items[i] = this.#refer(values[i]);
    for (let i = 0; i < known; i++) items[values.length + i] = shapes[i];
    for (let at = 0; at < shapes.length; at++) {
      const shape = shapes[at]!;
      this.#open(behind?.get(objects[at]) ?? objects[at] as object, shape);
      if ((this.work += shape.items.length + 1) > MAX_LENGTH) throw TOO_LARGE;
    }
    return array(items);
  }

  #refer(value: unknown): Value {
    if (typeof value === "string" && value.length > 8 * MAX_LENGTH) throw TOO_LARGE;
    if (typeof value === "object" ? value === null : typeof value !== "function" && typeof value !== "symbol") {
      return value as Primitive;
    }
    const at = this.#objects.of(value);
    return at >= 0 ? this.#shapes[at] : this.#meet(value, this.#hasInputs ? -1 : this.#inputs.origins.of(value));
  }

  #meet(object: unknown, origin: number): Shape {
    const shape = new Shape("object", UNOPENED);
    shape.origin = origin;
    this.#objects.add(object);
    this.#shapes.push(shape);
    return shape;
  }

  #open(object: object, shape: Shape): void {
    const guest = this.#guest;
    if (typeof object === "symbol") {
      shape.kind = "symbol";
      shape.items = [];
      shape.tag = (object as symbol).description ?? "";
      return;
    }
    const prototype: object | null = Object.getPrototypeOf(object);
    if (prototype === guest.objectPrototype) return this.#fields(object, shape, 0);
    if (Array.isArray(object)) return this.#array(object, shape, prototype === guest.arrayPrototype);
    shape.items = [];

    const inherited = Array.prototype.indexOf.call(guest.inherited, object);
    if (inherited >= 0) {
      shape.kind = "inherited";
      shape.tag = guest.inheritedNames[inherited]!;
    } else if (typeof object === "function") {
      shape.kind = "function";
      if (shape.origin >= 0) return;
      const builtIn = /^function \w+\(\) \{ \[native code\] \}$/.test(Function.prototype.toString.call(object));
      if (builtIn) shape.tag = String(object.name);
      else this.sawFunction = true;
    } else if (prototype === null) {
      shape.kind = "bare";
      this.#fields(object, shape, 0);
    } else {
      this.#exotic(object, shape, prototype);
    }
  }

  /** The enumerable own properties, but for the first `skip`, which are elements. */
  #fields(object: object, shape: Shape, skip: number): void {
    const keys = Object.keys(object);
    if (skip > 0) keys.splice(0, skip);
    const items: Value[] = new Array(keys.length);
    for (let i = 0; i < keys.length; i++) items[i] = this.#refer((object as Record<string, unknown>)[keys[i]!]);
    shape.items = shape.items.length > 0 ? shape.items.concat(items) : items;
    if (this.#traits.symbols || this.#inputs.hasSymbols) this.#symbolFields(object, shape, keys);
    if (keys.length > 0) shape.keys = keys;
  }

  #symbolFields(object: object, shape: Shape, keys: string[]): void {
    for (const symbol of Object.getOwnPropertySymbols(object)) {
      if (!Object.prototype.propertyIsEnumerable.call(object, symbol)) continue;
      keys.push(`[${symbol.toString()}]`);
      shape.items.push(this.#refer(Reflect.get(object, symbol)));
    }
  }

  #array(list: unknown[], shape: Shape, ordinary: boolean): void {
    const { length } = list;
    shape.kind = "array";
    if (!ordinary) shape.tag = className(list);
    if (length > MAX_LENGTH / 4 && !(length - 2 in list)) {
      shape.kind = "instance";
      shape.tag = "Array";
      shape.items = [length];
      return this.#fields(list, shape, 0);
    }
    if (length > MAX_LENGTH) throw TOO_LARGE;
    let present = length;
    const items: Value[] = shape.items = new Array(length);
    for (let i = 0; i < length; i++) {
      const item = list[i];
      const missing = item === undefined && !(i in list);
      if (missing) present--;
      items[i] = missing ? new Shape("hole") : this.#refer(item);
    }
    if (length <= MAX_KEYED_LENGTH && Object.keys(list).length > present) this.#fields(list, shape, present);
  }

  #exotic(object: object, shape: Shape, prototype: object): void {
    const { items } = shape;
    const name = className(object);
    const tag = Object.prototype.toString.call(object).slice("[object ".length, -1);
    const become = (kind: Shape["kind"], usualName = ""): void => {
      shape.kind = kind;
      shape.tag = name === usualName ? "" : name;
    };
    if (typedName.call(object) !== undefined) {
      const typed = object as Uint8Array;
      become("typed");
      if (typed.length > MAX_LENGTH) throw TOO_LARGE;
      if (shape.origin < 0 && this.#inputs.buffers?.has(typed.buffer)) shape.count = 1;
      for (let i = 0; i < typed.length; i++) items.push(typed[i]);
      return;
    }
    if (tag === "Map") {
      become("map", "Map");
      Map.prototype.forEach.call(object, (value, key) => items.push(this.#refer(key), this.#refer(value)));
    } else if (tag === "Set") {
      become("set", "Set");
      Set.prototype.forEach.call(object, (value) => items.push(this.#refer(value)));
    } else if (tag === "Date") {
      become("date", "Date");
      items.push(Date.prototype.getTime.call(object));
    } else if (tag === "RegExp") {
      const { source, flags, lastIndex } = object as RegExp;
      become("regexp", "RegExp");
      items.push(String(source), String(flags), this.#refer(lastIndex));
    } else if (tag === "Error") {
      become("error");
      items.push(this.#refer((object as Error).message));
    } else if (tag === "Generator" || tag.endsWith(" Iterator") || tag === "Iterator Helper") {
      shape.kind = "iterator";
      if (shape.origin < 0) { for (const item of this.#drain(object)) items.push(this.#refer(item)); }
    } else {
      become("instance");
      this.#instance(object, shape, tag);
    }
    this.#fields(object, shape, 0);
    // `object[key] = value` with the key `__proto__` leaves an object whose prototype is data.
    if (shape.kind === "instance" && !Object.hasOwn(prototype, "constructor")) {
      shape.keys = [...shape.keys, "[[Prototype]]"];
      shape.items.push(this.#refer(prototype));
    }
  }

  #instance(object: object, shape: Shape, tag: string): void {
    if (["Number", "String", "Boolean", "BigInt"].includes(tag)) {
      shape.items.push(this.#refer(branded(() => object.valueOf())));
    } else if (tag === "ArrayBuffer" || tag === "DataView") {
      const view = tag === "DataView" ? object as DataView : new DataView(object as ArrayBuffer);
      if (view.byteLength > MAX_LENGTH) throw TOO_LARGE;
      for (let i = 0; i < view.byteLength; i++) shape.items.push(view.getUint8(i));
    } else if (shape.origin < 0 && (tag !== "Object" || (this.#traits.privateFields && shape.tag !== "Object"))) {
      this.opaque ??= `an instance of ${shape.tag}`;
    }
  }

  /** An iterator can be read only once, but may be in several snapshots. */
  #drain(iterator: object): unknown[] {
    let yields = (this.#yields ??= new Map<unknown, unknown[]>()).get(iterator);
    if (yields) return yields;
    this.#yields.set(iterator, yields = []);
    while (yields.length < MAX_YIELDS) {
      const { done, value } = this.#guest.next(iterator as Iterator<unknown>);
      if (done) break;
      yields.push(value);
    }
    return yields;
  }
}

export function className(object: object): string {
  const prototype: object | null = Object.getPrototypeOf(object);
  const name: unknown = prototype && Object.hasOwn(prototype, "constructor") ? prototype.constructor?.name : undefined;
  return typeof name === "string" && name !== "" ? name : "Object";
}
