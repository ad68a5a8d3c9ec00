export function original(items: { name: string; qty: number }[]): string {
  let text = "";
  for (let i = 0; i < items.length; i++) {
    if (i > 0) text += ", ";
    text += `${items[i].qty}x ${items[i].name}`;
  }
  return text;
}
export function rewrite(items: { name: string; qty: number }[]): string {
  return items.map((it) => `${it.qty}x ${it.name}`).join(", ");
}
