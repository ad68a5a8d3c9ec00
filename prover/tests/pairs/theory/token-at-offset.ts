export interface Token {
  type: string;
  start: number;
}

/** @faithful-assume tokens.every((t, i) => i === 0 || tokens[i - 1].start <= t.start) */
export function original(tokens: readonly Token[], offset: number): number {
  const index = tokens.findIndex((token) => token.start >= offset);
  return index === -1 ? tokens.length : index;
}

export function rewrite(tokens: readonly Token[], offset: number): number {
  let low = 0;
  let high = tokens.length;
  while (low < high) {
    const middle = low + ((high - low) >>> 1);
    if (tokens[middle].start >= offset) high = middle;
    else low = middle + 1;
  }
  return low;
}
