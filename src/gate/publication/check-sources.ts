import { type Fetched, ok } from "../../domain/result.js";
import type { Receipt } from "../../domain/run.js";
import { messagesOf } from "../../domain/thread.js";
import type { Place } from "../../policy/decide.js";
import { afterFailedLookup } from "../../policy/faults.js";
import type { Refusal } from "../../policy/rules.js";
import type { Judgement } from "../access/judge.js";
import { digestsOf } from "../access/reads.js";
import { foreignSource } from "../context.js";
import type { Call } from "../runs/call.js";
import { judgeSources, summarise } from "./check-publication.js";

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
  const receipts = await call.context.store.receipts(call.run);
  const judged = await judgeSources(call, await call.context.store.markers(call.run));
  const { digests, failures } = await fetchAll(call, receipts, judged);
  const judgements = await confirmAll(call, judged);

  const statusOf = (receipt: Receipt): ReceiptStatus => {
    const now = digests.get(fetchKey(receipt));
    // What could not be checked counts as revoked: the host then starts afresh, or waits if it is told how long.
    if (!now || !judgements.get(receipt.source)?.allow) return "revoked";
    return Object.entries(receipt.items).every(([item, digest]) => now[item] === digest) ? "valid" : "changed";
  };
  const checked = receipts.map((receipt) => ({ id: receipt.id, status: statusOf(receipt) }));
  return {
    ...summarise(call, [...judgements.values(), ...failures]),
    unchanged: checked.every(({ status }) => status === "valid"),
    receipts: checked,
  };
}

/** The present digests of every allowed source's receipts, by `fetchKey`. */
async function fetchAll(
  call: Call,
  receipts: Receipt[],
  judgements: Map<string, Judgement>,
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
      const judgement = judgements.get(group.source) ?? { allow: false, rule: "source-unseen" };
      if (!judgement.allow) {
        failures.push(judgement);
        continue;
      }
      const now = await fetchDigests(call, judgement.source, group);
      if (now.ok) digests.set(key, now.value);
      else if (now.error.kind === "not_found" || now.error.kind === "unreadable") digests.set(key, {});
      else {
        const refusal = afterFailedLookup([now.error]);
        failures.push(refusal);
        call.ledger.audit(
          group.source,
          refusal.rule === "lookup-failed" ? { allow: false, rule: "fetch-failed" } : refusal,
        );
      }
    }
  };
  await Promise.all(Array.from({ length: PARALLEL_FETCHES }, work));
  return { digests, failures };
}

/** Checked again after slow fetches: the requester may have left a channel meanwhile. */
async function confirmAll(call: Call, judgements: Map<string, Judgement>): Promise<Map<string, Judgement>> {
  const confirm = async ([source, judgement]: [string, Judgement]): Promise<[string, Judgement]> => {
    if (!judgement.allow) return [source, judgement];
    const confirmed = await call.judge.confirm(judgement);
    if (!confirmed.allow) call.ledger.audit(source, confirmed);
    return [source, confirmed];
  };
  return new Map(await Promise.all([...judgements].map(confirm)));
}

async function fetchDigests(
  { context }: Call,
  source: Place,
  { kind, thread, items }: Receipt,
): Promise<Fetched<Digests>> {
  const ids = Object.keys(items);
  const [first] = ids;
  if (first === undefined) return ok({});
  const foreign = foreignSource(context, source.id);
  if (foreign) {
    const query = { message: thread ?? first, replies: MAX_FOREIGN_REPLIES };
    const fetched = await foreign.platform.fetchThread({ ...source, id: foreign.conversation }, query);
    return fetched.ok ? ok(digestsOf(messagesOf(fetched.value))) : fetched;
  }
  if (kind === "file") {
    const file = await context.workspace.openFile(source, first);
    return file.ok ? ok({ [first]: file.value.digest }) : file;
  }
  if (kind === "pins") {
    const pins = await context.workspace.fetchPins(source);
    return pins.ok ? ok(digestsOf(pins.value.messages)) : pins;
  }
  const messages = await context.workspace.fetchAgain(source, ids, thread);
  return messages.ok ? ok(digestsOf(messages.value)) : messages;
}
