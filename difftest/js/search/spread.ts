/** Whatever stays alive is copied by the garbage collector, which costs more than testing it did. */
const CAPACITY = 1024;

/** An even selection from a sequence of any length, in its order. */
export class Spread<T> {
  kept: T[] = [];
  /** The length of the sequence. */
  count = 0;
  #stride = 1;

  add(item: T): void {
    if (this.count++ % this.#stride !== 0) return;
    if (this.kept.length === CAPACITY) {
      this.kept = this.kept.filter((_, i) => i % 2 === 0);
      this.#stride *= 2;
    }
    this.kept.push(item);
  }
}
