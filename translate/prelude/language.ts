// What the lowering itself calls, for loops, spreads and patterns, and the conversions that built-ins share.
import { $, type Any, type Callback } from "./intrinsics.ts";

/** `for…of` */
export function each(source: Any, visit: Callback): void {
  if ($.is(source, "Pack") || $.is(source, "Iterator")) $.drive(source, visit);
  else if ($.is(source, "List")) for (let i = 0; i < source.length; i++) visit(source[i]);
  else if (typeof source === "string") each($.shared("Array.from", source), visit);
  else if ($.is(source, "Set")) $.walk(source, (item) => visit(item));
  else if ($.is(source, "Map")) $.walk(source, (key, value) => visit($.pack(key, value)));
  else if ($.is(source, "Primitive") || $.is(source, "Record")) $.fail("TypeError");
  else $.stuck("iterating over an object of unknown class");
}

/** `for…in` */
export function eachKey(source: Any, visit: Callback): void {
  if ($.is(source, "Record")) {
    for (const key of $.keys(source)) {
      if ($.hasOwn(source, key)) visit(key);
      else if (key in source) $.stuck("`for…in` after deleting a key that is also inherited");
    }
  } else if (typeof source === "string" || !$.is(source, "Primitive")) {
    $.stuck("`for…in` over something other than a plain object");
  }
}

export function spread(array: Any[], source: Any): void {
  if ($.is(source, "Dense")) $.extend(array, source);
  else for (const item of source) $.push(array, item);
}

/** The arguments that `apply` passes. */
export function argumentList(list: Any): Any[] {
  if (!$.is(list, "List")) $.stuck("`apply` with something other than an array");
  return [...list];
}

/** What an array pattern reads by index. */
export function indexable(source: Any): Any {
  return $.is(source, "List") ? source : [...source];
}

/** The `...rest` of an array pattern. */
export function remainder(list: Any, from: number): Any[] {
  const rest = $.slice(list, from, Infinity);
  return $.is(rest, "Dense") ? rest : [...rest];
}

export function setLength(array: Any[], value: Any): void {
  const length = arrayLength(+value);
  if (length > array.length) $.stuck("making an array longer through `length`");
  $.cut(array, length, Infinity);
}

export function arrayLength(length: number): number {
  if (!$.IsInteger(length) || length < 0 || length > 4294967295) $.fail("RangeError");
  return length;
}

export function callable(callback: Any): void {
  if (typeof callback !== "function") $.fail("TypeError");
}

/** ToIntegerOrInfinity, which never gives -0. */
export function integer(value: Any): number {
  const number = +value;
  return $.IsNaN(number) ? 0 : $.Trunc(number) + 0;
}

/** A position that counts from the end when negative, as a count. */
export function relative(value: Any, length: number): number {
  const position = +value;
  return position <= -1 ? length + $.Trunc(position) : position;
}

/** As `relative`, but an integer from 0 to the length. */
export function clamped(value: Any, length: number): number {
  return $.Min($.Max(integer(relative(value, length)), 0), length);
}

/** Where a slice ends, as a count. */
export function until(end: Any, length: number): number {
  return end === undefined ? Infinity : relative(end, length);
}

/** The index that `at` reads. */
export function wrapped(value: Any, length: number): number {
  const index = integer(value);
  return index < 0 ? length + index : index;
}
