type Task = { owner: string; hours: number };

export function original(owners: string[], tasks: Task[]): { owner: string; tasks: Task[]; hours: number }[] {
  return owners.map((owner) => {
    const own = tasks.filter((task) => task.owner === owner);
    return { owner, hours: own.reduce((sum, task) => sum + task.hours, 0), tasks: own };
  });
}

export function rewrite(owners: string[], tasks: Task[]): { owner: string; tasks: Task[]; hours: number }[] {
  const groups = new Map<string, Task[]>();
  for (const task of tasks) {
    const group = groups.get(task.owner);
    if (group) group.push(task);
    else groups.set(task.owner, [task]);
  }
  return owners.map((owner) => {
    const own = [...(groups.get(owner) ?? [])];
    return { owner, hours: own.reduce((sum, task) => sum + task.hours, 0), tasks: own };
  });
}
