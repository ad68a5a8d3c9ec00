type U = { id: string; name: string };
export function original(ids: string[], users: U[]): string[] {
  return ids.map((id) => users.find((u) => u.id === id)?.name ?? "unknown");
}
export function rewrite(ids: string[], users: U[]): string[] {
  const by = new Map<string, U>();
  for (let i = users.length - 1; i >= 0; i--) by.set(users[i].id, users[i]);
  return ids.map((id) => by.get(id)?.name ?? "unknown");
}
