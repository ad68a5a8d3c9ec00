// One test: some calls in a row, and arguments for any function that they return.

import { argumentsOf, type Property, type Signature, type Type } from "../../../sandbox/js/wire.ts";
import { array, record, type Shape } from "./shape.ts";

/**
 * The pair `[calls, followUps]`. `calls` is an array of argument arrays. `followUps` has such an array for each
 * place where a result may hold a function: `result`, `result.next`, `result()`.
 */
export type Input = Shape;

export const inputOf = (calls: Shape[], followUps: Shape = record([], [])): Input => array([array(calls), followUps]);

export const callsOf = (input: Input): Shape[] => (input.items[0] as Shape).items as Shape[];

export const followUpsOf = (input: Input): Shape => input.items[1] as Shape;

const MAX_PATHS = 24;

/** The place that stands for all others, where a result holds a function that its type does not describe. */
export const ELSEWHERE = "*";

export const ANY_ARGUMENTS: Type = { kind: "tuple", elements: [], required: 0, rest: { kind: "any" } };

/** The argument types of the functions that results may hold, by place. */
export function followUpTypes({ overloads, definitions }: Signature): Map<string, Type[]> {
  const found = new Map<string, Type[]>();
  const visit = (type: Type, path: string, depth: number): void => {
    if (depth > 5 || found.size >= MAX_PATHS) return;
    const below = (part: Type | null | undefined, step: string) => part && visit(part, path + step, depth + 1);
    switch (type.kind) {
      case "function":
        found.set(path, [...found.get(path) ?? [], argumentsOf(type.call)]);
        return void below(type.call.result, "()");
      case "union":
        return type.members.forEach((member) => visit(member, path, depth));
      case "generic":
        return void below(type.constraint, "");
      case "named":
        return void below(definitions[type.definition], "");
      case "array":
        return void below(type.element, "[]");
      case "tuple":
        return type.elements.forEach((element, i) => below(element, `[${i}]`));
      case "object":
        return type.properties.forEach(({ name, type }) => below(type, `.${name}`));
    }
  };
  for (const { result } of overloads) visit(result, "result", 0);
  return found;
}

/** The type of which every well-formed input is a value. */
export function inputType(signature: Signature): Type & { kind: "tuple" } {
  const lists = (members: Type[]): Type => ({
    kind: "array",
    element: members.length === 1 ? members[0]! : { kind: "union", members },
  });
  const properties = [...followUpTypes(signature).set(ELSEWHERE, [ANY_ARGUMENTS])]
    .map(([name, members]): Property => ({ name, type: lists(members), optional: true }));
  return {
    kind: "tuple",
    elements: [lists(signature.overloads.map(argumentsOf)), { kind: "object", properties, index: null }],
    required: 2,
    rest: null,
  };
}
