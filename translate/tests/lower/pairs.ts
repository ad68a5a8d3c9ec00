// Each rewrite differs from the function before it, though often only in sharing, identity, writes or calls.
// oxlint-disable no-unused-vars -- both sides of a pair take the same parameters

type Row = { id: number };

export const copyOrArgument = (xs: number[]) => xs.filter((x) => x > 0);
export const copyOrArgumentRewritten = (xs: number[]) => (xs.every((x) => x > 0) ? xs : xs.filter((x) => x > 0));

export const sameElements = (rows: Row[]) => rows.slice();
export const sameElementsRewritten = (rows: Row[]) => rows.map((row) => ({ ...row }));

export const keyOrder = (x: number) => ({ a: x, b: x });
export const keyOrderRewritten = (x: number) => ({ b: x, a: x });

export const holes = (xs: number[]) => new Array(xs.length);
export const holesRewritten = (xs: number[]) => xs.map(() => undefined);

export const prototype = (x: number) => ({ x });
export const prototypeRewritten = (x: number) => Object.assign(Object.create(null), { x });

export const sortsArgument = (xs: number[]) => xs.toSorted()[0];
export const sortsArgumentRewritten = (xs: number[]) => xs.sort()[0];

export const passedTwice = (a: Row, b: Row) => { const id = b.id; a.id = 7; return id; };
export const passedTwiceRewritten = (a: Row, b: Row) => { a.id = 7; return b.id; };

export const writeBeforeThrow = (row: Row, x: number) => { if (x < 0) throw "negative"; row.id = x; };
export const writeBeforeThrowRewritten = (row: Row, x: number) => { row.id = x; if (x < 0) throw "negative"; };

export const callOrder = (f: (x: number) => void) => { f(1); f(2); };
export const callOrderRewritten = (f: (x: number) => void) => { f(2); f(1); };

export const receiver = (o: { f: () => number }) => o.f(); // unseen
export const receiverRewritten = ({ f }: { f: () => number }) => f();

export const skippedThrow = (s: string) => { decodeURIComponent(s + "%"); return 1; };
export const skippedThrowRewritten = (_: string) => 1;

// A new object in two places.

export const separateRows = (xs: number[]) => xs.map((): number[] => []); // shared_object
export const separateRowsRewritten = (xs: number[]) => new Array<number[]>(xs.length).fill([]);

export const treeThroughIndex = (ids: number[]) => { // shared_object
  const index = new Map<number, Row>();
  for (const id of ids) if (!index.has(id)) index.set(id, { id });
  return ids.map((id) => index.get(id));
};
export const treeThroughIndexRewritten = (ids: number[]) => ids.map((id) => ({ id }));

export const givenToCallback = (f: (xs: number[]) => void) => { const xs = [1]; f(xs); return xs; }; // shared_object, unseen
export const givenToCallbackRewritten = (f: (xs: number[]) => void) => { f([1]); return [1]; };

const NONE: number[] = [];
export const constant = (_: number): number[] => []; // constant_escapes
export const constantRewritten = (_: number) => NONE;

// A name that is used after its object was displaced and written.

export const endedBorrow = (i: number) => { // stale_alias
  const rows = [[0], [0]];
  const previous = rows[0];
  rows[(i & 1) + 1] = [1];
  rows[0].push(1);
  return previous.length;
};
export const endedBorrowRewritten = (_: number) => 1;

// New objects that are compared by identity.

export const identity = (x: number) => { const [a, b] = [[x], [x]]; return [a].includes(b); }; // fresh_identity
export const identityRewritten = (x: number) => { const a = [x]; return [a].includes(a); };

export const asKeys = (xs: number[]) => new Set(xs.map(() => ({}))).size; // fresh_identity
export const asKeysRewritten = (xs: number[]) => Math.min(xs.length, 1);

export const handedBack = (f: (row: Row) => Row) => { const row = { id: 1 }; return f(row) === row; }; // fresh_identity, unseen
export const handedBackRewritten = (f: (row: Row) => Row) => { f({ id: 1 }); return false; };

export const NOBODY = { id: 0 };
export const sentinel = (row: Row) => (row === NOBODY ? -1 : row.id); // fresh_identity, unseen
export const sentinelRewritten = (row: Row) => row.id;

// A write to what may be an argument or a new object, and a new object that is stored in an argument.

export const argumentOrNew = (xs?: number[]) => { const ys = xs ?? []; return ys.push(1); }; // mixed_write
export const argumentOrNewRewritten = (xs?: number[]) => [...(xs ?? [])].push(1);

export const storedInArgument = (box: { xs: number[] }) => (box.xs = [1]); // shared_object
export const storedInArgumentRewritten = (box: { xs: number[] }) => { box.xs = [1]; return [1]; };

export const writtenAfterStoring = (box: { xs: number[] }) => { const xs = [1]; box.xs = xs; xs.push(2); }; // stale_alias
export const writtenAfterStoringRewritten = (box: { xs: number[] }) => { box.xs = [1]; };

// An object with a written property that is spread or enumerated, and the order of added properties.

export const spreadAfterWrite = (row: Row) => { row.id = 7; return { ...row }; };
export const spreadAfterWriteRewritten = (row: Row) => { const copy = { ...row }; row.id = 7; return copy; };

export const keysAfterWrite = (o: { a?: number }) => { o.a = 1; return Object.keys(o); };
export const keysAfterWriteRewritten = (o: { a?: number }) => { const keys = Object.keys(o); o.a = 1; return keys; };

export const addedInOrder = (o: { a?: number; b?: number }) => { o.a = 1; o.b = 2; };
export const addedInOrderRewritten = (o: { a?: number; b?: number }) => { o.b = 2; o.a = 1; };

// Written arguments whose types overlap.

export const recordAsDictionary = (row: Row & Record<string, number>, d: Row & Record<string, number>, key: "id" | "n") => { row.id = 7; return d[key]; };
export const recordAsDictionaryRewritten = (row: Row, d: Record<string, number>, key: string) => { const id = d[key]; row.id = 7; return id; };

export const tupleGrows = (a: [number, number], b: [number, number]) => { a.push(1); return b.length; };
export const tupleGrowsRewritten = (a: [number, number], _: [number, number]) => { a.push(1); return 2; };

// Written arguments that a callback or opaque code can see.

export const seenByCallback = (row: Row, f: (row: Row) => void) => { row.id = 7; f(row); }; // writes_with_callbacks
export const seenByCallbackRewritten = (row: Row, f: (row: Row) => void) => { f(row); row.id = 7; };

export const seenByOpaque = (row: Row) => { row.id = 7; return JSON.stringify(row); }; // writes_with_callbacks
export const seenByOpaqueRewritten = (row: Row) => { const text = JSON.stringify(row); row.id = 7; return text; };

// State in a collection that is walked, or in a regex.

export const growingSet = (xs: number[]) => { const s = new Set(xs); let n = 0; for (const _ of s) { s.add(7); n++; } return n; }; // changing_collection
export const growingSetRewritten = (xs: number[]) => new Set(xs).size;

export const globalRegex = (words: string[]) => words.map((word) => /a/g.test(word)); // unsupported_builtin
export const globalRegexRewritten = (words: string[]) => { const a = /a/g; return words.map((word) => a.test(word)); };
