// Functions that a shortcut in the lowering would get wrong. Most may be refused instead.
// oxlint-disable const-comparisons, no-non-null-asserted-optional-chain, no-unsafe-optional-chaining -- these are the hazards

export const typedWritePastEnd = (x: number) => { const t = Int8Array.of(1, 2); t[5] = x; return [t[5], 5 in t]; };
export const addedToDictionary = (d: Record<string, number>) => { d.x = 1; return d.x; };
export const addedThroughAlias = (a: Record<string, number>, b: Record<string, number>) => { a.x = 1; return b.x; };

export function closurePerIteration(x: number) { // or refused
  let first = () => x;
  for (let i = 0; i < 3; i++) if (i === 0) first = () => i;
  return first();
}
export function closureInLoopHead(xs: number[]) { // or refused
  let sum = 0;
  for (let i = 0, start = () => i; i < xs.length; i++) sum += start();
  return sum;
}

export function elementOfArgumentOrDefault(given: number[][], useIt: boolean) { // or refused
  const rows = useIt ? given : [[1]];
  const first = rows[0];
  given.shift();
  return first?.length;
}
export function propertyOfArgumentOrDefault(given: { a: number[]; b: number[] }, useIt: boolean) { // or refused
  const box = useIt ? given : { a: [1] };
  const before = box.a;
  given.a = given.b;
  return before.length;
}

export function recursionWritesOuterArray(xs: number[]) { // or refused
  const [a, b]: number[][] = [[], []];
  function go(into: number[], k: number): number {
    const below = k > 0 ? go(a, k - 1) : 0;
    into.push(k);
    return below * 10 + into.length;
  }
  return go(b, xs.length);
}
export function recursionReturnsOuterArray(xs: number[]) { // or refused
  const a: number[] = [];
  const go = (k: number): number[] => (k > 0 ? go(k - 1) : a);
  go(xs.length).push(1);
  return a.length;
}
export function recursionWritesThroughResult(xs: number[]) { // or refused
  const a: number[] = [];
  let seen = 0;
  function go(k: number): number[] {
    if (k > 0) {
      const first = go(0);
      go(k - 1).push(1);
      seen += first.length;
    }
    return a;
  }
  go(xs.length);
  return seen;
}

const FILLED = [1];
const COUNT = FILLED.push(JSON.parse("2"));
export const refusedInitialiser = (x: number) => (x === x || x !== x ? FILLED.length : typeof COUNT === "function" && 0); // or refused
const GROWN = [1];
export const GROWN_BY = GROWN.push(JSON.parse("2"));
export const unusedInitialiser = (x: number) => GROWN.length + x; // or refused

export const keysOfMatch = (s: string) => Object.keys(s.match(/a?/) ?? []); // or refused
export const detachedFrom = (xs: number[]) => { const from = Uint8Array.from; return xs.length > 1 ? from(xs)[0] : 0; }; // or refused
export const engineMessage = (o?: { x: number }) => { try { return o!.x; } catch (error) { return `${error}`; } }; // or refused
export const conversionCallsBack = (x: { toString: () => string }) => `${x}`; // or refused
export const assertedInChain = (o?: { a: { b: number } }) => o?.a!.b;
export const chainInParentheses = (o?: { a: { b: number } }) => (o?.a)!.b;

