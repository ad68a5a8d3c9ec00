// The part of the tester that lives in a guest realm, beside the code under test.

export type Callable = (...args: unknown[]) => unknown;

export type Guest = ReturnType<typeof guestRuntime>;

/** Copied into the realm as text before any other code runs there, so it may refer to nothing but built-ins. */
export function guestRuntime(slots: number) {
  const { apply, construct, getOwnPropertyDescriptor, defineProperty, deleteProperty } = Reflect;
  const { isArray } = Array;
  const { isView } = ArrayBuffer;
  const [Trap, Overflow] = [Proxy, RangeError];
  const globals = globalThis as unknown as Record<string, new (...args: unknown[]) => object>;

  // The engine's own errors do not pass through these constructors, and their messages are not compared.
  const authored = new WeakSet<object>();
  const note = (error: object) => (authored.add(error), error);
  for (const name of ["", "Eval", "Range", "Reference", "Syntax", "Type", "URI", "Aggregate"]) {
    const real = globals[`${name}Error`]!;
    globals[`${name}Error`] = real.prototype.constructor = new Trap(real, {
      apply: (target, _, args) => note(construct(target, args)),
      construct: (target, args, subclass) => note(construct(target, args, subclass)),
    });
  }

  const inheritedNames = Object.getOwnPropertyNames(Object.prototype);
  const inherited = inheritedNames.map((name) => (({}) as Record<string, object>)[name]!);
  const descriptors = inheritedNames.map((name) => getOwnPropertyDescriptor(Object.prototype, name)!);
  const pollutable = [...inherited, Array.prototype];
  const root = Object.prototype as Record<string, unknown>;

  const OUT_OF_FUEL = {};
  const meter = {
    fuel: 0,
    trace: null as unknown[] | null,
    /** How many of the script's own calls are under way, the most that were, and the most arguments of one call. */
    depth: 0,
    deepest: 0,
    widest: 0,
    /** The type of a stand-in that was asked for more than it has, or `import` and a module that is not installed. */
    lacked: "",
  };
  const hits = new Uint32Array(slots);
  const burn = (amount: number): void => {
    if ((meter.fuel -= amount) < 0) throw OUT_OF_FUEL;
  };

  /** Ends the run, even if the code catches what is thrown. */
  const stop = (lacked: string): never => {
    meter.lacked = lacked;
    meter.fuel = -1;
    throw OUT_OF_FUEL;
  };
  // Where a script uses what it imports from such a module, it reads the module's name from this.
  const absent = new Trap(
    {},
    { __proto__: null, get: (_, name: string) => stop(`import ${name}`) } as ProxyHandler<object>,
  );
  defineProperty(globalThis, "unavailableImport", { value: absent });

  // In the order of the names that the instrumenter gives them.
  const hooks = [
    function tick(slot: number): void {
      hits[slot]!++;
      if (--meter.fuel < 0) throw OUT_OF_FUEL;
    },
    function branch(slot: number, value: unknown): unknown {
      hits[value ? slot : slot + 1]!++;
      return value;
    },
    function nullish(slot: number, value: unknown): unknown {
      hits[value === undefined || value === null ? slot : slot + 1]!++;
      return value;
    },
    function compare(slot: number, operator: number, a: number, b: number): boolean {
      if (typeof a === "number" && typeof b === "number") hits[a === b ? slot : a < b ? slot + 1 : slot + 2]!++;
      else if (a === b) hits[slot]!++;
      if (meter.trace !== null && meter.trace.length < 300) meter.trace.push(slot, a, b);
      switch (operator) {
        case 0:
          return a === b;
        case 1:
          return a !== b;
        case 2:
          return a < b;
        case 3:
          return a <= b;
        case 4:
          return a > b;
        case 5:
          return a >= b;
        case 6:
          return a == b;
        default:
          return a != b;
      }
    },
    /** A built-in is about to go through all of this. */
    function scan(value: unknown): unknown {
      if (typeof value === "string") burn(value.length >>> 6);
      else if (isArray(value) || isView(value)) burn((value as unknown[]).length >>> 3);
      return value;
    },
    /** This is about to be copied key by key. */
    function spread(value: unknown): unknown {
      if (typeof value === "object" && value !== null) {
        for (const _ in value) burn(2);
      }
      return value;
    },
    /** Something of this length, or as long as this, is about to be made. From 2^32 on, that fails at once. */
    function allocate(size: unknown): unknown {
      const length = typeof size === "object" && size !== null ? getOwnPropertyDescriptor(size, "length")?.value : size;
      if (typeof length === "number" && length > 0 && length < 2 ** 32) burn(length >>> 2);
      return size;
    },
    function key(slot: number, value: unknown): unknown {
      if (meter.trace !== null && meter.trace.length < 300) meter.trace.push(slot, value, undefined);
      return value;
    },
    /** These are about to be the arguments of a call. */
    function wide(list: unknown): unknown {
      const length = isArray(list) || isView(list) ? (list as unknown[]).length : 0;
      if (length > meter.widest) meter.widest = length;
      burn(length >>> 3);
      return list;
    },
    function enter(): void {
      if (++meter.depth > meter.deepest) meter.deepest = meter.depth;
    },
    /** A throw skips this, so the depth may be too great. */
    function leave(_: void, result: unknown): unknown {
      meter.depth--;
      return result;
    },
  ];

  const classes = [
    "Set",
    "Map",
    "Date",
    "RegExp",
    "Error",
    ...Object.getOwnPropertyNames(globalThis).filter((name) => /.Array$/.test(name)),
  ];
  const constructors = Object.fromEntries(classes.map((name) => [name, globals[name]!]));
  const values = Array.prototype.values;
  const operations = Object.getOwnPropertyNames(Reflect);

  return {
    meter,
    hits,
    inheritedNames,
    inherited,
    objectPrototype: Object.prototype as object,
    arrayPrototype: Array.prototype as object,
    authored,
    array: (): unknown[] => [],
    object: (): Record<string, unknown> => ({}),
    bare: (): Record<string, unknown> => ({ __proto__: null }),
    iterator: (items: unknown[]): object => apply(values, items, []),
    make: (name: string, ...args: unknown[]): object => new constructors[name]!(...args),
    invoke: (callee: unknown, args: unknown[]): unknown => apply(callee as Callable, undefined, args),
    instantiate: (module: unknown): unknown => apply(module as Callable, undefined, hooks),
    next: (iterator: Iterator<unknown>): IteratorResult<unknown> => iterator.next(),

    /** Tells the host of each call. Whatever the host throws is a host object, and must not get any further. */
    spy(
      callback: Callable,
      before: (args: unknown[]) => void,
      after: (threw: boolean, value: unknown) => void,
    ): Callable {
      const tell = (listener: Callable, a: unknown, b?: unknown): void => {
        try {
          listener(a, b);
        } catch {
          throw meter.fuel < 0 ? OUT_OF_FUEL : new Overflow("Maximum call stack size exceeded");
        }
      };
      return new Trap(callback, {
        __proto__: null,
        apply(target: Callable, self: unknown, args: unknown[]) {
          burn(1);
          tell(before as Callable, args);
          let reply: unknown;
          try {
            reply = apply(target, self, args);
          } catch (error) {
            tell(after as Callable, true, error);
            throw error;
          }
          tell(after as Callable, false, reply);
          return reply;
        },
      } as ProxyHandler<Callable>);
    },

    /** Its fields can be read and written. A real instance could answer anything else in any way, so that ends the run. */
    standIn(fields: Record<string | symbol, unknown>, type: string): object {
      const lack = () => stop(type);
      const traps = { __proto__: null } as Record<string, unknown>;
      for (let i = 0; i < operations.length; i++) traps[operations[i]!] = lack;
      traps.get = (_: object, key: string) => getOwnPropertyDescriptor(fields, key) ? fields[key] : lack();
      traps.set = (_: object, key: string, value: unknown) =>
        getOwnPropertyDescriptor(fields, key) ? ((fields[key] = value), true) : lack();
      return new Trap(fields, traps);
    },

    /** With a key such as `__proto__`, ordinary code writes to the built-ins. The next input must not see that. */
    clean(): void {
      for (let i = 0; i < pollutable.length; i++) {
        for (const name in pollutable[i]) deleteProperty(pollutable[i]!, name);
      }
      for (let i = 0; i < inheritedNames.length; i++) {
        const name = inheritedNames[i]!;
        if (name !== "__proto__" && root[name] !== inherited[i]) defineProperty(root, name, descriptors[i]!);
      }
    },
  };
}
