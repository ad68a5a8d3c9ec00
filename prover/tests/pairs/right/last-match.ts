export function original(runs: { ok: boolean; id: string }[]): string | null {
  let last: string | null = null;
  for (const r of runs) if (r.ok) last = r.id;
  return last;
}
export function rewrite(runs: { ok: boolean; id: string }[]): string | null {
  for (let i = runs.length - 1; i >= 0; i--) if (runs[i].ok) return runs[i].id;
  return null;
}
