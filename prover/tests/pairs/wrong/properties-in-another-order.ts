export function original(wide: boolean) {
  return wide ? { width: 2, height: 1 } : { height: 2, width: 1 };
}

export function rewrite(wide: boolean) {
  return { width: wide ? 2 : 1, height: wide ? 1 : 2 };
}
