import type { Message } from "./message.js";
import { compareTs } from "./ts.js";

/** The parent, then the replies in order, with the linked one among them. */
export function messagesOf<Item extends Pick<Message, "id" | "sentAtMs">>({
  parent,
  linked,
  replies,
}: {
  parent: Item;
  linked?: Item;
  replies: readonly Item[];
}): Item[] {
  const apart = linked && linked.id !== parent.id && !replies.some(({ id }) => id === linked.id);
  const rest = apart ? [linked, ...replies].sort((a, b) => a.sentAtMs - b.sentAtMs || compareTs(a.id, b.id)) : replies;
  return [parent, ...rest];
}
