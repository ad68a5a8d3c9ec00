export function original(mask: number): number {
  const bits = mask | 0;
  return bits ^ (bits & (~bits + 1));
}

export function rewrite(mask: number): number {
  const bits = mask | 0;
  return bits & (bits - 1);
}
