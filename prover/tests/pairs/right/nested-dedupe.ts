export function original(posts: { tags: string[] }[]): string[] {
  const tags: string[] = [];
  for (const post of posts) {
    for (const tag of post.tags) if (!tags.includes(tag)) tags.push(tag);
  }
  return tags;
}

export function rewrite(posts: { tags: string[] }[]): string[] {
  const tags: string[] = [];
  const seen = new Set<string>();
  for (const post of posts) {
    for (const tag of post.tags) {
      if (seen.has(tag)) continue;
      seen.add(tag);
      tags.push(tag);
    }
  }
  return tags;
}
