export function original(masks: number[], a: number, b: number): number[] {
  return masks.map((mask) => (mask & a) | (~mask & b));
}

export function rewrite(masks: number[], a: number, b: number): number[] {
  return masks.map((mask) => b ^ (mask & (a ^ b)));
}
