type Host = { name: string; load: number; up: boolean };
export function original(hosts: Host[]): string | null {
  let best: Host | null = null;
  for (let i = 0; i < hosts.length; i++) {
    const h = hosts[i];
    if (h.up) { if (best === null || h.load < best.load) best = h; }
  }
  return best ? best.name : null;
}
export function rewrite(hosts: Host[]): string | null {
  const up = hosts.filter((h) => h.up);
  if (up.length === 0) return null;
  return up.reduce((a, b) => (b.load < a.load ? b : a)).name;
}