export function aliasAfterDisplacement(x: number) { // or refused
  const rows = [[1], [2]];
  const first = rows[0];
  rows.reverse();
  first.push(x);
  return rows[1].length;
}
export function twoNamesForOneRow(i: number, j: number) {
  const rows = [[1], [2]];
  const [a, b] = [rows[i & 1], rows[j & 1]];
  a.push(3);
  return b.length;
}
export function sameRowTwice(x: number) { // or refused
  const row = [0];
  const rows = [row, row];
  rows[0].push(x);
  return rows[1].length;
}
export function sliceSharesRows(xs: number[]) { // or refused
  const rows = xs.map((x) => [x]);
  for (const row of rows.slice(1)) row.push(0);
  return rows.map((row) => row.length);
}
export function spreadSharesFields(x: number) { // or refused
  const a = { list: [x] };
  const b = { ...a };
  b.list.push(1);
  return a.list.length;
}
export function readBackFromArgument(box: { list: number[] }) { // or refused
  const list = [1];
  box.list = list;
  list.push(2);
  return box.list.length;
}
export function writtenInTry(xs: number[]) {
  const out = [0];
  try {
    for (const x of xs) { if (x < 0) throw out; out.push(x); }
  } catch {
    out.push(-1);
  }
  return out;
}
export function caughtIsTheSameObject(x: number) { // or refused
  const out = [x];
  try { throw out; } catch (caught) { (caught as number[]).push(1); }
  return out.length;
}
export function eitherOfTwo(flag: boolean) { // or refused
  const [a, b] = [[1], [2]];
  (flag ? a : b).push(3);
  return a.length * 10 + b.length;
}
export function loopGrowsItsArray(xs: number[]) {
  const queue = [...xs];
  for (const x of queue) if (x > 1 && queue.length < 9) queue.push(1);
  return queue;
}
export function loopShrinksItsArgument(xs: number[], ys: number[]) {
  let sum = 0;
  for (let i = 0; i < xs.length; i++) { sum += xs[i]; ys.pop(); }
  return sum;
}
export function loopWritesAhead(xs: number[]) {
  const ys = [...xs];
  for (let i = 0; i < ys.length; i++) if (i + 1 < ys.length) ys[i + 1] += ys[i];
  return ys;
}
export function loopSkips(xs: number[]) {
  const out: number[] = [];
  for (let i = 0; i < xs.length; i++) { if (xs[i] < 0) { i++; continue; } out.push(xs[i]); }
  return out;
}
export function counterAfterLoop(xs: number[]) {
  let i, j;
  for (i = 2; i < xs.length; i++) if (xs[i] < 0) break;
  for (j = xs.length - 1; j >= 0; j--) if (xs[j] > 1) break;
  return [i, j];
}
export function loopFromNegativeZero(xs: number[]) {
  const out: number[] = [];
  for (let i = -0; i < xs.length; i++) out.push(i);
  return out;
}
export function boundChanges(xs: number[], ys: number[]) {
  let [list, steps] = [xs, 0];
  for (let i = 0; i < list.length; i++) { list = ys; steps++; }
  return steps;
}
export const evaluationOrder = (x: number) => { const xs = [x, 1]; let i = 0; xs[i++] += xs[i++] + (x = 5) + x; return [xs, i]; };
export const operandBeforeWrite = (x: number) => { const xs = [x]; return [xs.length + xs.push(1), `${xs}${xs.pop()}`]; };
export const tagRewritten = (s: { kind: "a"; n: number } | { kind: "b"; n: string }) => {
  const wasA = s.kind === "a";
  s.kind = "b";
  return s.kind === "b" ? [wasA, s.n + (1 as never)] : 0;
};
export const inheritedKeys = (d: Record<string, number>, k: string) => [typeof d[k], k in d, Object.hasOwn(d, k), !d[k]];
export const protoKey = (k: string, x: number) => { const d: Record<string, number> = {}; d[k] = x; return [d, { [k]: x }]; };
export const zeroAsKey = (x: number) => [[...new Set([x, -0])], [...new Map([[x, 1], [-0, 2]])], { [x]: 1, [-0]: 2 }];
export const holes = (xs: number[]) => {
  const a = new Array<number>(xs.length + 1);
  a[0] = 1;
  return [a.map((x) => x + 1), [...a], a.indexOf(undefined!), a.includes(undefined!), a.concat(xs), a.join(), Object.keys(a)];
};
export function capturedBeforeDeclaration(early: boolean) { // or refused
  function make() {
    const read = () => late;
    if (early) return () => read();
    const late = 1;
    return read;
  }
  return make()();
}
export function closureOfEarlierIteration(x: number) { // or refused
  let [previous, sum] = [() => x, 0];
  for (let i = 0; i < 3; i++) { sum += previous(); if (x > 0) previous = () => i; }
  return sum;
}
export function finalizerAfterValue(x: number) { // or refused
  const rows = [[x]];
  const first = () => { try { return rows[0]; } finally { rows[0].push(1); rows[0] = []; } };
  return first().length;
}
export function deleteInForIn(d: Record<string, number>) { // or refused
  const o = { ...d, toString: 1, z: 1 } as Record<string, unknown>;
  const out: string[] = [];
  for (const k in o) { out.push(k); delete o["toString" as string]; delete o.z; o.y = 1; }
  return out;
}
export function frozenWrite(x: number) { // or refused
  const a = [1];
  const b = [a];
  Object.freeze(b[0]);
  try { a.push(x); } catch { return -1; }
  return a.length;
}
export function lentTwice(xs: number[]) { // or refused
  const rows = xs.map((x) => [x]);
  const out: number[][] = [];
  for (let i = 0; i < rows.length; i++) { out.push(rows[i]); if (i > 0) rows[i - 1].push(1); }
  return out;
}
export function lentFinally(xs: number[]) { // or refused
  const rows = xs.map((x) => [x]);
  const out: number[][] = [];
  try { for (const r of rows) { out.push(r); if (r[0] > 1) return out.length; } } finally { rows[0]?.push(1); }
  return out;
}
export function mapKeyNegZero(x: number) {
  const m = new Map<number, number[]>();
  const a = [1];
  m.set(x, a);
  m.set(-x, [2, 3]);
  return a.length;
}
export function typedAlias(a: Uint8Array, b: Uint8Array) {
  a[0] = 7;
  a.reverse();
  return [b[0], b.length];
}

