// The worker's end of the pipe: one JSON request a line in, one signed JSON reply a line out.
//
// A benchmark runs users' code in this realm, where it can patch any built-in. So everything that touches the
// signature or a reply is captured here, before that code exists.

import vm from "node:vm";

const uncurry = Function.prototype.bind.bind(Function.prototype.call);
const read: (into: Uint8Array) => number | null = Deno.stdin.readSync.bind(Deno.stdin);
const write: (bytes: Uint8Array) => number = Deno.stdout.writeSync.bind(Deno.stdout);
const encode: (text: string) => Uint8Array = TextEncoder.prototype.encode.bind(new TextEncoder());
const decode: TextDecoder["decode"] = TextDecoder.prototype.decode.bind(new TextDecoder());
const typedArray = Object.getPrototypeOf(Uint8Array.prototype);
const getter = (name: string) => uncurry(Object.getOwnPropertyDescriptor(typedArray, name)!.get);
const bufferOf: (bytes: Uint8Array) => ArrayBuffer = getter("buffer");
const lengthOf: (bytes: Uint8Array) => number = getter("length");
const wellFormed: (text: string) => string = uncurry(Reflect.get(String.prototype, "toWellFormed"));
const Bytes = Uint8Array;
const { exit } = Deno;
const { parse, stringify } = JSON;
const { keys } = Object;
const { isArray } = Array;
const cpuUsage: () => { user: number; system: number } = Reflect.get(Deno, "cpuUsage");

/** Globals of the host that compute and reach nothing. */
const HARMLESS = [
  "URL",
  "URLSearchParams",
  "TextEncoder",
  "TextDecoder",
  "structuredClone",
  "atob",
  "btoa",
  "performance",
];

let signature = "";

/** Processor time that this process has used. Unlike the clock, it does not depend on how busy the machine is. */
export function cpuMs(): number {
  const { user, system } = cpuUsage();
  return (user + system) / 1000;
}

/** `JSON.stringify` would consult `toJSON` on the prototypes. */
function serialize(value: unknown): string {
  if (typeof value === "string") return stringify(wellFormed(value));
  if (typeof value === "number" || typeof value === "boolean") return stringify(value);
  if (typeof value !== "object" || value === null) return "null";
  let text = "";
  if (isArray(value)) {
    for (let i = 0; i < value.length; i++) text += (i ? "," : "") + serialize(value[i]);
    return `[${text}]`;
  }
  const names = keys(value);
  for (let i = 0; i < names.length; i++) {
    const field = (value as Record<string, unknown>)[names[i]!];
    if (field !== undefined) text += `${text ? "," : ""}${stringify(names[i])}:${serialize(field)}`;
  }
  return `{${text}}`;
}

function send(message: object): void {
  const bytes = encode(`${signature}${serialize(message)}\n`);
  for (let at = 0; at < lengthOf(bytes);) at += write(new Bytes(bufferOf(bytes), at, lengthOf(bytes) - at));
}

/** Says what is about to run. If the process dies, the error carries the last note. */
export function note(text: string): void {
  send({ note: text });
}

const chunk = new Bytes(1 << 16);
const STREAM = { stream: true };
let pending = "";

function readLine(): string {
  for (let from = 0;;) {
    const end = pending.indexOf("\n", from);
    if (end >= 0) {
      const line = pending.slice(0, end);
      pending = pending.slice(end + 1);
      return line;
    }
    from = pending.length;
    pending += decode(new Bytes(bufferOf(chunk), 0, read(chunk) ?? exit(0)), STREAM);
  }
}

/** Leaves only what the language defines, so that no global leads to a standard stream or to another thread. */
function removeHostGlobals(): void {
  const keep = new Set([...Object.getOwnPropertyNames(vm.runInNewContext("globalThis")), ...HARMLESS]);
  keep.delete("console");
  for (const name of Object.getOwnPropertyNames(globalThis)) {
    if (!keep.has(name)) Reflect.deleteProperty(globalThis, name);
  }
}

/** Answers requests until the input ends. The event loop never turns, so no promise, timer or `import()` settles. */
export function listen<Request>(handle: (request: Request) => unknown): never {
  signature = readLine();
  for (;;) {
    const request: Request = parse(readLine());
    try {
      send({ reply: handle(request) ?? null });
    } catch (error) {
      send({ failed: error instanceof Error ? `${error.message}` : "something other than an error was thrown" });
    }
  }
}

/** As `listen`, for a worker that runs users' code. */
export function serve<Request>(handle: (request: Request) => unknown): never {
  removeHostGlobals();
  return listen(handle);
}
