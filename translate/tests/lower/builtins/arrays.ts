// One row for each built-in. Its note names what it runs.

type Item = number | string | undefined;
type Test = (x: number, i: number) => boolean;
const sparse = (xs: Item[]) => new Array<Item>(1).concat(xs, new Array<Item>(1));

export const sort = (xs: (number | string)[], t: Float64Array) => [xs.sort(), t.sort()]; // List#sort
export const sortBy = (xs: number[], t: Int8Array) => [xs.toSorted((a, b) => b - a), t.toSorted((a, b) => a % 3 - b % 3)]; // List#toSorted
export const forEach = (xs: number[], f: Test) => xs.forEach(f); // List#forEach
export const quantifiers = (xs: number[], f: Test) => [xs.some(f), xs.every(f)]; // List#some, List#every
export const find = (xs: number[], f: Test) => [xs.find(f), xs.findLast(f)]; // List#find, List#findLast
export const findIndex = (xs: number[], f: Test) => [xs.findIndex(f), xs.findLastIndex(f)]; // List#findIndex, List#findLastIndex
export const includes = (xs: Item[], x: Item, at?: number) => [xs.includes(x, at), xs.indexOf(x, at)]; // List#includes, List#indexOf
export const lastIndexOf = (xs: Item[], x: Item, at?: number) => [xs.lastIndexOf(x), xs.lastIndexOf(x, at)]; // List#lastIndexOf
export const reduce = (xs: number[], f: (a: number, x: number) => number) => [xs.reduce(f, 0), xs.reduce(f)]; // List#reduce
export const reduceRight = (xs: number[], f: (a: number, x: number) => number) => [xs.reduceRight(f, 0), xs.reduceRight((a, x) => a - x)]; // List#reduceRight
export const join = (xs: (Item | null | number[])[], between?: string) => xs.join(between); // List#join
export const text = (xs: (Item | null)[], t: Int8Array) => [xs.toString(), t.toString()]; // List#toString
export const at = (xs: Item[], t: Uint8Array, i: number) => [xs.at(i), t.at(i)]; // List#at
export const reverse = (xs: Item[], t: Uint8Array) => [xs.toReversed(), t.toReversed(), xs.reverse(), t.reverse()]; // List#reverse, List#toReversed
export const fill = (xs: number[], t: Uint8Array, x: number, from?: number, to?: number) => [xs.fill(x, from, to), t.fill(x, from, to)]; // List#fill
export const replaced = (xs: Item[], i: number, x: Item) => xs.with(i, x); // Array#with
export const iterators = (xs: Item[]) => [[...xs.keys()], [...xs.values()], [...xs.entries()]]; // List#keys, List#values, List#entries

export const construct = (x: Item) => [Array.of(x), Array(x, x), new Array(typeof x === "number" && x > 9 && x < 2 ** 32 ? 9 : x)]; // Array, new Array, Array.of
export const from = (xs: Item[] | Set<Item> | string) => [Array.from<Item>(xs), Array.from<Item, Item[]>(xs, (x, i) => [x, i])]; // Array.from
export const fromLength = (n: number) => Array.from({ length: n > 9 ? 9 : n }, (x, i) => [x, i]); // Array.from
export const isArray = (x: unknown) => [Array.isArray(x), ArrayBuffer.isView(x)]; // Array.isArray, ArrayBuffer.isView, stuck
export const map = (xs: number[], f: Test) => [xs.map(f), xs.filter(f)]; // Array#map, Array#filter
export const slice = (xs: Item[], from?: number, to?: number) => xs.slice(from, to); // Array#slice
export const flat = (xs: (number | number[])[]) => [xs.flat(), xs.flatMap((x, i) => (i % 2 ? x : [x, i]))]; // Array#flat, Array#flatMap
export const concat = (xs: Item[], more: Item | Item[]) => xs.concat(more, 1, [2]); // Array#concat
export const ends = (xs: Item[]) => [xs.pop(), xs.shift()]; // Array#pop, Array#shift
export const grow = (xs: Item[], more: Item[]) => [xs.push(1, ...more), xs.unshift(...more, 2)]; // Array#push, Array#unshift
export const splice = (xs: Item[], at: number, count: number) => [xs.splice(at, count, "a"), xs.splice(count)]; // Array#splice
export const spliceSpread = (xs: Item[][], at: number, count: number, more: Item[][]) => xs.splice(at, count, ...more); // Array#splice
export const toSpliced = (xs: Item[], at: number, count: number) => [xs.toSpliced(at, count, "a"), xs.toSpliced(at)]; // Array#toSpliced

export const skipsHoles = (xs: Item[]) => { const a = sparse(xs); return [a.map((x) => [x]), a.filter(() => true), a.flat(), a.every((x) => x), a.reduce((n: number) => n + 1, 0)]; };
export const readsHoles = (xs: Item[]) => { const a = sparse(xs); return [a.findIndex((x) => !x), a.lastIndexOf(undefined), a.toReversed(), [...a.entries()], a.slice(1), a.pop(), a.reverse()]; };

export const typedMap = (t: Int16Array) => [t.map((x) => x * 1000.5), t.filter((x) => x > 0)]; // TypedArray#map, TypedArray#filter
export const typedSlice = (t: Float32Array, from?: number, to?: number) => t.slice(from, to); // TypedArray#slice
export const typedSet = (t: Uint8Array, xs: number[] | Uint8Array, at?: number) => t.set(xs, at); // TypedArray#set
export const typedSized = (n: number) => new Uint16Array(n > 9 && n < 2 ** 53 ? 9 : n); // new TypedArray
export const typedFrom = (xs: number[]) => [Int32Array.from(xs), Uint32Array.from(xs, (x, i) => x - i), Float32Array.of(...xs)]; // TypedArray.from, TypedArray.of
export const elements = (x: number) => [new Int8Array([x]), new Uint8Array([x]), new Uint8ClampedArray([x, x + 0.5]), new Int16Array([x]), new Uint16Array([x]), new Float64Array([x])];
