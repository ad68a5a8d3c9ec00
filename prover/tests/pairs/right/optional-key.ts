type Emp = { id: number; name: string; managerId?: number };
export function original(emps: Emp[]): string[] {
  return emps.map((e) => { const m = emps.find((x) => x.id === e.managerId); return m ? `${e.name} -> ${m.name}` : e.name; });
}
export function rewrite(emps: Emp[]): string[] {
  const byId = new Map<number | undefined, Emp>();
  for (const x of emps) if (!Number.isNaN(x.id) && !byId.has(x.id)) byId.set(x.id, x);
  return emps.map((e) => { const m = byId.get(e.managerId); return m ? `${e.name} -> ${m.name}` : e.name; });
}