export function countedWhile(xs: number[], stop: number) {
  let i = 0;
  let sum = 0;
  while (i < xs.length && xs[i] !== stop) sum += xs[i++];
  return [i, sum];
}

export function whileThatSkips(xs: number[]) {
  const kept: number[] = [];
  let i = xs.length - 1;
  while (i >= 0) {
    if (xs[i] < 0) i--;
    kept.push(xs[i]);
    i = i - 1;
  }
  return [i, kept];
}

export function constructorIsObject(o: Record<string, number>, key: string) {
  return [(o.constructor as unknown) === Object, (o[key] as unknown) === Object, (o[key] as unknown) === Object.prototype];
}

export function inheritedMethod(o: Record<string, number>, key: string) {
  return typeof Object === "function" && typeof Object.prototype === "object" && key in o;
}

export function regexSource(text: string) {
  return /a+b/i.source + new RegExp(text, "m").source + /a/gi.flags;
}

export function partsOfAList(xs: number[], text: string) {
  const seen: unknown[] = [];
  let k = 0;
  for (; k < xs.length - 2; k++) seen.push(xs[k], xs[k + 2]);
  seen.push(k);
  for (k = xs.length - 2 - 1; k >= 0; k--) seen.push(xs[k]);
  seen.push(k);
  xs.forEach((_, i) => {
    for (k = i + 2; k < xs.length; k++) seen.push(xs[k]);
    seen.push(k);
    for (k = 1; k < i; k++) seen.push(xs[k]);
    seen.push(k);
    for (k = i - 1; k >= 0; k--) seen.push(xs[k]);
    for (k = 0; k < i + 1; k++) seen.push(xs[k]);
    for (k = i; k < text.length - 1; k++) seen.push(text[k]);
    seen.push(k);
  });
  return seen;
}

export function partOfAListThatChanges(xs: number[]) {
  const own = [...xs], seen: unknown[] = [];
  for (let i = 0; i < xs.length; i++) {
    for (let j = 0; j < i; j++) { seen.push(xs[j], own[j]); xs[j] += 1; }
    own.pop();
  }
  for (let i = xs.length - 1; i >= 0; i--) {
    xs.pop();
    for (let j = 0; j < i + 1; j++) seen.push(xs[j]);
  }
  return seen;
}

export function movesPartOfAList(xs: number[]) { // or refused
  const rows = xs.map((x) => [x]), out: number[][] = [];
  for (let i = 0; i < rows.length; i++) for (let j = 0; j < i; j++) out.push(rows[j]);
  return out;
}
