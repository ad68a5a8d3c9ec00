export function peak(readings: number[]): number {
  return readings.reduce((highest, reading) => Math.max(highest, reading), 0);
}
