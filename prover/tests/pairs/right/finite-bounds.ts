/** @faithful-assume finite */
export function original(value: number, min: number, max: number): boolean {
  return min > max || min <= Math.min(Math.max(value, min), max);
}
export function rewrite(_value: number, _min: number, _max: number): boolean {
  return true;
}
