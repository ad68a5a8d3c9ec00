type Form = { name: string; email?: string; tags: string[]; age: number };
export function original(f: Form): string[] {
  const e: string[] = [];
  if (f.name.trim() === "") e.push("name");
  if (f.email !== undefined) { if (!f.email.includes("@")) e.push("email"); }
  for (let i = 0; i < f.tags.length; i++) if (f.tags[i].length > 20) e.push("tag " + i);
  if (f.age < 0 || f.age > 150) e.push("age");
  return e;
}
const tagErrors = (tags: string[]) => tags.flatMap((t, i) => (t.length > 20 ? [`tag ${i}`] : []));
export function rewrite(f: Form): string[] {
  return [
    ...(f.name.trim() ? [] : ["name"]),
    ...(f.email !== undefined && !f.email.includes("@") ? ["email"] : []),
    ...tagErrors(f.tags),
    ...(f.age > 150 || f.age < 0 ? ["age"] : []),
  ];
}
