// Arrays and typed arrays. A method reads the length once, and skips holes where it asks `i in self`.
import { $, type Any, type Callback } from "./intrinsics.ts";
import { arrayLength, callable, clamped, integer, relative, spread, until, wrapped } from "./language.ts";

function forEach(self: Any[], visit: Callback): void {
  for (let i = 0, n = self.length; i < n; i++) if (i in self) visit(self[i], i);
}

function map(self: Any[], f: Callback): Any[] {
  callable(f);
  const mapped: Any[] = [];
  for (let i = 0, n = self.length; i < n; i++) {
    if (i in self) $.push(mapped, f(self[i], i, self));
    else $.pushHole(mapped);
  }
  return mapped;
}

function filter(self: Any[], keep: Callback): Any[] {
  callable(keep);
  const kept: Any[] = [];
  forEach(self, (item, i) => keep(item, i, self) && $.push(kept, item));
  return kept;
}

function slice(self: Any[], start: Any, end: Any): Any[] {
  const from = start === undefined ? 0 : relative(start, self.length);
  return $.slice(self, from, until(end, self.length));
}

function flatten(into: Any[], item: Any): void {
  if ($.is(item, "Array")) forEach(item, (inner) => $.push(into, inner));
  else $.push(into, item);
}

function sized(items: Any[]): Any[] {
  if (items.length === 1 && typeof items[0] === "number") return $.holes(arrayLength(items[0]));
  return [...items];
}

function from(source: Any, f: Callback | undefined): Any[] {
  if (f !== undefined) callable(f);
  const items: Any[] = [];
  if ($.is(source, "Record")) {
    const length = source.length;
    const count = typeof length === "number" && $.IsInteger(length) && !(length < 0) ? length : $.Max(integer(length), 0);
    const blank = $.repeat(undefined, arrayLength(count));
    for (let i = 0; i < blank.length; i++) $.push(items, f === undefined ? source[i] : f(source[i], i));
  } else if (f === undefined) {
    spread(items, iterable(source));
  } else if ($.is(source, "List")) {
    for (let i = 0; i < source.length; i++) $.push(items, f(source[i], i));
  } else {
    for (const item of iterable(source)) $.push(items, f(item, items.length));
  }
  return items;
}

/** A number, a boolean or the like has no length, and so gives no items. */
function iterable(source: Any): Any {
  if ($.is(source, "Primitive") && typeof source !== "string" && source != null) $.stuck("a primitive as a list");
  return source;
}

/** A typed array of the class of `like` with these items. */
function typed(like: Any, items: Any): Any {
  const result = $.zeros(like, items.length);
  const converted: Any[] = [];
  for (const item of items) $.push(converted, $.element(result, item));
  $.replace(result, converted);
  return result;
}

function construct(type: Any, source: Any): Any {
  if (!$.is(source, "Primitive")) return typed(type, $.is(source, "List") ? source : from(source, undefined));
  const length = typeof source === "number" && $.IsInteger(source) ? source : integer(source);
  if (length < 0 || length > 9007199254740991) $.fail("RangeError");
  return $.zeros(type, length);
}

function fill(self: Any[], value: Any, start: Any, end: Any): Any[] {
  const item = $.element(self, value);
  if (start === undefined && end === undefined) {
    $.replace(self, $.repeat(item, self.length));
    return self;
  }
  const first = clamped(start, self.length);
  const last = $.Max(first, end === undefined ? self.length : clamped(end, self.length));
  const items = $.slice(self, 0, first);
  $.extend(items, $.repeat(item, last - first));
  $.extend(items, $.slice(self, last, Infinity));
  $.replace(self, items);
  return self;
}

function insert(self: Any[], at: number, items: Any[]): void {
  const after = $.cut(self, at, Infinity);
  spread(self, items);
  $.extend(self, after);
}

function splice(self: Any[], args: Any[]): Any[] {
  const [start, count, ...items] = args;
  // After a spread these two have the type of the items too, which would make their conversion opaque.
  if (!$.is(args, "Pack") && (typeof start !== "number" || typeof count !== "number")) {
    $.stuck("`splice` with a spread, and without two numbers");
  }
  const first = start === 0 ? 0 : clamped(start, self.length);
  const size = args.length === 1 ? Infinity : $.Max(integer(count), 0);
  const removed = $.cut(self, first, first + size);
  if (items.length > 0) insert(self, first, items);
  return removed;
}

function join(self: Any[], between: string): string {
  let joined = "";
  for (let i = 0; i < self.length; i++) joined += `${i === 0 ? "" : between}${self[i] ?? ""}`;
  return joined;
}

/** Of the same class, and with `undefined` for each hole. */
function copyOf(self: Any[]): Any[] {
  return $.is(self, "Array") ? [...self] : typed(self, self);
}

