// Operators and conversions, on every kind of operand.

type Simple = number | string | boolean | null | undefined;

export const arithmetic = (a: number, b: number) => [a + b, a - b, a * b, a / b, a % b, -a, a ** b, 2 ** 10, a + 0, a * 1, 0 - a];
export const bits = (a: number, b: number) => [a & b, a | b, a ^ b, ~a, a << b, a >> b, a >>> b];
export const order = (a: number, b: number) => [a < b, a <= b, a > b, a >= b, a === b, a !== a, !(a < b)];
export const textOrder = (a: string, b?: string) => [a < b!, a <= b!, a > b!, a >= b!, a === b, a + b];
export const mixed = (a: Simple, b: Simple) => { const [x, y] = [a as number, b as number]; return [x + y, x - y, x < y, x >= y, a == b, a === b, a != null]; };
export const unary = (a: Simple) => [+a!, -a!, ~a!, !a, typeof a, void a, `<${a}>`];
export const counting = (a: Simple) => { let x = a as number, y = a as number; return [x++, x, --y, y]; };
export const logic = (a: Simple, b: Simple) => [a && b, a || b, a ?? b, a ? 1 : 2, !!a === !b];
export const logicalAssignment = (a: Simple, b: number) => { const o = { p: a, q: a, r: a }; o.p ||= b; o.q &&= b; o.r ??= b; return o; };
export const compound = (a: number, b: number) => { a += b; a *= 3; a -= 1; a %= 7; a <<= 2; a |= b; a /= b; return a; };
export const bigints = (a: bigint, b: bigint) => [a + b, a * b, -a, a < b, a === b, !a, a + 1n, `${a}`, a / b];
export const unknownKinds = (a: unknown) => [typeof a, Array.isArray(a), !a, a == null, a instanceof Map, a instanceof Object];
export const unknownEquality = (a: unknown, b: unknown) => [a === b, Object.is(a, b), [a].includes(b)];
export const anyArithmetic = (a: any, b: any) => [a + b, a < b]; // stuck
export const narrowing = (a: number | string | number[] | null) =>
  typeof a === "number" ? a + 1 : typeof a === "string" ? a + 1 : Array.isArray(a) ? a.length : a;
export const tagged = (s: { kind: "circle"; r: number } | { kind: "named"; r: string }) => (s.kind === "circle" ? s.r * 2 : s.r + 2);
export const keyTest = (s: { a: number } | { b: string }) => ("a" in s ? [s.a] : s.b);
export const chains = (o?: { a?: { b: number[] } | null }) => [o?.a?.b[0], o?.a?.b.length ?? -1, o?.["a"]?.b.at(-1)];
export const missedReads = (xs: number[], s: string, i: number) => [xs[i], xs[i] + 1, s[i], s[i] + "", xs[-1], xs[0.5]];
export const literals = (x: number) => ["\ud83d", "\u{1f600}".length, 0x10 + 1e-7, `a\n${x}\u0041`, -0, null, (x, 1)];
