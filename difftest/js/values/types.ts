// Which values belong to a type, and the type of each place in a value.

import { decodePrimitive, type Property, type Type } from "../../../sandbox/js/wire.ts";
import { array, COUNTERS, isRecord, isShape, newVisit, Shape, textOf, type Value } from "./shape.ts";

export const ANY: Type = { kind: "any" };
export const NUMBER: Type = { kind: "number" };
export const STRING: Type = { kind: "string" };

/** A slot of a shape, with its declared type. */
export interface Place {
  holder: Shape;
  index: number;
  type: Type;
  /** What the value there is an instance of: no union, generic or name. */
  actual: Type;
}

export const valueAt = ({ holder, index }: Place): Value => holder.items[index];

/** The element type, if this union stands for `Iterable<T>`, which a one-shot iterator is too. */
export function iteratedType(members: Type[]): Type | undefined {
  if (!members.some((member) => member.kind === "unsupported" && member.text.startsWith("Iterable<"))) return undefined;
  return members.find((member) => member.kind === "set")?.element;
}

const isSeries = (value: Value): value is Shape => isShape(value) && value.kind === "series";

const UNROLLED = new Shape("inner");

/** A record's keys are mostly in the declared order, so the search starts at the key's own position. */
function propertyAt(properties: Property[], keys: readonly string[], index: number): Property | undefined {
  const key = keys[index];
  for (let i = index; i < properties.length; i++) if (properties[i]!.name === key) return properties[i];
  for (let i = Math.min(index, properties.length) - 1; i >= 0; i--) {
    if (properties[i]!.name === key) return properties[i];
  }
  return undefined;
}

export class Types {
  readonly definitions: Type[];
  /** What an `inner` stands for. */
  #leaf: Value;
  /** The knots met in one check, with the types that they are taken to have unless the check fails. */
  #assumed: [Shape, Type][] = [];

  constructor(definitions: Type[]) {
    this.definitions = definitions;
  }

  /** Looks through names and type parameters. */
  resolve(type: Type): Type {
    for (let steps = 0; steps < 50; steps++) {
      const { kind } = type;
      if (kind === "named") type = this.definitions[type.definition]!;
      else if (kind === "generic") type = type.constraint;
      else return type;
    }
    return ANY;
  }

  /** The types of what a value of this type directly holds, or directly is. */
  partsOf(type: Type): Type[] {
    switch (type.kind) {
      case "named":
      case "generic":
        return [this.resolve(type)];
      case "union":
        return type.members;
      case "array":
      case "set":
        return [type.element];
      case "map":
        return [type.key, type.value];
      case "tuple":
        return [...type.elements, ...type.rest ? [type.rest] : []];
      case "object":
        return [...type.properties.map((property) => property.type), ...type.index ? [type.index.value] : []];
      case "function":
        return [type.call.result];
      default:
        return [];
    }
  }

  fits(value: Value, type: Type): boolean {
    return this.#memberOf(value, type) !== undefined;
  }

  #memberOf(value: Value, type: Type): Type | undefined {
    if (this.#assumed.length > 0) this.#assumed = [];
    return this.#match(value, type);
  }

