// The inputs that a comparison is about, apart from the precondition, which has to be run.

import { argumentsOf, type Signature, type Type } from "../../../sandbox/js/wire.ts";
import type { Named } from "../values/assumptions.ts";
import { followUpsOf, followUpTypes, type Input, inputType } from "../values/input.ts";
import { isShape, type Shape } from "../values/shape.ts";
import { NUMBER, type Place, Types, valueAt } from "../values/types.ts";
import type { Mined } from "./mined.ts";

function requiredParts(type: Type): Type[] {
  if (type.kind === "tuple") return type.elements.slice(0, type.required);
  if (type.kind === "object") return type.properties.filter(({ optional }) => !optional).map(({ type }) => type);
  return type.kind === "function" && type.call.result.kind !== "never" ? [type.call.result] : [];
}

export class Domain {
  readonly types: Types;
  readonly inputType: Type & { kind: "tuple" };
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
  /** The definitions of which every value holds another, so that the only values are cyclic. */
  readonly knots = new Set<number>();
  /** What a value of any type is most likely to be, if the original walks in circles. */
  readonly ring: Type | undefined;
  readonly #heights = new Map<Type, number>();
  readonly #choices = new WeakMap<Type[], Type[]>();
  #definitionHeights: number[] = [];
  #hasStandIns = false;

  constructor(signature: Signature, mined: Mined, named: readonly Named[]) {
    this.signature = signature;
    this.mined = mined;
    this.named = named;
    this.types = new Types([...signature.definitions]);
    if (mined.links.length > 0) {
      const ring: Type = this.ring = { kind: "named", definition: signature.definitions.length };
      const properties = [...new Set([...mined.links, ...mined.names.slice(0, 16)])]
        .map((name) => ({ name, type: mined.links.includes(name) ? ring : NUMBER, optional: false }));
      this.types.definitions.push({ kind: "object", properties, index: null });
    }
    this.inputType = inputType(signature);
    this.followUps = followUpTypes(signature);

    this.types.definitions.forEach((type, i) => {
      if (type.kind === "object" && this.#needs(type, type, new Set())) this.knots.add(i);
    });
    for (let before = Infinity; this.knots.size < before;) {
      before = this.knots.size;
      this.#measureDefinitions();
      for (const i of this.knots) if (this.height(this.types.definitions[i]!) === Infinity) this.knots.delete(i);
    }
    const overloads = signature.overloads.map(argumentsOf);
    this.overloads = overloads.filter((type) => this.height(type) < Infinity);
    for (const overload of overloads) this.#noteUnbuilt(overload, true, new Set());
  }

  /** Whether every value of `holder` holds one of `held`. */
  #needs(holder: Type, held: Type, seen: Set<Type>): boolean {
    const leads = (part: Type): boolean => {
      const type = this.types.resolve(part);
      if (type.kind === "union") return type.members.every(leads);
      return type === held || (!seen.has(type) && this.#needs(type, held, seen.add(type)));
    };
    return requiredParts(holder).some(leads);
  }

  #measureDefinitions(): void {
    const { definitions } = this.types;
    this.#definitionHeights = definitions.map((_, i) => this.knots.has(i) ? 1 : Infinity);
    for (let changed = true; changed;) {
      changed = false;
      this.#heights.clear();
      definitions.forEach((type, i) => {
        changed ||= this.height(type) < this.#definitionHeights[i]!;
        this.#definitionHeights[i] = Math.min(this.height(type), this.#definitionHeights[i]!);
      });
    }
  }

  /** Whether a callback can read all of whatever it is given. */
  get isTransparent(): boolean {
    return this.knots.size === 0 && !this.#hasStandIns;
  }

  /** The members of a union of which values are made. A stand-in is the last resort. */
  choices(members: Type[]): Type[] {
    let chosen = this.#choices.get(members);
    if (chosen === undefined) {
      const real = members.filter((member) => this.types.resolve(member).kind !== "unsupported");
      this.#choices.set(members, chosen = real.some((member) => this.#isSubstantial(member)) ? real : members);
    }
    return chosen;
  }

  #isSubstantial(type: Type): boolean {
    return !["undefined", "null", "unsupported"].includes(this.types.resolve(type).kind) &&
      this.height(type) < Infinity;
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
    switch (type.kind) {
      case "never":
        return Infinity;
      case "unsupported":
        return type.fields ? 1 : Infinity;
      case "named":
        return this.#definitionHeights[type.definition]!;
      case "generic":
        return this.height(type.constraint);
      case "union":
        return Math.min(...type.members.map((member) => this.height(member)));
      case "tuple":
      case "object":
      case "function":
        return 1 + Math.max(0, ...requiredParts(type).map((part) => this.height(part)));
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
      this.#hasStandIns ||= type.fields !== undefined;
      if (alone) this.starved.add(type.text);
    }
    if (seen.has(type)) return;
    seen.add(type);
    const replaceable = type.kind === "union" && type.members.some((member) => this.#isSubstantial(member));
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
    // Argument lists lie one level below the calls, and two below the follow-ups.
    const { elements } = this.inputType;
    return this.types.placesBelow([[input.items[0] as Shape, elements[0]!, 1], [followUpsOf(input), elements[1]!, 2]]);
  }

  /** Those that hold a primitive of one sort. */
  leaves(input: Input, sort: "number" | "string"): Place[] {
    return this.places(input).filter((place) => {
      const value = valueAt(place);
      return !isShape(value) && typeof value === sort && place.actual.kind !== "literal";
    });
  }
}
