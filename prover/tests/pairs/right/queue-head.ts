export function original(lines: string[], keep: number): string[] {
  const tail: string[] = [];
  for (const line of lines) {
    tail.push(line);
    if (tail.length > keep) tail.shift();
  }
  return tail;
}
export function rewrite(lines: string[], keep: number): string[] {
  const tail: string[] = [];
  let head = 0;
  for (const line of lines) {
    tail.push(line);
    if (tail.length - head > keep) head++;
  }
  return tail.slice(head);
}
