// Loops, exits, errors, calls and recursion.
// oxlint-disable no-var, use-isnan -- users write these too

export function allLoops(xs: number[], d: Record<string, number>) {
  let [sum, i, keys] = [0, 0, ""];
  for (const x of xs) sum += x;
  for (let j = xs.length - 1; j >= 0; j--) sum = sum * 2 - xs[j];
  for (let j = 1; j < xs.length; j += 2) sum -= xs[j];
  while (i < xs.length && xs[i] > 0) i++;
  do i += 2; while (i < 3);
  for (const key in d) keys += key;
  return [sum, i, keys];
}
export function labels(rows: number[][]) {
  let count = 0;
  outer: for (const row of rows) {
    for (const x of row) {
      if (x < 0) continue outer;
      if (x > 1) break outer;
      count++;
    }
    inner: { if (row.length > 1) break inner; count += 10; }
  }
  return count;
}
export function switches(x: number | string | undefined) {
  let out = "";
  switch (x) {
    case 0: out += "zero";
    case "a": out += "a"; break;
    default: out += "other";
    case undefined: out += "none";
    case NaN: return out + "!";
  }
  return out;
}
export function throws(x: number) {
  if (x < 0) throw new RangeError(`${x} is negative`);
  if (x === 0) throw "zero";
  if (x === 1) throw { code: x };
  if (x !== x) throw Error();
  return x;
}
export function catches(xs: { n: number }[], i: number) {
  let stage = 0;
  try {
    stage = 1;
    if (xs[i].n < 0) throw new Error("negative");
    stage = 2;
  } catch (error) {
    return [stage, (error as Error).name, error instanceof Error];
  }
  return stage;
}
export function hoisting(x: number) {
  const before = [late, twice(x)];
  var late: number | undefined = x;
  function twice(y: number) { return y * 2; }
  for (var i = 0; i < 2; i++) late += i;
  return [before, late, i];
}
export function closures(xs: number[]) {
  let total = 0;
  const add = (x: number) => (total += x);
  const scale = (by: number) => (x: number) => x * by;
  xs.map(scale(2)).forEach(add);
  return [total, add(1), add.call(null, 2), add.apply(null, [3])];
}
export const defaults = (a: number, b = a + 1, { c = b * 2 }: { c?: number } = {}) => [a, b, c];
export const rest = (first?: number, ...others: number[]) => [first, others, Math.max(0, ...others, 1)];
export const countsArguments = (...all: [a?: number, b?: string]) => all.length;
export const generic = <T>(xs: T[], wanted: T) => [xs.indexOf(wanted), xs.includes(wanted), xs.filter((x) => x !== wanted)];

export function overloaded(x: number): number;
export function overloaded(x: string, times: number): string;
export function overloaded(x: number | string, times?: number) {
  return typeof x === "number" ? -x : x + times;
}

export const callsBack = (xs: number[], f: (x: number, i: number) => number) => xs.map(f).filter((y) => y > 0);
export const callsMethod = (o: { pick: (x: number) => boolean }, x: number) => o.pick(x) || o.pick(-x);
export const optionalCallback = (x: number, f?: (x: number[]) => string) => f?.([x]) ?? "none";
export const catchesCallback = (f: () => number) => { try { return f(); } catch (thrown) { return [thrown]; } };

export function gcd(a: number, b: number): number {
  return b > 0 && a < 1e6 && b < 1e6 ? gcd(b, Math.floor(a % b)) : a;
}
type Tree = { value: number; children: Tree[] };
export function sumTree(tree: Tree): number {
  return tree.children.reduce((sum, child) => sum + sumTree(child), tree.value);
}
export function flattenTree(tree: Tree) {
  const out: number[] = [];
  const visit = (node: Tree, depth: number) => { out.push(node.value + depth); for (const child of node.children) visit(child, depth + 1); out.push(depth); };
  visit(tree, 0);
  return out;
}
export function memoised(xs: number[]) {
  const known = new Map<number, number>();
  function ways(n: number): number {
    if (n < 2) return 1;
    if (!known.has(n)) known.set(n, ways(n - 1) + ways(n - 2));
    return known.get(n)!;
  }
  return [ways(xs.length), known.size];
}
const isEven = (s: string): boolean => s === "" || isOdd(s.slice(1));
const isOdd = (s: string): boolean => s !== "" && isEven(s.slice(1));
export const mutualRecursion = (s: string) => isEven(s);
export function reversed(xs: number[]): number[] {
  return xs.length === 0 ? [] : [...reversed(xs.slice(1)), xs[0]];
}

const WEIGHTS = [1, 2, 4].map((x) => x * 2);
const NAMES: Record<string, string> = { a: "first", b: "second" };
enum Level { Low, High = 5 }
export const constants = (i: number, key: "a" | "b" | "c") => [WEIGHTS[i], NAMES[key], [...WEIGHTS]];
export const enums = (level: Level) => [level === Level.High, Level[level]];

export function finalizers(xs: number[]) {
  const log: number[] = [];
  for (const x of xs) {
    try {
      if (x < 0) continue;
      if (x === 0) break;
      if (x === 1) return log;
      if (x === 2) throw x;
      log.push(x);
    } finally {
      log.push(-log.length);
    }
  }
  return log.length;
}
export function chosenFunction(xs: number[], by: number, f?: (x: number) => number) {
  const scaled = (factor: number) => (x: number) => x * factor;
  const pick = f ?? (by > 0 ? scaled(by) : by < 0 ? scaled(-1) : Math.abs);
  return [xs.map((x) => pick(x)), scaled.length];
}
