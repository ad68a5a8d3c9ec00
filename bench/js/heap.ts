// Brings the heap to the state that it has in a program that has run for a while.

/** From `--expose-gc`, and captured before the sandbox removes the host's globals. */
const collectGarbage = globalThis.gc as NodeJS.GCFunction;

/** Both halves of the young generation, whose size `runner.rs` fixes. */
const YOUNG_BYTES = 32 << 20;
const CHUNK_SLOTS = 4096;

export const garbage: { latest: unknown[] } = { latest: [] };

/** The first write to a page is slow, most of all in a virtual machine, and would count against code that allocates. */
export function touchYoungPages(): void {
  for (let bytes = 0; bytes < YOUNG_BYTES; bytes += CHUNK_SLOTS * 8) {
    garbage.latest = new Array(CHUNK_SLOTS);
  }
  collectGarbage({ type: "minor" });
}

/**
 * A string built by concatenation keeps a wrapper that makes comparing it seven times slower. V8 drops the wrapper only
 * in a minor collection, after the string was read, and while it is still young.
 */
export function ageInput(): void {
  collectGarbage({ type: "minor" });
  collectGarbage({ type: "minor" });
}
