// `Map` and `Set`.
import { $, type Any, type Callback } from "./intrinsics.ts";
import { callable } from "./language.ts";

function forEachEntry(self: Any, visit: Callback): void {
  callable(visit);
  $.walk(self, (key, value) => visit(value, key, self));
}

function view(self: Any, pick: Callback): Any {
  return $.iterator((visit) => $.walk(self, (key, value) => visit(pick(key, value))));
}

function remove(self: Any, key: Any): boolean {
  const had = $.has(self, key);
  $.delete(self, key);
  return had;
}

/** Visits the key and value of each `[key, value]`. */
export function eachPair(entries: Any, visit: Callback): void {
  for (const entry of entries) {
    if ($.is(entry, "Primitive")) $.fail("TypeError");
    visit(entry[0], entry[1]);
  }
}

export const maps = {
  "new Map"(entries: Any): Any {
    const map = $.make("Map");
    if (entries != null) eachPair(entries, (key, value) => $.set(map, key, value));
    return map;
  },
  "Map#get"(self: Any, key: Any): Any {
    return $.get(self, key);
  },
  "Map#has"(self: Any, key: Any): boolean {
    return $.has(self, key);
  },
  "Map#set"(self: Any, key: Any, value: Any): Any {
    $.set(self, key, value);
    return self;
  },
  "Map#delete"(self: Any, key: Any): boolean {
    return remove(self, key);
  },
  "Map#clear"(self: Any): void {
    $.clear(self);
  },
  "Map#forEach"(self: Any, visit: Callback): void {
    forEachEntry(self, visit);
  },
  "Map#keys"(self: Any): Any {
    return view(self, (key) => key);
  },
  "Map#values"(self: Any): Any {
    return view(self, (_, value) => value);
  },
  "Map#entries"(self: Any): Any {
    return view(self, (key, value) => $.pack(key, value));
  },
};

export const sets = {
  "new Set"(items: Any): Any {
    const set = $.make("Set");
    if (items != null) for (const item of items) $.add(set, item);
    return set;
  },
  "Set#has"(self: Any, item: Any): boolean {
    return $.has(self, item);
  },
  "Set#add"(self: Any, item: Any): Any {
    $.add(self, item);
    return self;
  },
  "Set#delete"(self: Any, item: Any): boolean {
    return remove(self, item);
  },
  "Set#clear"(self: Any): void {
    $.clear(self);
  },
  "Set#forEach"(self: Any, visit: Callback): void {
    forEachEntry(self, visit);
  },
  "Set#keys"(self: Any): Any {
    return view(self, (item) => item);
  },
  "Set#values"(self: Any): Any {
    return view(self, (item) => item);
  },
  "Set#entries"(self: Any): Any {
    return view(self, (item) => $.pack(item, item));
  },
};
