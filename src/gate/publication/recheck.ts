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

const allDigestsOf = (messages: Message[]): Digests => ({ ...digestsOf(messages), ...extrasOf(messages) });

/** Fetches again what a task was quoted, within one budget for the whole check. */
export class Recheck {
  readonly #context: CallContext;
  /** What Slack has now, by receipt id. */
  readonly #found = new Map<string, Fetched<Digests>>();
  #callsLeft = RECHECK_BUDGET;
  #answered = 0;

  /** The fetches wait behind other people's links and publication checks. */
  constructor(context: CallContext) {
    const priority = context.urgency.priority === "background" ? "background" : "read";
    this.#context = atUrgency(context, { ...context.urgency, priority });
  }

  async compare(quotations: Quotation[]): Promise<Map<string, Comparison>> {
    const groups = new Map<string, Quotation[]>();
    for (const quotation of quotations) {
      const { receipt } = quotation;
      if (this.#found.has(receipt.id) || Object.keys(receipt.items).length === 0) continue;
      groups.set(fetchKey(receipt), [...(groups.get(fetchKey(receipt)) ?? []), quotation]);
    }
    // A check that cannot finish fetches nothing, so that it costs other people nothing.
    if (groups.size <= this.#callsLeft) await this.#fetchAll([...groups.values()]);

    return new Map(
      quotations.map(({ receipt, source }): [string, Comparison] => {
        const isListing = Object.keys(receipt.items).length === 0;
        const now = this.#found.get(receipt.id) ?? (isListing ? ok({}) : fail(TOO_MUCH_TO_CHECK));
        if (!now.ok) return [receipt.id, now];
        const { name, ...extras } = receipt.extras ?? {};
        const sameName = name === undefined || name === nameDigestOf(source).name;
        const stands = { items: stillStands(receipt.items, now.value), extras: stillStands(extras, now.value) };
        return [receipt.id, ok({ ...stands, name: sameName })];
      }),
    );
  }

  /**
   * If Slack or the quota cuts the work short, what was fetched is kept, and the requester's next try goes on from there. Once the
   * tries together have used a whole budget, nothing more is fetched. Calls that Slack did not answer do not count.
   */
  async #fetchAll(groups: Quotation[][]): Promise<void> {
    const { checkProgress, checkCalls, urgency } = this.#context;
    const check = sha256(JSON.stringify([urgency.requester, groups.flat().map(({ receipt }) => receipt.id)]));
    const answeredBefore = checkCalls.get(check) ?? 0;
    if (answeredBefore >= RECHECK_BUDGET) return;
    const answeredAtStart = this.#answered;
    const progress = new Map<string, Fetched<Digests>>();
    const keyOf = (group: Quotation[]): string => {
      const audience = [urgency.requester, group[0]?.source.private, group[0]?.source.sharedWith];
      return sha256(JSON.stringify([audience, group.map(({ receipt }) => receipt.id)]));
    };
    const quota = await this.#takeQuota(groups.filter((group) => !checkProgress.has(keyOf(group))).length);
    const overQuota = fail({ kind: "rate_limited", retryAfterSeconds: quota.retryAfterSeconds } as const);
    const queue = groups.values();
    let cutShort: Fetched<Digests> | undefined;
    const work = async (): Promise<void> => {
      for (const group of queue) {
        const receipts = group.map(({ receipt }) => receipt);
        const { source, receipt } = group[0] as Quotation;
        const key = keyOf(group);
        const kept = checkProgress.get(key);
        if (!kept && quota.granted-- <= 0) cutShort ??= overQuota;
        const items = Object.assign({}, ...receipts.map((each) => each.items));
        const now = kept ? ok(kept) : (cutShort ?? (await this.#fetch(source, { ...receipt, items })));
        if (!now.ok && isTransient(now.error)) cutShort = now;
        progress.set(key, now);
        for (const { id } of receipts) this.#found.set(id, now);
      }
    };
    await Promise.all(Array.from({ length: PARALLEL_FETCHES }, work));
    for (const [key, now] of progress) {
      if (cutShort && now.ok) checkProgress.set(key, now.value, { noUpdateTTL: true });
      else checkProgress.delete(key);
    }
    if (cutShort) checkCalls.set(check, answeredBefore + this.#answered - answeredAtStart);
    else checkCalls.delete(check);
  }

  async #takeQuota(wanted: number): Promise<QuotaGrant> {
    if (wanted <= FEW_FETCHES) return { granted: Number.POSITIVE_INFINITY, retryAfterSeconds: 0 };
    const { store, workspace, now } = this.#context;
    return store.takeQuota({ bucket: `${workspace.id}:rechecks`, wanted, perMinute: RECHECK_BUDGET, nowMs: now() });
  }

  async #fetch(source: ConversationFacts, receipt: Receipt): Promise<Fetched<Digests>> {
    let calls = 0;
    const fetched = await fetchDigests(this.#context, source, receipt, () => {
      calls++;
      return this.#callsLeft-- > 0;
    });
    this.#answered += fetched.ok ? calls : calls - 1;
    const isGone = !fetched.ok && (fetched.error.kind === "not_found" || fetched.error.kind === "unreadable");
    return isGone ? ok({}) : fetched;
  }
}

async function fetchDigests(
  context: CallContext,
  source: ConversationFacts,
  { kind, thread, items }: Receipt,
  mayCall: () => boolean,
): Promise<Fetched<Digests>> {
  const { workspace } = context;
  const ids = Object.keys(items);
  const [first = ""] = ids;
  if (kind === "thread" || kind === "history") {
    const messages = await workspace.fetchAgain(source, ids, thread, mayCall);
    return messages.ok ? ok(allDigestsOf(messages.value)) : messages;
  }
  if (!mayCall()) return fail(TOO_MUCH_TO_CHECK);
  if (kind === "file") return fetchFileDigests(workspace, source, first, items[first] ?? "");
  const pins = await workspace.fetchPins(source);
  return pins.ok ? ok(allDigestsOf(pins.value.messages)) : pins;
}

/** A receipt that covered only a file's name, type and size needs no download. */
async function fetchFileDigests(
  workspace: Workspace,
  source: ConversationFacts,
  id: string,
  recorded: string,
): Promise<Fetched<Digests>> {
  const opened = await workspace.openFile(source, id);
  if (!opened.ok) return opened;
  const { infoDigests } = opened.value;
  const loaded = infoDigests.includes(recorded) ? ok({ digest: recorded }) : await opened.value.load();
  return loaded.ok ? ok({ [id]: loaded.value.digest, [`${id}+`]: infoDigests[0] }) : loaded;
}
