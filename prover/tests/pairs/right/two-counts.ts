type T = { status: string; team: string };
export function original(teams: string[], ts: T[]): { team: string; open: number; done: number }[] {
  return teams.map((team) => ({ team, open: ts.filter((t) => t.team === team && t.status === "open").length, done: ts.filter((t) => t.team === team && t.status === "done").length }));
}
export function rewrite(teams: string[], ts: T[]): { team: string; open: number; done: number }[] {
  const open = new Map<string, number>();
  for (const t of ts) if (t.status === "open") open.set(t.team, (open.get(t.team) ?? 0) + 1);
  const done = new Map<string, number>();
  for (const t of ts) if (t.status === "done") done.set(t.team, (done.get(t.team) ?? 0) + 1);
  return teams.map((team) => ({ team, open: open.get(team) ?? 0, done: done.get(team) ?? 0 }));
}
