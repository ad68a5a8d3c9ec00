export function peak(readings: number[]): number {
  let highest = 0;
  for (const reading of readings) {
    if (reading > highest) highest = reading;
  }
  return highest;
}
