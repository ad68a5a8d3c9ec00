type R = { id: string; done: boolean };
export function original(rs: R[], id: string): R[] {
  const out = [...rs];
  for (let i = 0; i < out.length; i++) if (out[i].id === id) out[i] = { ...out[i], done: true };
  return out;
}
export function rewrite(rs: R[], id: string): R[] {
  return rs.map((r) => (r.id === id ? { ...r, done: true } : r));
}
