// Whether a rewrite still takes the original's arguments.
//
// The two functions live in different programs, where even identical classes and enums are different types, so the
// comparison is by structure. In doubt it says yes: the tests run on the original's types whatever it says.

import { argumentsOf, decodePrimitive, type Overload, type Signature, type Type } from "../wire.ts";

/** The first overload of `original` that no overload of `rewrite` takes. */
export function firstRefused(original: Signature, rewrite: Signature): Overload | undefined {
  const assumed = new Set<string>();

  function assignable(from: Type, to: Type): boolean {
    if (to.kind === "any" || from.kind === "any" || from.kind === "never" || from.kind === "unsupported") return true;
    if (to.kind === "generic") return assignable(from, to.constraint);
    if (from.kind === "generic") return assignable(from.constraint, to);
    if (from.kind === "named" || to.kind === "named") {
      const pair = JSON.stringify([from, to]);
      if (assumed.has(pair)) return true;
      assumed.add(pair);
      const holds = assignable(
        from.kind === "named" ? original.definitions[from.definition]! : from,
        to.kind === "named" ? rewrite.definitions[to.definition]! : to,
      );
      if (!holds) assumed.delete(pair);
      return holds;
    }
    if (from.kind === "union") return from.members.every((member) => assignable(member, to));
    switch (to.kind) {
      case "unsupported":
        return true;
      case "union":
        return to.members.some((member) => assignable(from, member));
      case "literal":
        return from.kind === "literal" && Object.is(decodePrimitive(from.value), decodePrimitive(to.value));
      case "template":
        return from.kind === "template" || from.kind === "literal";
      case "array":
        return assignable(from, { kind: "tuple", elements: [], required: 0, rest: to.element });
      case "tuple": {
        if (from.kind === "array") {
          return assignable({ kind: "tuple", elements: [], required: 0, rest: from.element }, to);
        }
        if (from.kind !== "tuple" || from.required < to.required) return false;
        const takes = (part: Type, target?: Type | null) => !!target && assignable(part, target);
        return from.elements.every((part, i) => takes(part, to.elements[i] ?? to.rest)) &&
          (from.rest === null || takes(from.rest, to.rest));
      }
      case "set":
        return from.kind === "set" && assignable(from.element, to.element);
      case "map":
        return from.kind === "map" && assignable(from.key, to.key) && assignable(from.value, to.value);
      case "typedArray":
        return from.kind === "typedArray" && from.element === to.element;
      case "object":
        if (from.kind !== "object") return from.kind !== "undefined" && from.kind !== "null";
        return to.properties.every(({ name, type, optional }) => {
          const given = from.properties.find((property) => property.name === name);
          return given ? assignable(given.type, type) : optional;
        }) && (!from.index || !to.index || assignable(from.index.value, to.index.value));
      default:
        if (from.kind === "literal") return typeof decodePrimitive(from.value) === to.kind.toLowerCase();
        return from.kind === to.kind || (from.kind === "template" && to.kind === "string");
    }
  }

  return original.overloads.find((given) =>
    !rewrite.overloads.some((taken) => assignable(argumentsOf(given), argumentsOf(taken)))
  );
}
