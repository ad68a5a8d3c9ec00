export interface Message {
  subject: string;
  read: boolean;
}

export function hasUnread(messages: Message[]): boolean {
  return messages.filter((message) => !message.read).length > 0;
}
