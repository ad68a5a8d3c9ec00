// Recursion with objects that outlive a call. A caller must see what its callee did to them.

export function viewAcrossCall(xs: number[]) {
  const g = [[1], [2]];
  function go(k: number): number {
    const row = g[0];
    const r = k > 0 ? go(k - 1) : 0;
    g.reverse();
    return r * 10 + row[0];
  }
  return go(xs.length);
}
export function outerViewAcrossRecursion(xs: number[]) {
  const g = [[1], [2]];
  const row = g[0];
  function go(k: number) {
    if (k > 0) { g.reverse(); go(k - 1); }
  }
  go(xs.length);
  return row[0];
}
export function callbackInRecursion(xs: number[], f: (x: number) => number): number {
  return xs.length ? f(xs[0]) + callbackInRecursion(xs.slice(1), f) + f(1) : 0;
}
export function postOrder(xs: number[]) {
  const out: { k: number }[] = [];
  function go(k: number) {
    const node = { k };
    if (k > 0) go(k - 1);
    out.push(node);
  }
  go(xs.length);
  return out;
}
export function walksOwnGraph(edges: [number, number][]) {
  const next = new Map<number, number[]>();
  for (const [a, b] of edges) { const l = next.get(a); if (l) l.push(b); else next.set(a, [b]); }
  const seen = new Set<number>();
  function go(n: number) {
    if (seen.has(n)) return;
    seen.add(n);
    for (const m of next.get(n) ?? []) go(m);
  }
  go(0);
  return [...seen];
}
export function backtracks(xs: number[]) {
  const out: number[][] = [], path: number[] = [];
  function go(i: number) {
    if (i >= xs.length || i > 2) { out.push([...path]); return; }
    go(i + 1);
    path.push(xs[i]);
    go(i + 1);
    path.pop();
  }
  go(0);
  return out;
}
export function mergeSort(xs: number[]) {
  function go(a: number[]): number[] {
    if (a.length < 2) return [...a];
    const l = go(a.slice(0, a.length >> 1)), r = go(a.slice(a.length >> 1));
    const out: number[] = [];
    while (l.length && r.length) out.push(l[0] <= r[0] ? l.shift()! : r.shift()!);
    return [...out, ...l, ...r];
  }
  return go(xs);
}
export function memoTable(xs: number[]) {
  const memo = xs.map(() => [-1, -1]);
  function go(i: number, j: number): number {
    if (i >= xs.length) return j;
    if (memo[i][j] >= 0) return memo[i][j];
    const v = go(i + 1, 0) + go(i + 1, 1);
    memo[i][j] = v;
    return v;
  }
  return go(0, 0);
}
export function memoTableInline(xs: number[]) {
  const memo = xs.map(() => [-1, -1]);
  function go(i: number, j: number): number {
    if (i >= xs.length) return j;
    if (memo[i][j] >= 0) return memo[i][j];
    return (memo[i][j] = go(i + 1, 0) + go(i + 1, 1));
  }
  return go(0, 0);
}

