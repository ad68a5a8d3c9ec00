export interface Revision {
  id: string;
  publishedAt: string | null;
  author: string;
}

function compareDesc(a: string, b: string): number {
  return a < b ? 1 : a > b ? -1 : 0;
}

export function original(revisions: readonly Revision[]): Revision | undefined {
  const [latest] = revisions
    .filter((r) => r.publishedAt !== null)
    .sort((a, b) => compareDesc(a.publishedAt!, b.publishedAt!));
  return latest;
}

export function rewrite(revisions: readonly Revision[]): Revision | undefined {
  let latest: Revision | undefined;
  for (const r of revisions) {
    if (r.publishedAt !== null && (!latest || r.publishedAt > latest.publishedAt!)) latest = r;
  }
  return latest;
}
