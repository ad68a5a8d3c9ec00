type T = { status: "open" | "closed" | "held" };
export function original(ts: T[]) {
  return {
    open: ts.filter((t) => t.status === "open").length,
    closed: ts.filter((t) => t.status === "closed").length,
    held: ts.filter((t) => t.status === "held").length,
  };
}
export function rewrite(ts: T[]) {
  const c = { open: 0, closed: 0, held: 0 };
  for (const t of ts) c[t.status]++;
  return c;
}