export function resultPushedThenWritten(xs: number[]) { // or refused
  const all: number[][] = [];
  function go(k: number): number[] {
    const own = [k];
    all.push(own);
    if (k > 0) go(k - 1).push(9);
    return own;
  }
  go(xs.length);
  return all.map((r) => r.length);
}
export function ownStoredThenCalleeWrites(xs: number[]) { // or refused
  let last: number[] = [];
  function go(k: number): number {
    last.push(1);
    const own = [k];
    last = own;
    const r = k > 0 ? go(k - 1) : 0;
    return r * 10 + own.length;
  }
  return go(xs.length);
}
export function ownStoredThenOwnWrites(xs: number[]) { // or refused
  let last: number[] = [];
  let n = 0;
  function go(k: number) {
    const own = [k];
    if (k === 1) last = own;
    if (k > 0) go(k - 1);
    own.push(1);
    n += last.length;
  }
  go(xs.length);
  return [n, last.length];
}
export function ownInContainerCalleeWrites(xs: number[]) { // or refused
  const st: number[][] = [];
  function go(k: number): number {
    const own = [k];
    st.push(own);
    if (k > 0) go(k - 1); else st[0].push(3);
    st.pop();
    return own.length;
  }
  return go(xs.length);
}
export function poppedByCallee(xs: number[]) { // or refused
  const st: number[][] = [];
  function go(k: number): number {
    st.pop()?.push(1);
    const own = [k];
    st.push(own);
    if (k > 0) go(k - 1);
    return own.length;
  }
  return go(xs.length);
}
export function passedAndReturned(xs: number[]) { // or refused
  function go(k: number, a: number[]): number[] {
    if (k === 0) return a;
    const own = [k];
    const back = go(k - 1, own);
    own.push(1);
    return [back.length];
  }
  return go(xs.length, []);
}
export function passedAndKept(xs: number[]) { // or refused
  let kept: number[] = [];
  let n = 0;
  function go(k: number, a: number[]) {
    kept = a;
    if (k === 0) return;
    const own = [k];
    go(k - 1, own);
    own.push(1);
    n += kept.length;
  }
  go(xs.length, []);
  return n;
}
export function ownLeavesTwice(xs: number[]) { // or refused
  let last: number[] = [];
  const out: number[][] = [];
  function go(k: number) {
    out.push(last);
    const own = [k];
    last = own;
    if (k > 0) go(k - 1);
    last = [];
    out.push(own);
  }
  go(xs.length);
  return out;
}
export function ownStoredAndReturned(xs: number[]) { // or refused
  let last: number[] = [];
  function go(k: number): number[] {
    const own = [k];
    if (k === 1) last = own;
    if (k > 0) go(k - 1);
    return own;
  }
  const r = go(xs.length);
  return [r, last];
}
export function paramWrittenThenRead(xs: number[]) { // or refused
  const a: number[] = [], b: number[] = [];
  function go(p: number[], k: number) {
    p.push(k);
    if (k > 0) go(b, k - 1);
  }
  go(a, xs.length);
  return [a.length, b.length];
}
export function slotSwappedByCallee(xs: number[]) { // or refused
  let cur = [1], other = [2];
  function go(k: number): number {
    const mine = cur;
    [cur, other] = [other, cur];
    const r = k > 0 ? go(k - 1) : 0;
    cur.push(0);
    return r * 10 + mine.length;
  }
  return go(xs.length);
}
export function slotWrittenByCallee(xs: number[]) { // or refused
  let cur = [1];
  function go(k: number): number {
    if (k === 2) cur = [5];
    const mine = cur;
    if (k > 0) go(k - 1); else { cur.push(0); cur = []; }
    return mine.length;
  }
  return go(xs.length);
}
export function writtenThenDropped(xs: number[]) { // or refused
  const box: { a?: number[] } = { a: undefined };
  function go(k: number): number {
    box.a?.push(1);
    const own = [k];
    box.a = own;
    const r = k > 0 ? go(k - 1) : 0;
    const n = own.length;
    box.a = undefined;
    return r * 10 + n;
  }
  return go(xs.length);
}

export function tailSum(xs: number[], at = 0, total = 0): number {
  if (!Number.isInteger(at) || at < 0 || at >= xs.length) return total;
  return xs[at] > 0 ? tailSum(xs, at + 1, total + xs[at]) : tailSum(xs, at + 1);
}
export function tailSwaps(xs: number[]) {
  const go = (k: number, a: number[], b: number[]): number[][] => (k === 0 ? [a, b] : go(k - 1, b, [...a, k]));
  return go(xs.length, [], [0]);
}
export function tailWrites(xs: number[]): boolean {
  return xs.length === 0 || (xs.pop()! > 0 && tailWrites(xs));
}
export function tailAndInner(xs: number[]): number {
  if (xs.length < 2) return xs.length;
  return tailAndInner(xs.slice(1 + (tailAndInner(xs.slice(2)) % 2)));
}
export function tailInHelper(xs: number[]): number {
  const twice = (ys: number[]) => 2 * tailInHelper(ys);
  return xs.length ? twice(xs.slice(1)) : 1;
}
export function tailInFinally(xs: number[], log: number[] = []): number { // or refused
  if (xs.length === 0) return 0;
  try { return tailInFinally(xs.slice(1), log); } finally { log.push(xs.length); }
}
export function tailKeepsFunction(xs: number[]) { // or refused
  const go = (k: number, then: () => number): number => (k === 0 ? then() : go(k - 1, () => k + then()));
  return go(xs.length, () => 0);
}