/** The order that `sort` uses without a comparator. Only the sign counts. */
function naturalOrder(self: Any[], a: Any, b: Any): number {
  if ($.is(self, "Array")) return `${a}` < `${b}` ? -1 : `${b}` < `${a}` ? 1 : 0;
  if ($.IsNaN(a) || $.IsNaN(b)) return +$.IsNaN(a) - +$.IsNaN(b);
  return a < b ? -1 : b < a ? 1 : a === 0 && 1 / a !== 1 / b ? 1 / a : 0;
}

/** A comparator without effects cannot tell which pairs it is asked about, so the model asks it about all. */
function sort(self: Any[], compare: Callback | undefined): Any[] {
  if (compare !== undefined) callable(compare);
  for (const item of self) if (item === undefined) $.stuck("sorting `undefined`");
  const order = (a: Any, b: Any): number => (compare === undefined ? naturalOrder(self, a, b) : +compare(a, b));
  const table = $.quietly(() => map(self, (a) => map(self, (b) => order(a, b))));
  $.rearrange(self, table);
  return self;
}

export const lists = {
  "List#sort"(self: Any[], compare: Callback | undefined): Any[] {
    return sort(self, compare);
  },
  "List#toSorted"(self: Any[], compare: Callback | undefined): Any[] {
    return sort(copyOf(self), compare);
  },
  "List#forEach"(self: Any[], visit: Callback): void {
    callable(visit);
    forEach(self, (item, i) => visit(item, i, self));
  },
  "List#some"(self: Any[], test: Callback): boolean {
    callable(test);
    for (let i = 0, n = self.length; i < n; i++) if (i in self && test(self[i], i, self)) return true;
    return false;
  },
  "List#every"(self: Any[], test: Callback): boolean {
    callable(test);
    for (let i = 0, n = self.length; i < n; i++) if (i in self && !test(self[i], i, self)) return false;
    return true;
  },
  "List#find"(self: Any[], test: Callback): Any {
    callable(test);
    for (let i = 0, n = self.length; i < n; i++) {
      const item = self[i];
      if (test(item, i, self)) return item;
    }
  },
  "List#findLast"(self: Any[], test: Callback): Any {
    callable(test);
    for (let i = self.length - 1; i >= 0; i--) {
      const item = self[i];
      if (test(item, i, self)) return item;
    }
  },
  "List#findIndex"(self: Any[], test: Callback): number {
    callable(test);
    for (let i = 0, n = self.length; i < n; i++) if (test(self[i], i, self)) return i;
    return -1;
  },
  "List#findLastIndex"(self: Any[], test: Callback): number {
    callable(test);
    for (let i = self.length - 1; i >= 0; i--) if (test(self[i], i, self)) return i;
    return -1;
  },
  "List#includes"(self: Any[], wanted: Any, start: Any): boolean {
    for (let i = 0; i < self.length; i++) {
      if ((start === undefined || i >= clamped(start, self.length)) && $.same(self[i], wanted)) return true;
    }
    return false;
  },
  "List#indexOf"(self: Any[], wanted: Any, start: Any): number {
    for (let i = 0; i < self.length; i++) {
      if ((start === undefined || i >= clamped(start, self.length)) && i in self && self[i] === wanted) return i;
    }
    return -1;
  },
  "List#lastIndexOf"(self: Any[], wanted: Any, ...start: Any[]): number {
    for (let i = self.length - 1; i >= 0; i--) {
      if ((start.length === 0 || i <= wrapped(start[0], self.length)) && i in self && self[i] === wanted) return i;
    }
    return -1;
  },
  "List#reduce"(self: Any[], f: Callback, ...initial: Any[]): Any {
    callable(f);
    if (initial.length > 0) {
      let accumulator = initial[0];
      forEach(self, (item, i) => void (accumulator = f(accumulator, item, i, self)));
      return accumulator;
    }
    if (self.length === 0) $.fail("TypeError");
    if (!(0 in self)) $.stuck("`reduce` from a hole");
    let accumulator = self[0];
    for (let i = 1, n = self.length; i < n; i++) if (i in self) accumulator = f(accumulator, self[i], i, self);
    return accumulator;
  },
  "List#reduceRight"(self: Any[], f: Callback, ...initial: Any[]): Any {
    callable(f);
    if (initial.length === 0 && self.length === 0) $.fail("TypeError");
    const last = self.length - 1;
    if (initial.length === 0 && !(last in self)) $.stuck("`reduceRight` from a hole");
    let accumulator = initial.length > 0 ? initial[0] : self[last];
    for (let i = last; i >= 0; i--) {
      if ((initial.length > 0 || i !== last) && i in self) accumulator = f(accumulator, self[i], i, self);
    }
    return accumulator;
  },
  "List#join"(self: Any[], separator: Any): string {
    return join(self, separator === undefined ? "," : `${separator}`);
  },
  "List#toString"(self: Any[]): string {
    return join(self, ",");
  },
  "List#at"(self: Any[], index: Any): Any {
    return self[wrapped(index, self.length)];
  },
  "List#reverse"(self: Any[]): Any[] {
    $.reverse(self);
    return self;
  },
  "List#toReversed"(self: Any[]): Any[] {
    const copy = copyOf(self);
    $.reverse(copy);
    return copy;
  },
  "List#fill"(self: Any[], value: Any, start: Any, end: Any): Any[] {
    return fill(self, value, start, end);
  },
  "List#keys"(self: Any[]): Any {
    return $.iterator((visit) => {
      for (let i = 0; i < self.length; i++) visit(i);
    });
  },
  "List#values"(self: Any[]): Any {
    return $.iterator((visit) => {
      for (const item of self) visit(item);
    });
  },
  "List#entries"(self: Any[]): Any {
    return $.iterator((visit) => {
      for (let i = 0; i < self.length; i++) visit($.pack(i, self[i]));
    });
  },
};

