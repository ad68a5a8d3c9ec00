type User = { id: string };

export function original(ids: string[], users: User[]): (User | undefined)[] {
  return ids.map((id) => users.find((user) => user.id === id));
}

export function rewrite(ids: string[], users: User[]): (User | undefined)[] {
  const byId = new Map<string, User>();
  for (const user of users) byId.set(user.id, user);
  return ids.map((id) => byId.get(id));
}
