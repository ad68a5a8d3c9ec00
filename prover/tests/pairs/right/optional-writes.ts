type Options = { retries?: number; label?: string };

export function original(base: Options, extra: Options) {
  const options = { retries: 3, label: "job" };
  if (base.retries !== undefined) options.retries = base.retries;
  if (base.label) options.label = base.label;
  if (extra.retries !== undefined) options.retries = extra.retries;
  if (extra.label) options.label = extra.label;
  return options;
}

export function rewrite(base: Options, extra: Options) {
  return { retries: extra.retries ?? base.retries ?? 3, label: extra.label || base.label || "job" };
}