  /** The member of `declared` that the value belongs to. */
  #match(value: Value, declared: Type): Type | undefined {
    if (
      declared.kind === "number" ? typeof value === "number" : declared.kind === "string" && typeof value === "string"
    ) {
      return declared;
    }
    const type = this.resolve(declared);
    if (type.kind === "any") return type;
    if (isShape(value)) {
      if (value.kind === "counter") return this.#match(COUNTERS[value.tag]!(1000), type);
      if (value.kind === "text") return this.#match(textOf(value), type);
      if (value.kind === "inner") {
        // A cycle is unrolled once.
        const leaf = this.#leaf;
        if (leaf === UNROLLED) return type;
        this.#leaf = UNROLLED;
        const found = this.#match(leaf, type);
        this.#leaf = leaf;
        return found;
      }
      if (value.kind === "cycle") {
        const body = this.#leaf = value.items[0];
        return isShape(body) && (body.kind === "array" || body.kind === "object") ? this.#match(body, type) : undefined;
      }
      if (value.kind === "chain") {
        this.#leaf = value.items[1];
        return this.#match(value.items[0], type) && this.#match(value.items[1], type);
      }
    }
    if (type.kind === "union") {
      const element = isShape(value) && value.kind === "iterator" && iteratedType(type.members);
      if (element) return this.#match(array(value.items), { kind: "array", element });
      for (let i = 0; i < type.members.length; i++) {
        const found = this.#match(value, type.members[i]!);
        if (found) return found;
      }
      return undefined;
    }
    if (!isShape(value)) return this.#isPrimitiveOf(value, type) ? type : undefined;
    if (value.knot) return this.#matchKnot(value, type);
    return this.#holds(value, type) ? type : undefined;
  }

  #matchKnot(value: Shape, type: Type): Type | undefined {
    if (this.#assumed.some(([knot, its]) => knot === value && its === type)) return type;
    const known = this.#assumed.push([value, type]) - 1;
    if (this.#holds(value, type)) return type;
    this.#assumed.length = known;
    return undefined;
  }

  #isPrimitiveOf(value: Value, type: Type): boolean {
    if (type.kind === "literal") return Object.is(value, decodePrimitive(type.value));
    if (type.kind === "template") return typeof value === "string" && this.#spells(value, type, 0);
    return (value === null ? "null" : typeof value) === (type.kind === "bigInt" ? "bigint" : type.kind);
  }

  /** Whether `text` is what the template gives from its `part`th text on. */
  #spells(text: string, type: Type & { kind: "template" }, part: number): boolean {
    const [start, hole] = [type.texts[part]!, type.holes[part]];
    if (hole === undefined || !text.startsWith(start)) return text === start;
    const last = part === type.holes.length - 1;
    for (
      let end = last ? Math.max(start.length, text.length - type.texts[part + 1]!.length) : start.length;
      end <= text.length;
      end++
    ) {
      if (this.fitsAsText(text.slice(start.length, end), hole) && this.#spells(text.slice(end), type, part + 1)) {
        return true;
      }
    }
    return false;
  }

  /** For keys and the holes of templates, where a number stands as its text. */
  fitsAsText(text: string, type: Type): boolean {
    if (this.#match(text, type)) return true;
    if (String(Number(text)) === text && this.#match(Number(text), type)) return true;
    return /^-?\d+$/.test(text) && this.#match(BigInt(text), type) !== undefined;
  }

  #holds(shape: Shape, type: Type): boolean {
    // Only a user's sample holds instances, and what their prototypes provide is not in the shape.
    if (shape.kind === "instance" || shape.kind === "error") {
      return type.kind === "object" || type.kind === "unsupported";
    }
    switch (type.kind) {
      case "array":
      case "set":
      case "map":
      case "function":
        if (shape.kind !== type.kind) return false;
        break;
      case "tuple": {
        const { length } = shape.items;
        if (shape.kind !== "array" || length < type.required || (!type.rest && length > type.elements.length)) {
          return false;
        }
        for (let i = 0; i < length && i < type.elements.length; i++) if (isSeries(shape.items[i])) return false;
        break;
      }
      case "typedArray":
        if (shape.kind !== "typed" || shape.tag !== `${type.element}Array`) return false;
        break;
      case "object": {
        if (shape.kind === "dictionary") {
          const { index, properties } = type;
          return index !== null && properties.every(({ optional }) => optional) &&
            this.#holds(new Shape("map", shape.items), { kind: "map", ...index });
        }
        if (!isRecord(shape)) return false;
        const { keys } = shape;
        const { properties, index } = type;
        for (let i = 0; i < properties.length; i++) {
          const { name, optional } = properties[i]!;
          if (!optional && keys[i] !== name && !keys.includes(name)) return false;
        }
        for (let i = 0; index && i < keys.length; i++) {
          if (!propertyAt(properties, keys, i) && !this.fitsAsText(keys[i]!, index.key)) return false;
        }
        break;
      }
      case "unsupported":
        // The fields that a stand-in lacks are as unknown as its methods.
        if (shape.kind !== "object" || shape.tag !== type.text) return false;
        for (let i = 0; i < shape.keys.length; i++) if (!propertyAt(type.fields ?? [], shape.keys, i)) return false;
        break;
      case "date":
        return shape.kind === "date" && typeof shape.items[0] === "number";
      case "regExp":
      case "symbol":
        return shape.kind === type.kind.toLowerCase();
      default:
        return false;
    }
    const { items } = shape;
    for (let index = 0; index < items.length; index++) {
      const item = items[index];
      const itemType = this.itemType(shape, type, index);
      if (itemType === undefined) continue;
      if (!isSeries(item)) {
        if (!this.#match(item, itemType)) return false;
        continue;
      }
      for (let offset = 0; offset < item.items.length; offset++) {
        if (!this.#match(item.items[offset], this.itemType(shape, type, index + offset)!)) return false;
      }
    }
    return true;
  }

  /** Nothing for an item that is not data of the caller's, such as the flags of a regular expression. */
  itemType(shape: Shape, type: Type, index: number): Type | undefined {
    if (shape.kind === "function") {
      return index >= shape.count ? undefined : type.kind === "function" ? type.call.result : ANY;
    }
    if (shape.kind === "typed" || shape.kind === "date") return NUMBER;
    if (shape.kind === "regexp" || shape.kind === "error") return undefined;
    switch (type.kind) {
      case "array":
      case "set":
        return type.element;
      case "tuple":
        return type.elements[index] ?? type.rest ?? undefined;
      case "map":
        return index % 2 === 0 ? type.key : type.value;
      case "object":
        return propertyAt(type.properties, shape.keys, index)?.type ?? type.index?.value ?? ANY;
      case "unsupported":
        return propertyAt(type.fields ?? [], shape.keys, index)?.type;
      default:
        return ANY;
    }
  }

  /** Every place below a small value of this type, parents first. */
  places(root: Shape, rootType: Type): Place[] {
    return this.placesBelow([[root, rootType, 0]]);
  }

  /** As `places`, for several values. Each comes with the number of levels to leave out. */
  placesBelow(roots: [Shape, Type, number][]): Place[] {
    const places: Place[] = [];
    const visit = newVisit();
    for (const root of roots) this.#gather(root[0], this.resolve(root[1]), root[2], visit, places);
    return places;
  }

  #gather(holder: Shape, holderType: Type, skipped: number, visit: number, places: Place[]): void {
    holder.visit = visit;
    const { items } = holder;
    for (let index = 0; index < items.length; index++) {
      const type = this.itemType(holder, holderType, index);
      if (type === undefined) continue;
      const item = items[index];
      const resolved = this.resolve(type);
      const actual = resolved.kind === "union" ? this.#memberOf(item, resolved) : resolved;
      if (actual === undefined) continue;
      if (skipped <= 0) places.push({ holder, index, type, actual });
      if (isShape(item) && item.visit !== visit) this.#gather(item, actual, skipped - 1, visit, places);
    }
  }
}
