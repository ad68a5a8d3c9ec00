// Makes a guest's own objects from shapes.

import type { Realm } from "../../../sandbox/js/realm.ts";
import { fillTemplate } from "../values/print.ts";
import { COUNTERS, isShape, type Shape, textOf, type Value } from "../values/shape.ts";
import type { Callable, Guest } from "./guest.ts";
import { Numbering } from "./numbering.ts";

/** A guest realm, with the callback templates that it has compiled. */
export interface Home {
  realm: Realm;
  guest: Guest;
  templates: Map<string, Callable>;
}

export class Builder {
  /** The number of each input object. Both sides number alike. */
  readonly origins = new Numbering();
  /** The buffers of input typed arrays. */
  buffers: Set<unknown> | undefined;
  /** The fields behind each stand-in. */
  behind: Map<unknown, object> | undefined;
  /** Whether an input may hold a symbol. */
  hasSymbols = false;
  /** The shapes that stand for one object each, and those objects. */
  readonly #shapes: Shape[] = [];
  readonly #objects: unknown[] = [];
  readonly #unfilled: Shape[] = [];
  readonly #home: Home;
  readonly #watch: (callback: Callable) => Callable;
  readonly #numbered: boolean;
  /** Inside a series or a chain, where each use of a shape makes a new object. */
  #repeating = 0;
  #position = 0;
  #inner: unknown;

  constructor(home: Home, watch: (callback: Callable) => Callable, numbered: boolean) {
    this.#home = home;
    this.#watch = watch;
    this.#numbered = numbered;
  }

  build(value: Value): unknown {
    const made = this.#build(value);
    for (let knot; (knot = this.#unfilled.pop());) this.#fill(this.#built(knot) as Record<string, unknown>, knot);
    return made;
  }

  /** The shape that each input object was built from, by its number. */
  sources(): Map<number, Shape> {
    return new Map(this.#shapes.map((shape, slot) => [this.origins.of(this.#objects[slot]), shape]));
  }

  #built(shape: Shape): unknown {
    return shape.slot < this.#shapes.length && this.#shapes[shape.slot] === shape
      ? this.#objects[shape.slot]
      : undefined;
  }

  #build(value: Value): unknown {
    if (!isShape(value)) return value;
    const { guest } = this.#home;
    switch (value.kind) {
      case "counter":
        return COUNTERS[value.tag]!(this.#position);
      case "text":
        return textOf(value);
      case "inner":
        return this.#inner;
      case "inherited":
        return guest.inherited[guest.inheritedNames.indexOf(value.tag)];
    }
    const once = this.#repeating === 0 || value.knot;
    let made = once ? this.#built(value) : undefined;
    if (made === undefined) {
      made = this.#make(value);
      if (once) {
        value.slot = this.#shapes.push(value) - 1;
        this.#objects.push(made);
      }
      if (this.#numbered && value.kind !== "chain") this.origins.add(made);
    }
    return made;
  }

  /** Takes over a value that an expression made in the guest: numbers its objects and watches its functions. */
  adopt(root: unknown): void {
    const watched = new Map<unknown, Callable>();
    const add = (value: unknown): void => {
      const hasIdentity = typeof value === "object"
        ? value !== null
        : typeof value === "function" || typeof value === "symbol";
      if (hasIdentity && this.origins.of(value) < 0) this.origins.add(value);
    };
    this.hasSymbols = true;
    add(root);
    for (const object of this.origins.values) {
      if (typeof object !== "object" || ArrayBuffer.isView(object)) continue;
      const fields = object as Record<string, unknown>;
      for (const key of Object.keys(fields)) {
        const item = fields[key];
        if (typeof item === "function") {
          if (!watched.has(item)) watched.set(item, this.#watch(item as Callable));
          Reflect.set(fields, key, watched.get(item));
        }
        add(fields[key]);
      }
      const tag = Object.prototype.toString.call(object);
      if (tag === "[object Map]") Map.prototype.forEach.call(object, (item, key) => [key, item].forEach(add));
      if (tag === "[object Set]") Set.prototype.forEach.call(object, add);
    }
  }

  #list(items: Value[]): unknown[] {
    const list = this.#home.guest.array();
    let length = 0;
    for (let i = 0; i < items.length; i++) {
      const item = items[i];
      if (!isShape(item)) list[length++] = item;
      else if (item.kind === "hole") list.length = ++length;
      else if (item.kind !== "series") list[length++] = this.#build(item);
      else length = this.#series(list, length, item);
    }
    return list;
  }

  #series(list: unknown[], length: number, { count, items }: Shape): number {
    this.#repeat(count, () => {
      for (const part of items) list[length++] = this.#build(part);
    });
    return length;
  }

  #repeat(count: number, action: () => void): void {
    this.#repeating++;
    for (let position = 0; position < count; position++) {
      this.#position = position;
      action();
    }
    this.#repeating--;
  }

  #fill(object: Record<string, unknown>, { keys, items }: Shape): void {
    for (let i = 0; i < keys.length; i++) {
      const value = this.#build(items[i]);
      if (keys[i] !== "__proto__") object[keys[i]!] = value;
      else Object.defineProperty(object, "__proto__", { value, enumerable: true, writable: true, configurable: true });
    }
  }

  #make(shape: Shape): unknown {
    const { guest, realm, templates } = this.#home;
    const { kind, items, tag } = shape;
    switch (kind) {
      case "array":
        return this.#list(items);
      case "object":
      case "bare": {
        const object = kind === "bare" ? guest.bare() : guest.object();
        if (shape.knot) this.#unfilled.push(shape);
        else this.#fill(object, shape);
        if (tag === "") return object;
        const standIn = guest.standIn(object, tag);
        (this.behind ??= new Map()).set(standIn, object);
        return standIn;
      }
      case "dictionary": {
        const [object, list] = [guest.object(), this.#list(items)];
        for (let i = 0; i < list.length; i += 2) object[list[i] as string] = list[i + 1];
        return object;
      }
      case "set":
        return guest.make("Set", this.#list(items));
      case "map": {
        const [map, list] = [guest.make("Map"), this.#list(items)];
        for (let i = 0; i < list.length; i += 2) Map.prototype.set.call(map, list[i], list[i + 1]);
        return map;
      }
      case "typed": {
        const typed = guest.make(tag, this.#list(items)) as Uint8Array;
        (this.buffers ??= new Set()).add(typed.buffer);
        return typed;
      }
      case "iterator":
        return guest.iterator(this.#list(items));
      case "date":
        return guest.make("Date", this.#build(items[0]));
      case "regexp":
        return guest.make("RegExp", items[0], items[1]);
      case "error":
        return guest.make("Error", items[0]);
      case "symbol":
        this.hasSymbols = true;
        return Symbol();
      case "function": {
        if (!templates.has(tag)) templates.set(tag, realm.evaluate(`(...$) => ${fillTemplate(tag, (i) => `$[${i}]`)}`));
        return this.#watch(guest.invoke(templates.get(tag), this.#list(items)) as Callable);
      }
      case "cycle": {
        const whole = this.#inner = (items[0] as Shape).kind === "array" ? guest.array() : guest.object();
        this.#repeat(1, () => Object.assign(whole, this.#build(items[0])));
        return whole;
      }
      case "chain":
        this.#inner = this.#build(items[1]);
        this.#repeat(shape.count, () => this.#inner = this.#build(items[0]));
        return this.#inner;
      default:
        return this.#list(items);
    }
  }
}