export const arrays = {
  Array(...items: Any[]): Any[] {
    return sized(items);
  },
  "new Array"(...items: Any[]): Any[] {
    return sized(items);
  },
  "Array.of"(...items: Any[]): Any[] {
    return [...items];
  },
  "Array.from"(source: Any, f: Callback | undefined): Any[] {
    return from(source, f);
  },
  "Array.isArray"(value: Any): boolean {
    return $.is(value, "Array");
  },
  "Array#map"(self: Any[], f: Callback): Any[] {
    return map(self, f);
  },
  "Array#filter"(self: Any[], keep: Callback): Any[] {
    return filter(self, keep);
  },
  "Array#slice"(self: Any[], start: Any, end: Any): Any[] {
    return slice(self, start, end);
  },
  "Array#flatMap"(self: Any[], f: Callback): Any[] {
    callable(f);
    const flat: Any[] = [];
    forEach(self, (item, i) => flatten(flat, f(item, i, self)));
    return flat;
  },
  "Array#flat"(self: Any[], depth: Any): Any[] {
    if (depth !== undefined && depth !== 1) $.refuse("`flat` to another depth than 1");
    const flat: Any[] = [];
    forEach(self, (item) => flatten(flat, item));
    return flat;
  },
  "Array#concat"(self: Any[], ...more: Any[]): Any[] {
    const all = $.slice(self, 0, Infinity);
    for (const item of more) {
      if ($.is(item, "Array")) $.extend(all, item);
      else $.push(all, item);
    }
    return all;
  },
  "Array#with"(self: Any[], index: Any, value: Any): Any[] {
    const at = wrapped(index, self.length);
    const copy = [...self];
    if (!(at in copy)) $.fail("RangeError");
    copy[at] = value;
    return copy;
  },
  "Array#push"(self: Any[], ...items: Any[]): number {
    spread(self, items);
    return self.length;
  },
  "Array#pop"(self: Any[]): Any {
    return $.pop(self);
  },
  "Array#shift"(self: Any[]): Any {
    return $.shift(self);
  },
  "Array#unshift"(self: Any[], ...items: Any[]): number {
    insert(self, 0, items);
    return self.length;
  },
  "Array#splice"(self: Any[], ...args: Any[]): Any[] {
    return splice(self, args);
  },
  "Array#toSpliced"(self: Any[], ...args: Any[]): Any[] {
    const copy = [...self];
    splice(copy, args);
    return copy;
  },
};

export const typedArrays = {
  "TypedArray#map"(self: Any[], f: Callback): Any {
    callable(f);
    return typed(self, map(self, (item, i) => $.element(self, f(item, i, self))));
  },
  "TypedArray#filter"(self: Any[], keep: Callback): Any {
    return typed(self, filter(self, keep));
  },
  "TypedArray#slice"(self: Any[], start: Any, end: Any): Any {
    return typed(self, slice(self, start, end));
  },
  "TypedArray#set"(self: Any[], source: Any, offset: Any): void {
    if (!$.is(source, "List")) $.stuck("`set` from something other than an array");
    const first = integer(offset);
    if (first < 0 || first + source.length > self.length) $.fail("RangeError");
    const items = $.slice(source, 0, Infinity);
    for (let i = 0; i < items.length; i++) self[first + i] = items[i];
  },
  "new TypedArray"(type: Any, source: Any): Any {
    return construct(type, source);
  },
  "TypedArray.from"(type: Any, source: Any, f: Callback | undefined): Any {
    if (f !== undefined) callable(f);
    return typed(type, f === undefined ? from(source, f) : map(from(source, undefined), (item, i) => f(item, i)));
  },
  "TypedArray.of"(type: Any, ...items: Any[]): Any {
    return typed(type, [...items]);
  },
  "ArrayBuffer.isView"(value: Any): boolean {
    if ($.is(value, "Exotic")) $.stuck("asking whether an object of unknown class is a `DataView`");
    return $.is(value, "Typed");
  },
};
