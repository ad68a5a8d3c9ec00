// Questions about declared types.

import { decodePrimitive, type Type } from "../../../sandbox/js/wire.ts";

export const isNullish = (type: Type): boolean => type.kind === "undefined" || type.kind === "null";

export const isBooleanLiteral = (type: Type): boolean =>
  type.kind === "literal" && typeof decodePrimitive(type.value) === "boolean";

/** The members of a union that are neither nullish nor impossible to build. Any other type is its own one member. */
export function substantial(type: Type): Type[] {
  if (type.kind === "union") return type.members.flatMap(substantial);
  return isNullish(type) || type.kind === "never" || type.kind === "unsupported" ? [] : [type];
}

/** Whether `type`, or a type inside it, passes `test`. It does not follow names or enter functions. */
export function mentions(type: Type, test: (type: Type) => boolean): boolean {
  return test(type) || parts(type).some((part) => mentions(part, test));
}

function parts(type: Type): Type[] {
  switch (type.kind) {
    case "union":
      return type.members;
    case "array":
    case "set":
      return [type.element];
    case "tuple":
      return type.rest === null ? type.elements : [...type.elements, type.rest];
    case "object":
      return [...type.properties.map((property) => property.type), ...(type.index === null ? [] : [type.index.value])];
    case "map":
      return [type.key, type.value];
    case "generic":
      return [type.constraint];
    default:
      return [];
  }
}

export const isSized = (type: Type): boolean =>
  ["array", "set", "map", "typedArray", "named"].includes(type.kind) || (type.kind === "object" && type.index !== null);
