type User = { id: number; email: string };

export function original(users: User[]): User[] {
  const kept: User[] = [];
  for (const user of users) if (!kept.some((other) => other.email === user.email)) kept.push(user);
  return kept;
}

export function rewrite(users: User[]): User[] {
  const kept: User[] = [];
  const emails = new Set<string>();
  for (const user of users) {
    if (!emails.has(user.email)) {
      emails.add(user.email);
      kept.push(user);
    }
  }
  return kept;
}
