// Arrays, records, dictionaries, maps and sets: new ones, arguments, and writes through other names.

type Row = { id: number; name: string; tags?: string[] };

export const destructuring = ([a, , b = 5, ...more]: number[], { id, name: label, ...others }: Row) => [a, b, more, id, label, others];
export const swaps = (xs: [number, number], a: number) => { let b = 1; [a, b] = [b, a]; [xs[0], xs[1]] = [xs[1], xs[0]]; return [a, b]; };
export const spreads = (row: Row, xs: number[], set: Set<number>, s: string) => [{ z: 0, ...row, id: 1, 7: 2 }, [0, ...xs, ...set, ...s]];
export const spreadGroups = (rows: Row[]) => rows.reduce<Record<string, Row[]>>((all, row) => ({ ...all, [row.id]: [...(all[row.id] ?? []), row] }), {});
export const writeAfterSpread = (x: number) => { const a = { n: 1, list: [x] }; return { ...a, m: ++a.n }; };
export const inheritedNames = (key: string | number) => [key in Object.prototype, "valueOf" in Object.prototype, Object.hasOwn(Object.prototype, key)];
export const safeForms = (s: string, form: "NFC" | "none", x: number) => [s.normalize(), s.toLocaleUpperCase(), x.toLocaleString(), x.toLocaleString(undefined), s.normalize(form)];
export const datesAsValues = (a: number, b: number) => { const d = new Date(a); return [d > new Date(b), +d, `${d}`, typeof d, !d]; };
export const anyLocale = (x: number, locale: string, digits: number) => x.toLocaleString(locale, { maximumFractionDigits: digits });
export const returnsArguments = (rows: Row[]) => [rows, rows[0], rows.filter((row) => row.id > 0), rows[0] === rows[1]];
export const keyOrder = (keys: string[]) => { const d: Record<string, number> = { b: 0, 2: 0 }; keys.forEach((key, i) => (d[key] = i)); delete d.b; return d; };
export const bare = (keys: string[]) => { const d = Object.create(null); for (const key of keys) d[key] = (d[key] ?? 0) + 1; return d; };
export const tally = (keys: string[]) => { const d: Record<string, number> = {}; for (const key of keys) d[key] = (d[key] || 0) + 1; return d; };

export function groups(rows: Row[]) {
  const byName = new Map<string, Row[]>();
  for (const row of rows) {
    const group = byName.get(row.name);
    if (group) group.push(row);
    else byName.set(row.name, [row]);
  }
  return byName;
}
export function createsThenWrites(rows: Row[]) {
  const byId = new Map<number, { count: number }>();
  for (const { id } of rows) {
    let entry = byId.get(id);
    if (!entry) byId.set(id, (entry = { count: 0 }));
    entry.count++;
  }
  return [...byId.values()];
}
export function groupsInRecord(rows: Row[]) { // stuck
  const byName: Record<string, number[]> = {};
  for (const row of rows) (byName[row.name] ??= []).push(row.id);
  return byName;
}
export function runs(xs: number[]) {
  const out: { value: number; repeats: number }[] = [];
  let newest: (typeof out)[number] | undefined;
  for (const value of xs) {
    if (newest?.value === value) newest.repeats++;
    else out.push((newest = { value, repeats: 1 }));
  }
  return out;
}
export function table(a: string, b: string) {
  const cost = Array.from({ length: a.length + 1 }, (_, i) => new Array<number>(b.length + 1).fill(i));
  for (let i = 1; i <= a.length; i++) {
    for (let j = 1; j <= b.length; j++) cost[i][j] = Math.min(cost[i - 1][j] + 1, cost[i - 1][j - 1] + +(a[i - 1] !== b[j - 1]));
  }
  return cost;
}
export function helperWrites(xs: number[]) {
  const state = { seen: [] as number[], sum: 0 };
  const note = (into: typeof state, x: number) => { into.seen.push(x); into.sum += x; };
  for (const x of xs) note(state, x);
  return state;
}
export function updatesWhileWalking(m: Map<string, number>) {
  const copy = new Map(m);
  for (const [key, value] of copy) copy.set(key, value + copy.size);
  return copy;
}
export const accumulates = (rows: Row[]) => rows.reduce<Record<string, Row>>((all, row) => ({ ...all, [row.name]: row }), {});
export const typedArrays = (xs: Float64Array, i: number) => { const out = new Uint8Array(xs.length); out[i] = xs[i]; return [out, out[i]]; };

export const writesProperty = (a: Row, b: Row) => { a.id += 1; return b.id; };
export const addsProperty = (rows: Row[]) => { for (const row of rows) row.tags = [row.name]; return rows.length; };
export const addsTwoProperties = (o: { a?: number; b?: number }) => { o.b = 1; o.a = 2; return Object.keys(o); };
export const writesElements = (xs: number[], ys: number[]) => { xs.push(1); xs[0] = 2; xs.reverse(); xs.length -= 1; return [...ys]; };
export const writesCollections = (m: Map<string, number>, s: Set<number>, k: string) => [m.delete(k), m.set("a", 1).size, s.add(1).size];
export const writesDictionary = (d: Record<string, number>, k: string) => { d[k] = 1; delete d.a; return { ...d }; };
export const writesThenThrows = (xs: number[]) => { xs.unshift(0); if (xs.length > 2) throw new Error("long"); return xs; };
