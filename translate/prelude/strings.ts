// Strings, as UTF-16 code units. Case mapping, trimming, padding and all that takes a regex are opaque.
import { $, type Any } from "./intrinsics.ts";
import { integer, relative, until, wrapped } from "./language.ts";

/** These methods refuse a regex, and convert anything else. */
function searchText(part: Any): string {
  if ($.is(part, "Exotic")) $.stuck("searching for a regex");
  return `${part}`;
}

/** The index that `charAt` reads. The test spares the common case the conversion. */
function position(index: Any): number {
  return typeof index === "number" && $.IsInteger(index) ? index : integer(index);
}

export const strings = {
  String(...values: Any[]): string {
    if (values.length === 0) return "";
    const value = values[0];
    return typeof value === "symbol" ? $.shared("String", value) : `${value}`;
  },
  "String.fromCharCode"(...units: Any[]): string {
    let text = "";
    for (const unit of units) text += $.FromUnit(+unit);
    return text;
  },
  "String#toString"(self: string): string {
    return self;
  },
  "String#valueOf"(self: string): string {
    return self;
  },
  "String#charCodeAt"(self: string, index: Any): number {
    return $.UnitAt(self, position(index));
  },
  "String#charAt"(self: string, index: Any): string {
    return self[position(index)] ?? "";
  },
  "String#at"(self: string, index: Any): string | undefined {
    return self[wrapped(index, self.length)];
  },
  "String#codePointAt"(self: string, index: Any): number | undefined {
    const at = position(index);
    const high = $.UnitAt(self, at);
    if ($.IsNaN(high)) return undefined;
    const low = $.UnitAt(self, at + 1);
    const isPair = high >= 0xd800 && high < 0xdc00 && low >= 0xdc00 && low < 0xe000;
    return isPair ? (high - 0xd800) * 0x400 + (low - 0xdc00) + 0x10000 : high;
  },
  "String#slice"(self: string, start: Any, end: Any): string {
    const from = start === undefined ? 0 : relative(start, self.length);
    return $.StrDrop($.StrTake(self, until(end, self.length)), from);
  },
  "String#substring"(self: string, start: Any, end: Any): string {
    const from = integer(start);
    if (end === undefined) return $.StrDrop(self, from);
    const to = integer(end);
    return $.StrDrop($.StrTake(self, $.Max(from, to)), $.Min(from, to));
  },
  "String#substr"(self: string, start: Any, length: Any): string {
    const rest = $.StrDrop(self, relative(start, self.length));
    return length === undefined ? rest : $.StrTake(rest, +length);
  },
  "String#concat"(self: string, ...more: Any[]): string {
    let text = self;
    for (const part of more) text += `${part}`;
    return text;
  },
  "String#indexOf"(self: string, part: Any, from: Any): number {
    return $.StrIndexOf(self, `${part}`, from === undefined ? 0 : +from);
  },
  "String#lastIndexOf"(self: string, part: Any, from: Any): number {
    const text = `${part}`;
    if (from === undefined) return $.StrLastIndexOf(self, text);
    const last = +from;
    return $.StrLastIndexOf($.IsNaN(last) ? self : $.StrTake(self, $.Max($.Trunc(last), 0) + text.length), text);
  },
  "String#includes"(self: string, part: Any, from: Any): boolean {
    return $.StrIndexOf(self, searchText(part), from === undefined ? 0 : +from) !== -1;
  },
  "String#startsWith"(self: string, part: Any, from: Any): boolean {
    const text = searchText(part);
    return $.StrTake(from === undefined ? self : $.StrDrop(self, +from), text.length) === text;
  },
  "String#endsWith"(self: string, part: Any, end: Any): boolean {
    const text = searchText(part);
    const head = end === undefined ? self : $.StrTake(self, +end);
    return $.StrDrop(head, head.length - text.length) === text;
  },
  "String#split"(self: string, separator: Any, limit: Any): string[] {
    if (typeof separator !== "string") return $.shared("String#split", self, separator, limit);
    const parts = $.StrSplit(self, separator);
    return limit === undefined ? parts : $.slice(parts, 0, limit >>> 0);
  },
};
