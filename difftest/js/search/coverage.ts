import type { Side } from "../run/side.ts";

/** Which slots of one side have been hit, and roughly how often in one run. */
export class Coverage {
  readonly #side: Side;
  /** One bit for each order of magnitude. */
  readonly #seen: Uint8Array;

  constructor(side: Side, slots: number) {
    this.#side = side;
    this.#seen = new Uint8Array(slots);
  }

  /** Takes in the side's last run, and says whether it did something new. */
  absorb(): boolean {
    const { hits } = this.#side.guest;
    const seen = this.#seen;
    let novel = false;
    for (let slot = 0; slot < seen.length; slot++) {
      const count = hits[slot]!;
      if (count === 0) continue;
      const bit = 1 << (count < 4 ? count - 1 : Math.min(7, 32 - Math.clz32(count)));
      novel ||= (seen[slot]! & bit) === 0;
      seen[slot]! |= bit;
    }
    return novel;
  }

  unreached(): number[] {
    return [...this.#seen.keys()].filter((slot) => this.#seen[slot] === 0 && !this.#side.loadHits?.[slot]);
  }
}
