/** Giving an object a hash costs as much as comparing it with this many others. */
const FEW = 48;

/** Numbers values in the order in which they are added. */
export class Numbering {
  readonly values: unknown[] = [];
  #index: Map<unknown, number> | undefined;

  /** -1 for a value that was never added. */
  of(value: unknown): number {
    const { values } = this;
    if (values.length <= FEW) return values.indexOf(value);
    const index = this.#index ??= new Map();
    for (let i = index.size; i < values.length; i++) index.set(values[i], i);
    return index.get(value) ?? -1;
  }

  /** The value must be new. */
  add(value: unknown): number {
    return this.values.push(value) - 1;
  }
}
