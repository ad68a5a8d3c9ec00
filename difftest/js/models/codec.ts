// Between shapes and the wire form of `ir::Value`.

import {
  decodePrimitive,
  decodeString,
  type Element,
  encodePrimitive,
  encodeString,
  type Wire,
  type WireObject,
  type WireOrigin,
  type WireString,
} from "../../../sandbox/js/wire.ts";
import { isShape, Shape, type Value } from "../values/shape.ts";

/** JSON readers refuse deeper nesting, and each level of a value is four or five of JSON. */
const MAX_DEPTH = 16;
const MAX_VALUES = 200_000;

export class Unencodable extends Error {}

export class Decoder {
  /** The number on the wire of each input object. */
  readonly origins = new Map<Shape, number>();
  readonly #byOrigin = new Map<number, Shape>();

  shapeAt(origin: WireOrigin): Shape | undefined {
    return origin === "fresh" ? undefined : this.#byOrigin.get(origin.input);
  }

  decode(wire: Wire): Value {
    if (wire === "hole") return new Shape("hole");
    if (typeof wire !== "string" && "inherited" in wire) {
      return new Shape("inherited", [], decodeString(wire.inherited));
    }
    if (typeof wire === "string" || !("object" in wire)) return decodePrimitive(wire);
    const { origin } = wire.object;
    const shape = this.shapeAt(origin) ?? this.#object(wire.object);
    if (origin !== "fresh") {
      this.#byOrigin.set(origin.input, shape);
      this.origins.set(shape, origin.input);
    }
    return shape;
  }

  #object({ kind, contents }: WireObject): Shape {
    const fields = contents !== "hidden" && "fields" in contents ? contents.fields : [];
    const parts = contents === "hidden"
      ? []
      : "items" in contents
      ? contents.items
      : "entries" in contents
      ? contents.entries.flat()
      : fields.map(([, value]) => value);
    const items = parts.map((part) => this.decode(part));
    const keys = fields.map(([key]) => decodeString(key));
    if (typeof kind !== "string") return new Shape("typed", items, `${kind.typed}Array`);
    switch (kind) {
      case "object":
      case "bareObject":
        return new Shape(kind === "object" ? "object" : "bare", items).with({ keys });
      case "error":
        return new Shape("error", [items[keys.indexOf("message")] ?? ""], "Error");
      case "function":
        return new Shape("function", [], "() => {}");
      case "exotic":
        return new Shape("date", [0]);
      default:
        return new Shape(kind, items);
    }
  }
}

export class Encoder {
  readonly #recall: (shape: Shape) => [WireOrigin, Shape];
  #budget = MAX_VALUES;

  /** `recall` gives an object's origin, and the shape whose contents are to be written for it. */
  constructor(recall: (shape: Shape) => [WireOrigin, Shape]) {
    this.#recall = recall;
  }

  encode(value: Value, depth = 0): Wire {
    if (depth > MAX_DEPTH || --this.#budget < 0) throw new Unencodable("the value is too deep or too large");
    if (!isShape(value)) return encodePrimitive(value);
    if (value.kind === "hole") return "hole";
    if (value.kind === "inherited") return { inherited: value.tag };
    return this.encodeAs(...this.#recall(value), depth);
  }

  encodeAs(origin: WireOrigin, { kind, tag, items, keys }: Shape, depth = 0): Wire {
    const object = (kind: WireObject["kind"], contents: WireObject["contents"]): Wire => ({
      object: { kind, origin, contents },
    });
    const parts = () => items.map((item) => this.encode(item, depth + 1));
    const ordinary = keys.length === 0 && tag === "";
    if ((kind === "array" || kind === "set") && ordinary) return object(kind, { items: parts() });
    if (kind === "map" && ordinary) {
      const flat = parts();
      return object(kind, { entries: flat.flatMap((key, i): [Wire, Wire][] => (i % 2 ? [] : [[key, flat[i + 1]!]])) });
    }
    const element = kind === "typed"
      ? /^((?:Int|Uint)(?:8|8Clamped|16|32)|Float32|Float64)Array/.exec(tag)?.[1]
      : undefined;
    if (element) return object({ typed: element as Element }, { items: parts() });
    if (kind === "object" || kind === "bare") {
      const fields = parts().map((part, i): [WireString, Wire] => [encodeString(keys[i]!), part]);
      return object(kind === "bare" ? "bareObject" : kind, { fields });
    }
    if (kind === "error") return object(kind, { fields: [["name", { str: tag }], ["message", this.encode(items[0])]] });
    return object(kind === "symbol" || kind === "function" ? kind : "exotic", "hidden");
  }
}
