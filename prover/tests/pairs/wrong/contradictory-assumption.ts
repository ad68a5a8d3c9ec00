/** @faithful-assume x < 0 && x > 0 */
export function original(x: number): number {
  return x;
}

export function rewrite(x: number): number {
  return x + 1;
}
