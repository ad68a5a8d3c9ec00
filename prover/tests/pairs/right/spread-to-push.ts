type Team = { active: boolean; members: string[] };

export function original(teams: Team[]): string[] {
  return teams.reduce<string[]>((all, team) => (team.active ? [...all, ...team.members] : all), []);
}

export function rewrite(teams: Team[]): string[] {
  const all: string[] = [];
  for (const team of teams) {
    if (!team.active) continue;
    for (const member of team.members) all.push(member);
  }
  return all;
}
