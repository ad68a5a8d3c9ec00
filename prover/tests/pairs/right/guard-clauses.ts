export function original(age: number, member: boolean, code?: string): number {
  let price = 10;
  if (age >= 18) {
    if (member || code === "FRIEND") price = 7;
  } else {
    price = 5;
  }
  return price;
}

export function rewrite(age: number, member: boolean, code?: string): number {
  if (!(age >= 18)) return 5;
  if (code !== "FRIEND" && !member) return 10;
  return 7;
}
