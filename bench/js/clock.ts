export const now: () => number = performance.now.bind(performance);

/** Starts counting. The result reads the milliseconds so far. */
export type Stopwatch = () => () => number;

/**
 * Counts the lesser of clock time and processor time, which leaves out waiting for a core. On a busy machine a long
 * call always waits and a short one seldom does, so the clock alone would widen every gap.
 */
export function stopwatch(cpuMs: () => number): Stopwatch {
  return () => {
    const cpuAtStart = cpuMs();
    const clockAtStart = now();
    return () => {
      const clock = now() - clockAtStart;
      // Processor time that is counted in ticks may not have moved.
      return Math.min(clock, cpuMs() - cpuAtStart || clock);
    };
  };
}
