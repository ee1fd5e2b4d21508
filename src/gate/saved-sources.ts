import { type Fetched, ok } from "../model/result.js";
import type { Receipt } from "../model/run.js";
import type { Place } from "../policy/decide.js";
import { type Call, digestsOf } from "./call.js";
import { foreignSource } from "./parts.js";
import { judgeSources, summarise } from "./publication.js";
import { longestWait } from "./references.js";
import { messagesOf } from "./thread-block.js";

const PARALLEL_FETCHES = 8;
const MAX_FOREIGN_REPLIES = 1_000;

export type ReceiptStatus = "valid" | "changed" | "revoked";

export interface SourcesCheck {
  allowed: boolean;
  unchanged: boolean;
  receipts: { id: string; status: ReceiptStatus }[];
  retryAfterSeconds?: number;
}

/** Receipts that one fetch can check together: those of one thread, one file, or the same stretch of history. */
const fetchKey = ({ source, kind, thread, items }: Receipt): string =>
  JSON.stringify([source, kind, kind === "thread" ? thread : Object.keys(items).sort()]);

export async function checkSources(call: Call): Promise<SourcesCheck> {
  // Receipts first: a read that lands in between then adds a marker to check, never a receipt without one.
  const receipts = await call.parts.store.receipts(call.run);
  const verdicts = await judgeSources(call, await call.parts.store.markers(call.run));

  const groups = new Map<string, Receipt[]>();
  for (const receipt of receipts) {
    const key = fetchKey(receipt);
    if (!groups.has(key)) groups.set(key, []);
    groups.get(key)?.push(receipt);
  }
  const statuses = new Map<string, ReceiptStatus>();
  const waits: number[] = [];
  const queue = groups.values();
  const work = async (): Promise<void> => {
    for (const group of queue) {
      const [first] = group;
      const verdict = first && verdicts.get(first.source);
      if (!first || !verdict?.allow) continue;
      const ids = [...new Set(group.flatMap(({ items }) => Object.keys(items)))];
      const now = ids.length > 0 ? await fetchDigests(call, verdict.source, first, ids) : ok<Receipt["items"]>({});
      if (!now.ok && now.error.kind !== "not_found" && now.error.kind !== "unreadable") {
        if (now.error.kind === "rate_limited") waits.push(now.error.retryAfterSeconds);
        call.audit(first.source, { allow: false, rule: "fetch-failed" });
        continue;
      }
      for (const { id, items } of group) {
        const same = now.ok && Object.entries(items).every(([item, digest]) => now.value[item] === digest);
        statuses.set(id, same ? "valid" : "changed");
      }
    }
  };
  await Promise.all(Array.from({ length: PARALLEL_FETCHES }, work));

  // What could not be checked counts as revoked: the host then starts afresh, or waits if it is told how long.
  const checked = receipts.map(({ id }) => ({ id, status: statuses.get(id) ?? "revoked" }));
  const { allowed, retryAfterSeconds } = summarise(call, [...verdicts.values()]);
  return {
    allowed: allowed && checked.every(({ status }) => status !== "revoked"),
    unchanged: checked.every(({ status }) => status === "valid"),
    receipts: checked,
    retryAfterSeconds: longestWait([retryAfterSeconds, ...waits]),
  };
}

async function fetchDigests(
  { parts }: Call,
  source: Place,
  { kind, thread }: Receipt,
  ids: string[],
): Promise<Fetched<Receipt["items"]>> {
  const [first = ""] = ids;
  const foreign = foreignSource(parts, source.id);
  if (foreign) {
    const query = { message: thread ?? first, replies: MAX_FOREIGN_REPLIES };
    const fetched = await foreign.platform.fetchThread({ ...source, id: foreign.conversation }, query);
    return fetched.ok ? ok(digestsOf(messagesOf(fetched.value))) : fetched;
  }
  if (kind === "file") {
    const file = await parts.workspace.openFile(source, first);
    return file.ok ? ok({ [first]: file.value.digest }) : file;
  }
  const messages = await (kind === "pins"
    ? parts.workspace.fetchPins(source)
    : parts.workspace.fetchAgain(source, ids, thread));
  return messages.ok ? ok(digestsOf(messages.value)) : messages;
}
