import type { Outcome } from "../../domain/failure.js";
import type { Answer, Call } from "../call.js";
import { enterMessage, leavesScope, type MessageArguments, missingTarget, outsideThread, parentOf } from "../enter.js";
import { nameAll } from "../names.js";
import { messagesOf, quoteThread, threadCursors } from "../thread-block.js";

export interface ThreadArguments extends MessageArguments {
  /** How many replies. */
  limit: number;
  cursor?: string;
  ids?: boolean;
}

export async function readThread(call: Call, args: ThreadArguments): Promise<Outcome<Answer>> {
  const entered = await enterMessage(call, args);
  if (!entered.ok) return entered;
  const target = entered.value;
  const { cleared } = target;
  const position = threadCursors(cleared.source.id).read(args.cursor);
  if (!position.ok) return call.releaseFailure(cleared, position);

  const [before, shownBefore] = position.value ?? [];
  const query = { message: target.message, thread: parentOf(target), replies: args.limit, before };
  const fetched = await call.parts.workspace.fetchThread(cleared.source, query);
  if (!fetched.ok) return missingTarget(call, target, fetched.error);
  if (leavesScope(target, fetched.value.parent)) return outsideThread(call, target);

  // The first page has shown the linked reply.
  const thread = before ? { ...fetched.value, linked: undefined } : fetched.value;
  const named = await nameAll(call, cleared, { messages: messagesOf(thread) });
  const { text, reading } = quoteThread(cleared, thread, named, {
    titles: ["Thread", "Message"],
    ids: args.ids,
    shownBefore,
  });
  return call.answer([reading, ...named.readings], { text });
}
