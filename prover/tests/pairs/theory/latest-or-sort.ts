type Post = { at: string };
export function original(posts: Post[]): Post | undefined {
  return [...posts].sort((a, b) => new Date(b.at).getTime() - new Date(a.at).getTime())[0];
}
export function rewrite(posts: Post[]): Post | undefined {
  let latest: Post | undefined;
  let latestKey = 0;
  for (const post of posts) {
    const key = new Date(post.at).getTime();
    if (!Number.isFinite(key)) {
      latest = [...posts].sort((a, b) => new Date(b.at).getTime() - new Date(a.at).getTime())[0];
      break;
    }
    if (latest === undefined || key > latestKey) {
      latest = post;
      latestKey = key;
    }
  }
  return latest;
}
