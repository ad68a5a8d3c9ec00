// Plain objects and errors.
import { eachPair } from "./collections.ts";
import { $, type Any, type Callback } from "./intrinsics.ts";

/** Visits the own enumerable properties. */
function eachOwn(source: Any, visit: Callback): void {
  if ($.is(source, "Record")) $.walk(source, visit);
  else if ($.is(source, "List") || typeof source === "string") {
    // A regex match has further properties.
    if ($.is(source, "Pinned")) $.refuse("listing the properties of a regex match or of a constant array");
    for (let i = 0; i < source.length; i++) if (typeof source === "string" || i in source) visit(`${i}`, source[i]);
  } else if (source == null) $.fail("TypeError");
  else if (!$.is(source, "Primitive") && !$.is(source, "Map") && !$.is(source, "Set")) {
    $.stuck("the keys of an object of unknown class");
  }
}

function listOwn(source: Any, pick: Callback): Any[] {
  const list: Any[] = [];
  eachOwn(source, (key, value) => $.push(list, pick(key, value)));
  return list;
}

/** Plain data has no symbol keys, and none that is not enumerable. */
function ownKeys(object: Any): string[] {
  if (!$.is(object, "Record")) $.stuck("the own keys of something other than a plain object");
  return $.keys(object);
}

export const objects = {
  "Object.keys"(source: Any): string[] {
    return $.is(source, "Record") ? $.keys(source) : listOwn(source, (key) => key);
  },
  "Object.values"(source: Any): Any[] {
    return listOwn(source, (_, value) => value);
  },
  "Object.entries"(source: Any): Any[] {
    return listOwn(source, (key, value) => [key, value]);
  },
  "Object.fromEntries"(entries: Any): Any {
    const object = {};
    eachPair(entries, (key, value) => $.define(object, key, value));
    return object;
  },
  "Object.assign"(target: Any, ...sources: Any[]): Any {
    if ($.is(target, "Primitive")) $.stuck("`Object.assign` to a primitive");
    for (const source of sources) {
      if ($.is(source, "Record")) for (const key of $.keys(source)) target[key] = source[key];
      else if (source != null) $.stuck("`Object.assign` from something other than a plain object");
    }
    return target;
  },
  "Object.create"(prototype: Any, properties: Any): Any {
    if (prototype !== null || properties !== undefined) $.refuse("`Object.create` with a prototype");
    return $.make("Bare");
  },
  "Object.getPrototypeOf"(value: Any): Any {
    if (value == null) $.fail("TypeError");
    if ($.is(value, "Bare") || value === Object.prototype) return null;
    if (!$.is(value, "Record")) $.stuck("the prototype of something other than a plain object");
    return ({} as Any)["__proto__"];
  },
  "Object.freeze"(value: Any): Any {
    return $.pin(value);
  },
  "Object.is"(a: Any, b: Any): boolean {
    return $.same(a, b) && (typeof a !== "number" || typeof b !== "number" || a !== 0 || 1 / a === 1 / b);
  },
  "Object.hasOwn"(object: Any, key: Any): boolean {
    return $.hasOwn(object, key);
  },
  "Object#hasOwnProperty"(self: Any, key: Any): boolean {
    return $.hasOwn(self, key);
  },
  "Object.prototype.hasOwnProperty.call"(object: Any, key: Any): boolean {
    return $.hasOwn(object, key);
  },
  // Each own property that the model knows of is enumerable.
  "Object#propertyIsEnumerable"(self: Any, key: Any): boolean {
    return $.hasOwn(self, key);
  },
  "Object.prototype.propertyIsEnumerable.call"(object: Any, key: Any): boolean {
    return $.hasOwn(object, key);
  },
  "Object.getOwnPropertyNames"(object: Any): string[] {
    return ownKeys(object);
  },
  "Object.getOwnPropertySymbols"(object: Any): symbol[] {
    ownKeys(object);
    return [];
  },
  "Reflect.has"(object: Any, key: Any): boolean {
    return key in object;
  },
  "Reflect.ownKeys"(object: Any): string[] {
    return ownKeys(object);
  },
  Object(value: Any): Any {
    if (value == null) return {};
    if ($.is(value, "Primitive")) $.stuck("an object that wraps a primitive");
    return value;
  },
  Boolean(value: Any): boolean {
    return !!value;
  },
};

export const errors = {
  "new Error"(name: string, message: Any, options: Any): Error {
    if (options !== undefined) $.refuse("the `cause` of an error");
    return $.error(name, message === undefined ? "" : message);
  },
};
