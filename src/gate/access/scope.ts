import { linkedConversations } from "../../policy/scope.js";
import type { Call } from "../runs/call.js";

/** The most conversations of the `linked` scope that one call looks up. Each may cost calls of its own. */
export const MAX_LINKED_LOOKUPS = 200;

/** The workspace's conversations that the `linked` scope touches: the origin, then the latest granted first. */
export const conversationsInScope = async ({ run, judge }: Call): Promise<string[]> =>
  linkedConversations(run, await judge.grants());

/** Finds which of `threads` holds a message. For a reply that is named without its thread, the task's receipts say. */
export async function threadInScope(
  { run, context }: Call,
  conversation: string,
  threads: string[],
  { message, thread }: { message: string; thread?: string },
): Promise<string | undefined> {
  const named = thread ?? message;
  if (threads.includes(named)) return named;
  if (thread !== undefined || threads.length === 0) return undefined;
  const receipts = await context.store.receipts(run, conversation);
  return receipts.find(
    (receipt) => receipt.kind === "thread" && threads.includes(receipt.thread ?? "") && message in receipt.items,
  )?.thread;
}
