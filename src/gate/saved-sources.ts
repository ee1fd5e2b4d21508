import { type Fetched, ok } from "../domain/result.js";
import type { Receipt } from "../domain/run.js";
import type { Place } from "../policy/decide.js";
import { type Call, digestsOf } from "./call.js";
import { foreignSource } from "./parts.js";
import { judgeSources, summarise } from "./publication.js";
import { messagesOf } from "./thread-block.js";
import { type Refusal, refusalFor, type Verdict } from "./wave.js";

const PARALLEL_FETCHES = 8;
const MAX_FOREIGN_REPLIES = 1_000;

export type ReceiptStatus = "valid" | "changed" | "revoked";

export interface SourcesCheck {
  allowed: boolean;
  unchanged: boolean;
  receipts: { id: string; status: ReceiptStatus }[];
  retryAfterSeconds?: number;
}

type Digests = Receipt["items"];

/** Receipts that one fetch can check together: those of one thread, one file, or the same stretch of history. */
const fetchKey = ({ source, kind, thread, items }: Receipt): string =>
  JSON.stringify([source, kind, kind === "thread" ? thread : Object.keys(items)]);

export async function checkSources(call: Call): Promise<SourcesCheck> {
  // Receipts first: a read that lands in between then adds a marker to check, never a receipt without one.
  const receipts = await call.parts.store.receipts(call.run);
  const judged = await judgeSources(call, await call.parts.store.markers(call.run));
  const { digests, failures } = await fetchAll(call, receipts, judged);
  const verdicts = await confirmAll(call, judged);

  const statusOf = (receipt: Receipt): ReceiptStatus => {
    const now = digests.get(fetchKey(receipt));
    // What could not be checked counts as revoked: the host then starts afresh, or waits if it is told how long.
    if (!now || !verdicts.get(receipt.source)?.allow) return "revoked";
    return Object.entries(receipt.items).every(([item, digest]) => now[item] === digest) ? "valid" : "changed";
  };
  const checked = receipts.map((receipt) => ({ id: receipt.id, status: statusOf(receipt) }));
  return {
    ...summarise(call, [...verdicts.values(), ...failures]),
    unchanged: checked.every(({ status }) => status === "valid"),
    receipts: checked,
  };
}

/** The present digests of every allowed source's receipts, by `fetchKey`. */
async function fetchAll(
  call: Call,
  receipts: Receipt[],
  verdicts: Map<string, Verdict>,
): Promise<{ digests: Map<string, Digests>; failures: Refusal[] }> {
  // Each group, as one receipt that holds the items of them all.
  const groups = new Map<string, Receipt>();
  for (const receipt of receipts) {
    const key = fetchKey(receipt);
    groups.set(key, { ...receipt, items: { ...groups.get(key)?.items, ...receipt.items } });
  }
  const digests = new Map<string, Digests>();
  const failures: Refusal[] = [];
  const queue = groups.entries();
  const work = async (): Promise<void> => {
    for (const [key, group] of queue) {
      const verdict = verdicts.get(group.source) ?? { allow: false, rule: "source-unseen" };
      if (!verdict.allow) {
        failures.push(verdict);
        continue;
      }
      const now = await fetchDigests(call, verdict.source, group);
      if (now.ok) digests.set(key, now.value);
      else if (now.error.kind === "not_found" || now.error.kind === "unreadable") digests.set(key, {});
      else {
        const refusal = refusalFor([now.error]);
        failures.push(refusal);
        call.audit(group.source, refusal.rule === "lookup-failed" ? { allow: false, rule: "fetch-failed" } : refusal);
      }
    }
  };
  await Promise.all(Array.from({ length: PARALLEL_FETCHES }, work));
  return { digests, failures };
}

/** Checked again after slow fetches: the requester may have left a channel meanwhile. */
async function confirmAll(call: Call, verdicts: Map<string, Verdict>): Promise<Map<string, Verdict>> {
  const confirm = async ([source, verdict]: [string, Verdict]): Promise<[string, Verdict]> => {
    if (!verdict.allow) return [source, verdict];
    const confirmed = await call.confirm(verdict);
    if (!confirmed.allow) call.audit(source, confirmed);
    return [source, confirmed];
  };
  return new Map(await Promise.all([...verdicts].map(confirm)));
}

async function fetchDigests(
  { parts }: Call,
  source: Place,
  { kind, thread, items }: Receipt,
): Promise<Fetched<Digests>> {
  const ids = Object.keys(items);
  const [first] = ids;
  if (first === undefined) return ok({});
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
  if (kind === "pins") {
    const pins = await parts.workspace.fetchPins(source);
    return pins.ok ? ok(digestsOf(pins.value.messages)) : pins;
  }
  const messages = await parts.workspace.fetchAgain(source, ids, thread);
  return messages.ok ? ok(digestsOf(messages.value)) : messages;
}
