import { isOffSlack } from "../domain/facts.js";
import type { Grant } from "../domain/run.js";
import type { Call } from "./call.js";

/** How much of a conversation a run's scope covers: all of it, or the threads with these parents. */
export type Reach = "all" | string[];

const isFor = (grant: Grant, requester: string): boolean => "thread" in grant || grant.requester === requester;

export async function reachOf({ run, parts }: Call, conversation: string): Promise<Reach> {
  if (run.scope === "workspace" || conversation === run.origin) return "all";
  const grants = (await parts.store.grants(run, conversation)).filter((grant) => isFor(grant, run.requester));
  const threads = grants.flatMap((grant) => ("thread" in grant ? [grant.thread] : []));
  return threads.length < grants.length ? "all" : threads;
}

/** The workspace's conversations that the `linked` scope touches: the origin, then the latest granted first. */
export async function conversationsInScope({ run, parts }: Call): Promise<string[]> {
  const granted = (await parts.store.grants(run)).filter((grant) => isFor(grant, run.requester));
  return [...new Set([...(isOffSlack(run.origin) ? [] : [run.origin]), ...granted.map((grant) => grant.conversation)])];
}

/** The parent, among `threads`, of the message that an agent names. A bare reply is known by the task's receipts. */
export async function threadInScope(
  { run, parts }: Call,
  conversation: string,
  threads: string[],
  { message, thread }: { message: string; thread?: string },
): Promise<string | undefined> {
  const named = thread ?? message;
  if (threads.includes(named)) return named;
  if (thread !== undefined || threads.length === 0) return undefined;
  const receipts = await parts.store.receipts(run, conversation);
  return receipts.find(
    (receipt) => receipt.kind === "thread" && threads.includes(receipt.thread ?? "") && message in receipt.items,
  )?.thread;
}
