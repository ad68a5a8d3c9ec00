export function original(codes: number[]): boolean {
  return codes.filter((code) => code >= 500).length >= 3;
}

export function rewrite(codes: number[]): boolean {
  let failures = 0;
  for (const code of codes) {
    if (code >= 500 && ++failures >= 3) return true;
  }
  return false;
}
