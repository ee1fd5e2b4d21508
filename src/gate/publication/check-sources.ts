import { TOO_MUCH_TO_CHECK } from "../../domain/result.js";
import type { Receipt } from "../../domain/run.js";
import { isPublic } from "../../policy/conversations.js";
import { afterFailedFetch, decisive, objectionTo, UNDECIDED } from "../../policy/decide.js";
import type { Refusal } from "../../policy/rules.js";
import type { Call } from "../runs/call.js";
import type { Comparison } from "./recheck.js";
import { type CheckResult, refusedResult, SavedSources, type Verdict } from "./saved-sources.js";

export type ReceiptStatus = "valid" | "changed" | "revoked";

export interface SourcesCheck extends CheckResult {
  unchanged: boolean;
  receipts: { id: string; status: ReceiptStatus }[];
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
  const compared = content ? await compareAllowed(saved, receipts, verdict) : undefined;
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
  const result = unchecked ? refusedResult(unchecked) : await saved.resultOf("remember", verdict.refusal);
  const unchanged = !early && checked.every(({ status }) => status === "valid");
  return { ...result, unchanged, receipts: checked };
}

const compareAllowed = (
  { recheck }: SavedSources,
  receipts: Receipt[],
  { permissions }: Verdict,
): Promise<Map<string, Comparison>> =>
  recheck.compare(
    receipts.flatMap((receipt) => {
      const source = permissions.get(receipt.source)?.source;
      return source ? { receipt, source } : [];
    }),
  );
