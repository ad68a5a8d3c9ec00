// The inputs that a comparison is about, apart from the precondition, which has to be run.

import { argumentsOf, type Signature, type Type } from "../../../sandbox/js/wire.ts";
import type { Named } from "../values/assumptions.ts";
import { followUpTypes, type Input, inputType } from "../values/input.ts";
import { isShape } from "../values/shape.ts";
import { type Place, Types, valueAt } from "../values/types.ts";
import type { Mined } from "./mined.ts";

export class Domain {
  readonly types: Types;
  readonly inputType: Type;
  /** The argument lists of the overloads that can be called. */
  readonly overloads: Type[];
  readonly followUps: Map<string, Type[]>;
  /** The types in the parameters of which no value can be built. */
  readonly unbuilt = new Set<string>();
  /** Those of them that leave a place with nothing but `undefined`, `null` or an empty collection. */
  readonly starved = new Set<string>();
  readonly signature: Signature;
  readonly mined: Mined;
  readonly named: readonly Named[];
  readonly #heights = new Map<Type, number>();
  readonly #definitionHeights: number[];

  constructor(signature: Signature, mined: Mined, named: readonly Named[]) {
    this.signature = signature;
    this.mined = mined;
    this.named = named;
    this.types = new Types(signature.definitions);
    this.inputType = inputType(signature);
    this.followUps = followUpTypes(signature);

    this.#definitionHeights = signature.definitions.map(() => Infinity);
    for (let changed = true; changed;) {
      changed = false;
      this.#heights.clear();
      signature.definitions.forEach((type, i) => {
        changed ||= this.height(type) < this.#definitionHeights[i]!;
        this.#definitionHeights[i] = this.height(type);
      });
    }
    const overloads = signature.overloads.map(argumentsOf);
    this.overloads = overloads.filter((type) => this.height(type) < Infinity);
    for (const overload of overloads) this.#noteUnbuilt(overload, true, new Set());
  }

  assumes(name: Named): boolean {
    return this.named.includes(name);
  }

  /** How deep the shallowest value of the type is. Infinite if none can be built. */
  height(type: Type): number {
    let height = this.#heights.get(type);
    if (height === undefined) this.#heights.set(type, height = this.#measure(type));
    return height;
  }

  #measure(type: Type): number {
    const around = (parts: Type[]) => 1 + Math.max(0, ...parts.map((part) => this.height(part)));
    switch (type.kind) {
      case "never":
      case "unsupported":
        return Infinity;
      case "named":
        return this.#definitionHeights[type.definition]!;
      case "generic":
        return this.height(type.constraint);
      case "union":
        return Math.min(...type.members.map((member) => this.height(member)));
      case "tuple":
        return around(type.elements.slice(0, type.required));
      case "object":
        return around(type.properties.filter(({ optional }) => !optional).map(({ type }) => type));
      case "function":
        return type.call.result.kind === "never" ? 1 : around([type.call.result]);
      case "array":
      case "set":
      case "map":
        return 1;
      default:
        return 0;
    }
  }

  #noteUnbuilt(type: Type, alone: boolean, seen: Set<Type>): void {
    if (type.kind === "unsupported") {
      this.unbuilt.add(type.text);
      if (alone) this.starved.add(type.text);
    }
    if (seen.has(type)) return;
    seen.add(type);
    const substantial = (member: Type) =>
      member.kind !== "undefined" && member.kind !== "null" && this.height(member) < Infinity;
    const replaceable = type.kind === "union" && type.members.some(substantial);
    for (const part of this.types.partsOf(type)) this.#noteUnbuilt(part, alone && !replaceable, seen);
  }

  /** Whether some parameter is a collection that can only be built empty. */
  hasEmptyParameter(): boolean {
    return this.overloads.flatMap((list) => this.types.partsOf(list)).some((parameter) => {
      const type = this.types.resolve(parameter);
      const blocked = (part: Type) => part.kind !== "never" && this.height(part) === Infinity;
      return ["array", "set", "map"].includes(type.kind) && this.types.partsOf(type).some(blocked);
    });
  }

  /** The places of the arguments and of all that is in them. */
  places(input: Input): Place[] {
    const lists = new Set([input, ...input.items]);
    for (const list of (input.items[1] as Input).items) lists.add(list);
    return this.types.places(input, this.inputType).filter(({ holder }) => !lists.has(holder));
  }

  /** Those that hold a primitive of one sort. */
  leaves(input: Input, sort: "number" | "string"): Place[] {
    return this.places(input).filter((place) => {
      const value = valueAt(place);
      return !isShape(value) && typeof value === sort && place.actual.kind !== "literal";
    });
  }
}
