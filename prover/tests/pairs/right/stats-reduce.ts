export function original(xs: { ms: number; ok: boolean }[]) {
  return xs.reduce((acc, x) => ({ total: acc.total + x.ms, failed: acc.failed + (x.ok ? 0 : 1) }), {
    total: 0,
    failed: 0,
  });
}
export function rewrite(xs: { ms: number; ok: boolean }[]) {
  let total = 0;
  let failed = 0;
  for (const x of xs) {
    total += x.ms;
    if (!x.ok) failed++;
  }
  return { total, failed };
}
