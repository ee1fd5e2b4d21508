import type { Message } from "./message.js";
import type { Thread } from "./platform.js";
import { compareTs } from "./ts.js";

/** The parent, then the replies in order, with the linked one among them. */
export function messagesOf({ parent, linked, replies }: Thread): Message[] {
  const apart = linked && linked.id !== parent.id && !replies.some(({ id }) => id === linked.id);
  const rest = apart ? [linked, ...replies].sort((a, b) => a.sentAtMs - b.sentAtMs || compareTs(a.id, b.id)) : replies;
  return [parent, ...rest];
}
