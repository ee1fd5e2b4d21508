// What a host that takes each step by itself asks before it sends an answer or reuses a memory. In each function,
// `stopped` is the manager's switch or rule against the run, if there is one.

import { sha256 } from "../../domain/hash.js";
import { TOO_MUCH_TO_CHECK } from "../../domain/result.js";
import type { Receipt } from "../../domain/run.js";
import type { CheckedLinks } from "../../markdown/safe-text.js";
import { isPublic } from "../../policy/conversations.js";
import { afterFailedFetch, decisive, objectionTo, refusalFor, UNDECIDED } from "../../policy/decide.js";
import { type Advice, adviceFor } from "../../policy/publication.js";
import { isLater, type Refusal } from "../../policy/rules.js";
import type { Call } from "../runs/call.js";
import { checkLinks, permalinksRead } from "./known-links.js";
import { SavedSources, type Verdict } from "./saved-sources.js";

/** `advice` comes with every refusal, and a wait with `retry` alone. */
interface CheckResult {
  allowed: boolean;
  advice?: Advice;
  retryAfterSeconds?: number;
}

export type Publication = CheckResult & Partial<CheckedLinks>;

type ReceiptStatus = "valid" | "changed" | "revoked";

export interface SourcesCheck extends CheckResult {
  unchanged: boolean;
  receipts: { id: string; status: ReceiptStatus }[];
}

export interface CheckedPiece extends CheckedLinks {
  /** Differs whenever the store holds something that an earlier publication check did not judge. */
  taskState: string;
}

/** For a refusal that holds for every destination. */
const refusedEverywhere = (refusal: Refusal): CheckResult => ({ allowed: false, ...adviceFor(refusal, refusal) });

/** Adds to a refusal what the host can do about it, which depends on whether the requester alone may have it all. */
async function resultOf(
  saved: SavedSources,
  action: "publish" | "remember",
  { refusal }: Verdict,
): Promise<CheckResult> {
  if (!refusal) return { allowed: true };
  if (isLater(refusal)) return refusedEverywhere(refusal);
  return { allowed: false, ...adviceFor(refusal, (await saved.judge(action, ["direct"])).refusal) };
}

export async function checkPublication(
  call: Call,
  stopped: Refusal | undefined,
  { destination, text }: { destination: string; text?: string },
): Promise<Publication> {
  const { run, context } = call;
  const [saved, links] = await Promise.all([
    SavedSources.of(call),
    text === undefined ? undefined : checkAnswerLinks(call, text),
  ]);
  const early = stopped ?? objectionTo({ privateToOrigin: run.turn?.private && destination === run.origin });
  const verdict = early ? saved.verdictForAll(early) : await saved.judge("publish");
  saved.audit(verdict);
  // From now on the host may hold a memory of this task, and `check_sources` must not take it for a lost one.
  if (!verdict.refusal && !saved.hasRead) await context.store.knowTask(run);
  const result = stopped ? refusedEverywhere(stopped) : await resultOf(saved, "publish", verdict);
  return { ...result, unknownLinks: links?.unknownLinks, safeText: result.allowed ? links?.safeText : undefined };
}

/** Without `content`, only what would reach a new audience is fetched, and an allowed source's receipts count as valid. */
export async function checkSources(call: Call, stopped: Refusal | undefined, content: boolean): Promise<SourcesCheck> {
  const { run, context } = call;
  // Receipts first: a read that lands in between then adds a marker to check, never a receipt without one.
  const receipts = await context.store.receipts(run);
  const saved = await SavedSources.of(call);
  // The memory of a task that has left no trace here may come from a store that is gone.
  const isKnown = saved.hasRead || receipts.length > 0 || (await context.store.taskStatus(run)).known;
  const early = stopped ?? objectionTo({ unrecorded: isKnown ? undefined : "memory" });
  let verdict = early ? saved.verdictForAll(early) : await saved.judge("remember");
  const allowed = receipts.flatMap((receipt) => {
    const source = verdict.permissions.get(receipt.source)?.source;
    return source ? { receipt, source } : [];
  });
  const compared = content ? await saved.recheck.compare(allowed) : undefined;
  // Judged again after slow fetches: the requester may have left a channel meanwhile.
  if (content && !early) verdict = await saved.judge("remember");
  saved.audit(verdict);

  const marked = new Set(saved.markers.map(({ source }) => source));
  const unproved = new Map<string, Refusal>();
  function statusOf({ id, source }: Receipt): ReceiptStatus {
    const permission = verdict.permissions.get(source);
    // A receipt whose source has no marker has not been judged, so the check cannot pass yet.
    if (!marked.has(source)) unproved.set(source, UNDECIDED);
    if (!permission) return "revoked";
    if (!compared) return "valid";
    const same = compared.get(id);
    if (same?.ok) return same.value.items ? "valid" : "changed";
    if (!same || same.error === TOO_MUCH_TO_CHECK) return "revoked";
    // The bot's removal from a channel that is still public takes nothing from the requester or the audience.
    if (same.error.kind !== "no_access" || !isPublic(permission.live))
      unproved.set(source, afterFailedFetch(same.error));
    return "revoked";
  }
  const checked = receipts.map((receipt) => ({ id: receipt.id, status: statusOf(receipt) }));
  saved.audit({ decisions: unproved, permissions: new Map() });

  const unchecked = early ?? (verdict.refusal ? undefined : decisive([...unproved.values()]));
  const result = unchecked ? refusedEverywhere(unchecked) : await resultOf(saved, "remember", verdict);
  const unchanged = !early && checked.every(({ status }) => status === "valid");
  return { ...result, unchanged, receipts: checked };
}

/** Makes the links of an answer inert, unless the task knows them. It makes no Slack call. */
export async function checkAnswerLinks({ run, context, ledger, rules }: Call, text: string): Promise<CheckedLinks> {
  const { store, workspace } = context;
  const links = await checkLinks(text, {
    knownAmong: (hashes) => store.knownUrls(run, hashes),
    readAmong: (urls) => permalinksRead(urls, run.origin, workspace, () => store.receipts(run)),
    trustedLinks: rules.trusted_links,
  });
  ledger.count({ unknownLinks: links.unknownLinks.length });
  return links;
}

/** Checks the links of a streamed answer so far. This check allows nothing, so it is audited only if it finds an unknown link. */
export async function checkPiece(call: Call, text: string): Promise<CheckedPiece> {
  const { run, state, context, ledger } = call;
  const { store } = context;
  const [links, ...seen] = await Promise.all([
    checkAnswerLinks(call, text),
    store.markers(run),
    store.receiptCount(run),
  ]);
  if (links.unknownLinks.length > 0) ledger.audit(undefined, refusalFor({ hasUnknownLink: true }));
  return { ...links, taskState: sha256(JSON.stringify([seen, state.rulesVersion, objectionTo({ switches: state })])) };
}
