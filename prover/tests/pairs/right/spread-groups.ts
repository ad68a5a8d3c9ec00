type Ticket = { assignee?: string };
/** @faithful-assume tickets.every((t) => t.assignee === undefined || !(t.assignee in Object.prototype)) */
export function original(tickets: Ticket[]): Record<string, Ticket[]> {
  return tickets.reduce<Record<string, Ticket[]>>((groups, ticket) => {
    const key = ticket.assignee ?? "nobody";
    return { ...groups, [key]: [...(groups[key] ?? []), ticket] };
  }, {});
}
export function rewrite(tickets: Ticket[]): Record<string, Ticket[]> {
  const groups: Record<string, Ticket[]> = {};
  for (const ticket of tickets) (groups[ticket.assignee ?? "nobody"] ??= []).push(ticket);
  return groups;
}
