export function original(start: string, next: Map<string, string>): string[] {
  const path: string[] = [];
  let at: string | undefined = start;
  while (at !== undefined && !path.includes(at)) {
    path.push(at);
    at = next.get(at);
  }
  return path;
}

export function rewrite(start: string, next: Map<string, string>): string[] {
  const path: string[] = [];
  const seen = new Set<string>();
  let at: string | undefined = start;
  while (at !== undefined && !seen.has(at)) {
    seen.add(at);
    path.push(at);
    at = next.get(at);
  }
  return path;
}
