/** What the instrumenter found in the sources. A constant that only one side has is listed more than once. */
export interface Mined {
  numbers: number[];
  strings: string[];
  /** Names of properties that the code reads. */
  names: string[];
  /** Those that the original follows from object to object in a loop that ends when it meets some object. */
  links: string[];
  regexes: { source: string; flags: string }[];
  /** Whether the rewrite mixes bits as a hash function does. */
  hashes: boolean;
  /** Whether the rewrite can cut a number short, with a typed array or a bitwise operator. */
  narrows: boolean;
  /** Whether the original keeps a set, as code that expects cycles does. */
  remembers: boolean;
}
