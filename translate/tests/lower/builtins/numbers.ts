// One row for each built-in. Its note names what it runs.

type Simple = number | string | boolean | null | undefined;

export const rounding = (x: number) => [Math.floor(x), Math.ceil(x), Math.trunc(x), Math.round(x), Math.round(x + 0.5)]; // Math.floor, Math.ceil, Math.trunc, Math.round
export const signs = (x?: number) => [Math.abs(x!), Math.sign(x!)]; // Math.abs, Math.sign
export const words = (x: number, y: number) => [Math.clz32(x), Math.imul(x, y), Math.fround(x)]; // Math.clz32, Math.imul, Math.fround
export const extremes = (x: number, ys: number[]) => [Math.min(x, ...ys), Math.max(...ys), Math.min(), Math.max(x, -0)]; // Math.min, Math.max
export const powers = (x: number, y: number) => [Math.pow(x, y), Math.sqrt(x), Math.cbrt(x), Math.hypot(x, y), Math.exp(x), Math.expm1(x)]; // Math.pow, Math.sqrt, Math.cbrt, Math.hypot, Math.exp, Math.expm1
export const logarithms = (x: number) => [Math.log(x), Math.log2(x), Math.log10(x), Math.log1p(x)]; // Math.log, Math.log2, Math.log10, Math.log1p
export const angles = (x: number, y: number) => [Math.sin(x), Math.cos(x), Math.tan(x), Math.asin(x), Math.acos(x), Math.atan(x), Math.atan2(x, y)]; // Math.sin, Math.cos, Math.tan, Math.asin, Math.acos, Math.atan, Math.atan2
export const hyperbolic = (x: number) => [Math.sinh(x), Math.cosh(x), Math.tanh(x), Math.asinh(x), Math.acosh(x), Math.atanh(x)]; // Math.sinh, Math.cosh, Math.tanh, Math.asinh, Math.acosh, Math.atanh
export const mathConstants = () => [Math.PI, Math.E, Math.LN2, Math.LN10, Math.LOG2E, Math.LOG10E, Math.SQRT2, Math.SQRT1_2];
export const limits = () => [Number.MAX_SAFE_INTEGER, Number.MIN_SAFE_INTEGER, Number.MAX_VALUE, Number.MIN_VALUE, Number.EPSILON, Number.POSITIVE_INFINITY, Number.NEGATIVE_INFINITY, Number.NaN];

export const convert = (x: Simple | bigint | number[]) => [Number(x), Number()]; // Number
export const looseTests = (x: Simple) => [isNaN(x as number), isFinite(x as number)]; // isNaN, isFinite
export const tests = (x: Simple) => [Number.isNaN(x), Number.isFinite(x), Number.isInteger(x), Number.isSafeInteger(x)]; // Number.isNaN, Number.isFinite, Number.isInteger, Number.isSafeInteger
export const parse = (s: string, radix?: number) => [parseInt(s, radix), parseFloat(s), Number.parseInt(s), Number.parseFloat(s)]; // parseInt, parseFloat, Number.parseInt, Number.parseFloat
export const digits = (x: number, radix?: number) => [x.toString(), x.toString(16), x.toString(radix)]; // Number#toString
export const fixed = (x: number, digits?: number) => [x.toFixed(2), x.toFixed(digits), x.toExponential(digits), x.toPrecision(digits)]; // Number#toFixed, Number#toExponential, Number#toPrecision
export const local = (x: number) => [x.toLocaleString("en"), new Intl.NumberFormat("en", { style: "percent" }).format(x)]; // Number#toLocaleString, new Intl.NumberFormat, Intl.NumberFormat#format
export const big = (x: number, n: bigint) => [BigInt.asIntN(8, n), BigInt.asUintN(8, n), n.toString(2), BigInt(x)]; // BigInt, BigInt.asIntN, BigInt.asUintN, BigInt#toString
export const primitives = (x: number, s: string) => [x.valueOf(), s.valueOf()]; // Number#valueOf, String#valueOf
