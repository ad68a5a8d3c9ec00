export function original(q: Record<string, string | undefined>): string {
  const parts: string[] = [];
  for (const k of Object.keys(q)) {
    const v = q[k];
    if (v !== undefined) parts.push(k + "=" + encodeURIComponent(v));
  }
  return parts.join("&");
}
export function rewrite(q: Record<string, string | undefined>): string {
  return Object.entries(q).filter(([, v]) => v !== undefined).map(([k, v]) => `${k}=${encodeURIComponent(v!)}`).join(
    "&",
  );
}
