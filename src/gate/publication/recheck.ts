import pLimit from "p-limit";
import { sha256 } from "../../domain/hash.js";
import type { Message } from "../../domain/message.js";
import type { Workspace } from "../../domain/platform.js";
import { type Fetched, fail, isTransient, ok, TOO_MUCH_TO_CHECK } from "../../domain/result.js";
import type { Receipt } from "../../domain/run.js";
import type { QuotaGrant } from "../../domain/store.js";
import type { ConversationFacts } from "../../policy/query.js";
import { atUrgency, type CallContext } from "../context.js";
import { type Digests, digestsOf, extrasOf, nameDigestOf, stillStands } from "./shown.js";

/** The most Slack calls that one check spends on content. Slack allows 50 reads of threads a minute. */
export const RECHECK_BUDGET = 40;
/** Checks with more fetches than this share one budget a minute, so that together they leave room for links. */
const FEW_FETCHES = 8;
const PARALLEL_FETCHES = 8;

export interface Quotation {
  receipt: Receipt;
  /** The receipt's source, which the policy has just allowed. */
  source: ConversationFacts;
}

/** Which parts of a receipt still stand in Slack, or why that could not be found out. */
export type Comparison = Fetched<{ items: boolean; extras: boolean; name: boolean }>;

/** One fetch serves all receipts of the same thread, the same version of a file, or the same stretch of history. */
const fetchKey = ({ source, kind, thread, items }: Receipt): string =>
  JSON.stringify([source, kind, kind === "thread" ? thread : kind === "file" ? items : Object.keys(items)]);

const isListing = ({ items }: Receipt): boolean => Object.keys(items).length === 0;

/** The receipts that one fetch serves. */
interface Batch {
  source: ConversationFacts;
  receipts: [Receipt, ...Receipt[]];
}

const allDigestsOf = (messages: Message[]): Digests => ({ ...digestsOf(messages), ...extrasOf(messages) });

/** Fetches again what a task was quoted, within one budget for the whole check. */
export class Recheck {
  readonly #context: CallContext;
  /** What Slack has now, by receipt id. */
  readonly #found = new Map<string, Fetched<Digests>>();
  #callsLeft = RECHECK_BUDGET;

  /** The fetches wait behind other people's links and publication checks. */
  constructor(context: CallContext) {
    const priority = context.urgency.priority === "background" ? "background" : "read";
    this.#context = atUrgency(context, { ...context.urgency, priority });
  }

  async compare(quotations: Quotation[]): Promise<Map<string, Comparison>> {
    const batches = new Map<string, Batch>();
    for (const { receipt, source } of quotations) {
      if (this.#found.has(receipt.id) || isListing(receipt)) continue;
      const batch = batches.get(fetchKey(receipt));
      if (batch) batch.receipts.push(receipt);
      else batches.set(fetchKey(receipt), { source, receipts: [receipt] });
    }
    // A check that cannot finish fetches nothing, so that it costs other people nothing.
    if (batches.size <= this.#callsLeft) await this.#fetchAll([...batches.values()]);

    return new Map(
      quotations.map(({ receipt, source }): [string, Comparison] => {
        const now = this.#found.get(receipt.id) ?? (isListing(receipt) ? ok({}) : fail(TOO_MUCH_TO_CHECK));
        if (!now.ok) return [receipt.id, now];
        const { name, ...extras } = receipt.extras ?? {};
        const sameName = name === undefined || name === nameDigestOf(source).name;
        const stands = { items: stillStands(receipt.items, now.value), extras: stillStands(extras, now.value) };
        return [receipt.id, ok({ ...stands, name: sameName })];
      }),
    );
  }

  /**
   * If Slack or the quota cuts the work short, what was fetched is kept for the requester's next try.
   * Once Slack has answered a whole budget of calls over all those tries, nothing more is fetched.
   */
  async #fetchAll(batches: Batch[]): Promise<void> {
    const { workspace, checkProgress, checkCalls, urgency } = this.#context;
    const keyOf = ({ source, receipts }: Batch): string =>
      sha256(JSON.stringify([urgency.requester, source.private, source.sharedWith, receipts.map(({ id }) => id)]));
    const check = sha256(
      JSON.stringify([urgency.requester, batches.flatMap(({ receipts }) => receipts.map(({ id }) => id))]),
    );
    let answered = checkCalls.get(check) ?? 0;
    if (answered >= RECHECK_BUDGET) return;
    const quota = await this.#takeQuota(batches.filter((batch) => !checkProgress.has(keyOf(batch))).length);
    let cutShort: Fetched<Digests> | undefined;

    const fetch = async (batch: Batch): Promise<Fetched<Digests>> => {
      const kept = checkProgress.get(keyOf(batch));
      if (kept) return ok(kept);
      if (quota.granted-- <= 0) cutShort ??= fail({ kind: "rate_limited", retryAfterSeconds: quota.retryAfterSeconds });
      if (cutShort) return cutShort;
      const now = await fetchDigests(workspace, batch, () => {
        answered++;
        return this.#callsLeft-- > 0;
      });
      if (now.ok) return now;
      // Slack did not answer the last call.
      answered--;
      if (isTransient(now.error)) cutShort = now;
      return now.error.kind === "not_found" || now.error.kind === "unreadable" ? ok({}) : now;
    };
    const fetched = await pLimit(PARALLEL_FETCHES).map(batches, async (batch) => ({ batch, now: await fetch(batch) }));
    for (const { batch, now } of fetched) {
      for (const { id } of batch.receipts) this.#found.set(id, now);
      if (cutShort && now.ok) checkProgress.set(keyOf(batch), now.value, { noUpdateTTL: true });
      else checkProgress.delete(keyOf(batch));
    }
    if (cutShort) checkCalls.set(check, answered);
    else checkCalls.delete(check);
  }

  async #takeQuota(wanted: number): Promise<QuotaGrant> {
    if (wanted <= FEW_FETCHES) return { granted: Number.POSITIVE_INFINITY, retryAfterSeconds: 0 };
    const { store, workspace, now } = this.#context;
    return store.takeQuota({ bucket: `${workspace.id}:rechecks`, wanted, perMinute: RECHECK_BUDGET, nowMs: now() });
  }
}

/** What Slack has now in the place of a batch's items. `mayCall` is asked before each Slack call. */
async function fetchDigests(
  workspace: Workspace,
  { source, receipts }: Batch,
  mayCall: () => boolean,
): Promise<Fetched<Digests>> {
  const [{ kind, thread }] = receipts;
  const items: Digests = Object.assign({}, ...receipts.map((each) => each.items));
  if (kind === "thread" || kind === "history") {
    const messages = await workspace.fetchAgain(source, Object.keys(items), thread, mayCall);
    return messages.ok ? ok(allDigestsOf(messages.value)) : messages;
  }
  if (!mayCall()) return fail(TOO_MUCH_TO_CHECK);
  if (kind !== "file") {
    const pins = await workspace.fetchPins(source);
    return pins.ok ? ok(allDigestsOf(pins.value.messages)) : pins;
  }
  const [id = "", recorded = ""] = Object.entries(items)[0] ?? [];
  const opened = await workspace.openFile(source, id);
  if (!opened.ok) return opened;
  const { infoDigests } = opened.value;
  // A receipt that covered only a file's name, type and size needs no download.
  const loaded = infoDigests.includes(recorded) ? ok({ digest: recorded }) : await opened.value.load();
  return loaded.ok ? ok({ [id]: loaded.value.digest, [`${id}+`]: infoDigests[0] }) : loaded;
}
