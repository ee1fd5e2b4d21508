import { sha256 } from "../../domain/hash.js";
import type { Message } from "../../domain/message.js";
import { type Fetched, isTransient, ok } from "../../domain/result.js";
import type { Receipt } from "../../domain/run.js";
import { messagesOf } from "../../domain/thread.js";
import type { ConversationFacts } from "../../policy/query.js";
import { fileDigest } from "../access/files.js";
import { digestsOf, extrasOf, nameDigestOf } from "../access/reads.js";
import { type CallContext, foreignSource } from "../context.js";

const PARALLEL_FETCHES = 8;
const MAX_FOREIGN_REPLIES = 1_000;

type Digests = Receipt["items"];

/** Whether a receipt's `items` and its `extras` still stand there unchanged, or why that could not be found out. */
export type Comparison = Fetched<{ items: boolean; extras: boolean }>;

/** Receipts that one fetch can check together: those of one thread, one version of a file, or the same stretch of history. */
const fetchKey = ({ source, kind, thread, items }: Receipt): string =>
  JSON.stringify([source, kind, kind === "thread" ? thread : kind === "file" ? items : Object.keys(items)]);

/**
 * Fetches again what each receipt holds, from its allowed source. With `task`, a comparison that Slack cuts short keeps
 * what it has fetched, and the next one for that task goes on from there.
 */
export async function compareReceipts(
  context: CallContext,
  receipts: { receipt: Receipt; source: ConversationFacts }[],
  task?: string,
): Promise<Map<Receipt, Comparison>> {
  // Each group, as one receipt that holds the items of them all.
  const groups = new Map<string, { receipt: Receipt; source: ConversationFacts }>();
  for (const { receipt, source } of receipts) {
    const items = { ...groups.get(fetchKey(receipt))?.receipt.items, ...receipt.items };
    groups.set(fetchKey(receipt), { receipt: { ...receipt, items }, source });
  }

  const progressKey = (key: string): string => sha256(JSON.stringify([task, key, groups.get(key)?.receipt.items]));
  const found = new Map<string, Fetched<Digests>>();
  const queue = groups.entries();
  let cutShort: Fetched<Digests> | undefined;
  const work = async (): Promise<void> => {
    for (const [key, { receipt, source }] of queue) {
      const kept = task === undefined ? undefined : context.checkProgress.get(progressKey(key));
      const digests = kept ? ok(kept) : (cutShort ?? (await fetchDigests(context, source, receipt)));
      if (!digests.ok && isTransient(digests.error)) cutShort = digests;
      const gone = !digests.ok && (digests.error.kind === "not_found" || digests.error.kind === "unreadable");
      found.set(key, gone ? ok({}) : digests);
    }
  };
  await Promise.all(Array.from({ length: PARALLEL_FETCHES }, work));

  if (task !== undefined) {
    const unfinished = [...found.values()].some((digests) => !digests.ok && isTransient(digests.error));
    for (const [key, digests] of found) {
      if (unfinished && digests.ok) context.checkProgress.set(progressKey(key), digests.value, { noUpdateTTL: true });
      else context.checkProgress.delete(progressKey(key));
    }
  }
  return new Map(
    receipts.map(({ receipt, source }): [Receipt, Comparison] => {
      const fetched = found.get(fetchKey(receipt)) ?? ok<Digests>({});
      if (!fetched.ok) return [receipt, fetched];
      const now = { ...fetched.value, ...nameDigestOf(source) };
      const stand = (then: Digests = {}): boolean => Object.entries(then).every(([id, was]) => now[id] === was);
      return [receipt, ok({ items: stand(receipt.items), extras: stand(receipt.extras) })];
    }),
  );
}

const allDigestsOf = (messages: Message[]): Digests => ({ ...digestsOf(messages), ...extrasOf(messages) });

async function fetchDigests(
  context: CallContext,
  source: ConversationFacts,
  { kind, thread, items }: Receipt,
): Promise<Fetched<Digests>> {
  const ids = Object.keys(items);
  const [first] = ids;
  if (first === undefined) return ok({});
  const foreign = foreignSource(context, source.id);
  if (foreign) {
    const query = { message: thread ?? first, replies: MAX_FOREIGN_REPLIES };
    const fetched = await foreign.platform.fetchThread({ ...source, id: foreign.conversation }, query);
    return fetched.ok ? ok(allDigestsOf(messagesOf(fetched.value))) : fetched;
  }
  if (kind === "file") {
    const digest = await fileDigest(context.workspace, source, first, items[first] ?? "");
    return digest.ok ? ok({ [first]: digest.value }) : digest;
  }
  if (kind === "pins") {
    const pins = await context.workspace.fetchPins(source);
    return pins.ok ? ok(allDigestsOf(pins.value.messages)) : pins;
  }
  const messages = await context.workspace.fetchAgain(source, ids, thread);
  return messages.ok ? ok(allDigestsOf(messages.value)) : messages;
}
