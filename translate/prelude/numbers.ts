// Numbers. `Math.pow`, trigonometry and formatting differ between engines or are long to define, and are opaque.
import { $, type Any } from "./intrinsics.ts";

// How each typed array stores a number.
export function toInt8(x: number): number {
  return (x << 24) >> 24;
}
export function toUint8(x: number): number {
  return x & 0xff;
}
export function toInt16(x: number): number {
  return (x << 16) >> 16;
}
export function toUint16(x: number): number {
  return x & 0xffff;
}
export function toInt32(x: number): number {
  return x | 0;
}
export function toUint32(x: number): number {
  return x >>> 0;
}
export function toFloat32(x: number): number {
  return Math.fround(x);
}
export function toFloat64(x: number): number {
  return x;
}
export function toUint8Clamped(x: number): number {
  if (!(x > 0)) return 0;
  const nearest = $.Round($.Min(x, 255));
  return nearest - x === 0.5 ? nearest & ~1 : nearest;
}

export const math = {
  "Math.abs"(x: Any): number {
    return $.Abs(+x);
  },
  "Math.floor"(x: Any): number {
    return $.Floor(+x);
  },
  "Math.ceil"(x: Any): number {
    return $.Ceil(+x);
  },
  "Math.trunc"(x: Any): number {
    return $.Trunc(+x);
  },
  "Math.round"(x: Any): number {
    return $.Round(+x);
  },
  "Math.clz32"(x: Any): number {
    return $.Clz32(+x);
  },
  "Math.imul"(x: Any, y: Any): number {
    return $.Imul(+x, +y);
  },
  "Math.sign"(value: Any): number {
    const x = +value;
    return x > 0 ? 1 : x < 0 ? -1 : x;
  },
  "Math.pow"(base: Any, exponent: Any): number {
    return (+base) ** +exponent;
  },
  "Math.min"(...values: Any[]): number {
    let least = Infinity;
    for (const value of values) least = $.Min(least, +value);
    return least;
  },
  "Math.max"(...values: Any[]): number {
    let most = -Infinity;
    for (const value of values) most = $.Max(most, +value);
    return most;
  },
};

export const numbers = {
  Number(...values: Any[]): number {
    if (values.length === 0) return 0;
    const value = values[0];
    return $.is(value, "Primitive") && typeof value !== "bigint" ? +value : $.shared("Number", value);
  },
  isNaN(x: Any): boolean {
    return $.IsNaN(+x);
  },
  isFinite(x: Any): boolean {
    return $.IsFinite(+x);
  },
  "Number.isNaN"(x: Any): boolean {
    return typeof x === "number" && $.IsNaN(x);
  },
  "Number.isFinite"(x: Any): boolean {
    return typeof x === "number" && $.IsFinite(x);
  },
  "Number.isInteger"(x: Any): boolean {
    return typeof x === "number" && $.IsInteger(x);
  },
  "Number.isSafeInteger"(x: Any): boolean {
    return typeof x === "number" && $.IsInteger(x) && $.Abs(x) <= Number.MAX_SAFE_INTEGER;
  },
  "Number#valueOf"(self: number): number {
    return self;
  },
  "Number#toString"(self: number, radix: Any): string {
    return radix === undefined ? `${self}` : $.shared("Number#toString", self, radix);
  },
};
