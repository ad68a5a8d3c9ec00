// One row for each built-in. Its note names what it runs.

type Key = number | string | undefined | { id: number };
type Source = Record<string, number> | number[] | string | number | null;

export const newMap = (entries?: [Key, number][] | Map<Key, number> | null) => new Map(entries); // new Map
export const mapReads = (m: Map<Key, number>, k: Key) => [m.get(k), m.has(k), m.size]; // Map#get, Map#has
export const mapWrites = (m: Map<Key, number>, a: Key, b: Key) => [m.delete(a), m.set(b, 1)]; // Map#set, Map#delete
export const clear = (m: Map<Key, number>, s: Set<Key>) => [m.clear(), s.clear()]; // Map#clear, Set#clear
export const forEach = (m: Map<Key, number>, s: Set<Key>, f: (a: unknown) => void) => [m.forEach(f), s.forEach(f)]; // Map#forEach, Set#forEach
export const mapViews = (m: Map<Key, number>) => [[...m.keys()], [...m.values()], [...m.entries()]]; // Map#keys, Map#values, Map#entries
export const newSet = (items?: Key[] | string | null) => new Set<Key>(items); // new Set
export const setWrites = (s: Set<Key>, a: Key, b: Key) => [s.has(a), s.delete(a), s.add(b), s.size]; // Set#has, Set#add, Set#delete
export const setViews = (s: Set<Key>) => [[...s.keys()], [...s.values()], [...s.entries()]]; // Set#keys, Set#values, Set#entries

export const own = (o: Source) => [Object.keys(o!), Object.values(o!), Object.entries(o!)]; // Object.keys, Object.values, Object.entries
export const fromEntries = (entries: [string | number, number][]) => Object.fromEntries(entries); // Object.fromEntries
export const assign = (a: Record<string, number>, b?: Record<string, number>) => [Object.assign({ z: 1 }, a, b), Object.assign(a, b)]; // Object.assign
export const create = (k: string) => { const o = Object.create(null); return [o[k], k in o, o]; }; // Object.create
export const freeze = (x: number) => Object.freeze({ x }).x; // Object.freeze
export const is = (a: Key, b: Key) => Object.is(a, b); // Object.is
export const hasOwn = (o: Record<string, number>, k: string) => [Object.hasOwn(o, k), Object.prototype.hasOwnProperty.call(o, k)]; // Object.hasOwn, Object.prototype.hasOwnProperty.call
export const hasOwnProperty = (o: Record<string, number>, k: string) => o.hasOwnProperty(k); // Object#hasOwnProperty, stuck
export const enumerable = (o: Record<string, number>, k: string) => [Object.prototype.propertyIsEnumerable.call(o, k), o.propertyIsEnumerable(k)]; // Object#propertyIsEnumerable, Object.prototype.propertyIsEnumerable.call, stuck
export const names = (o: Record<string, number>) => [Object.getOwnPropertyNames(o), Object.getOwnPropertySymbols(o), Reflect.ownKeys(o)]; // Object.getOwnPropertyNames, Object.getOwnPropertySymbols, Reflect.ownKeys
export const tag = (x: unknown) => Object.prototype.toString.call(x); // Object.prototype.toString.call
export const truth = (x: unknown) => Boolean(x); // Boolean
export const errors = (message?: string) => [new Error(message), TypeError(message), new RangeError(message).message]; // new Error
export const json = (x: Key | number[], indent?: number) => JSON.stringify(x, null, indent); // JSON.stringify
export const dates = (s: string, date?: Date) => [Date.parse(s), date?.getTime(), date?.toISOString()]; // Date.parse, Exotic#getTime, Exotic#toISOString
export const madeDate = (at: string | number) => { const d = new Date(at); return [d.getTime(), d instanceof Date, d.toISOString()]; }; // new Date, Date#getTime, Date#toISOString
export const localDate = (y: number, m: number) => { const d = new Date(y, m); return [d.getFullYear(), d.getMonth(), d.getDate(), d.getDay(), d.getHours()]; }; // Date#getFullYear, Date#getMonth, Date#getDate, Date#getDay, Date#getHours
export const utcDate = (at: number | null) => { const d = new Date(at!); return [d.getUTCFullYear(), d.getUTCMonth(), d.getUTCDate(), d.getUTCDay(), d.getUTCHours()]; }; // Date#getUTCFullYear, Date#getUTCMonth, Date#getUTCDate, Date#getUTCDay, Date#getUTCHours
export const wrap = (x?: number[] | null) => Object(x); // Object
export const prototype = (o: Record<string, number> | null, bare: boolean) => { const p = Object.getPrototypeOf(bare ? Object.create(null) : o); return [p === null, p === Object.prototype, p && Object.getPrototypeOf(p)]; }; // Object.getPrototypeOf
export const has = (o: Record<string, number> | null, k: string) => Reflect.has(o!, k); // Reflect.has
