export function original(jobs: { cost: number; id: string }[], budget: number): string[] {
  const queue = [...jobs];
  const taken: string[] = [];
  while (queue.length > 0) {
    const job = queue.shift()!;
    if (job.cost > budget) break;
    budget -= job.cost;
    taken.push(job.id);
  }
  return taken;
}
export function rewrite(jobs: { cost: number; id: string }[], budget: number): string[] {
  const taken: string[] = [];
  for (const job of jobs) {
    if (job.cost > budget) break;
    budget -= job.cost;
    taken.push(job.id);
  }
  return taken;
}
