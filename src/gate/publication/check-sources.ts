import type { Receipt } from "../../domain/run.js";
import { isPublic } from "../../policy/conversations.js";
import { afterFailedFetch, decisive, UNDECIDED } from "../../policy/decide.js";
import type { Refusal } from "../../policy/rules.js";
import type { Judgement, Permission } from "../access/judge.js";
import { atUrgency } from "../context.js";
import type { Call } from "../runs/call.js";
import { type Comparison, compareReceipts } from "./digests.js";
import { type CheckResult, refusedResult, SavedSources } from "./saved-sources.js";

export type ReceiptStatus = "valid" | "changed" | "revoked";

export interface SourcesCheck extends CheckResult {
  unchanged: boolean;
  receipts: { id: string; status: ReceiptStatus }[];
}

const permissionsIn = (judgements: Judgement[]): Map<string, Permission> =>
  new Map(judgements.flatMap((each) => (each.allow ? [[each.source.id, each] as const] : [])));

/** Without `content`, access alone is judged, and each receipt of an allowed source counts as valid. */
export async function checkSources(call: Call, stopped: Refusal | undefined, content: boolean): Promise<SourcesCheck> {
  const { run, context, ledger } = call;
  // Receipts first: a read that lands in between then adds a marker to check, never a receipt without one.
  const receipts = await context.store.receipts(run);
  const saved = new SavedSources(call, "remember", await context.store.markers(run), content);
  const first = stopped ? saved.markers.map(() => stopped) : await saved.judge();
  const compared = content ? await compareAllowed(call, receipts, permissionsIn(first)) : undefined;
  // Judged again after slow fetches: the requester may have left a channel meanwhile.
  const judged = content ? await saved.settle(first) : first;
  saved.audit(judged);
  if (stopped && judged.length === 0) ledger.audit(undefined, stopped);

  const allowed = permissionsIn(judged);
  const marked = new Set(saved.markers.map(({ source }) => source));
  const unproved = new Map<string, Refusal>();
  const checked = receipts.map((receipt): SourcesCheck["receipts"][number] => {
    const { id, source } = receipt;
    const permission = allowed.get(source);
    const same = compared?.get(receipt);
    // No marker stands for it, so nothing has judged its source.
    if (!marked.has(source)) unproved.set(source, UNDECIDED);
    if (!permission) return { id, status: "revoked" };
    if (!same || same.ok) return { id, status: same?.value.items === false ? "changed" : "valid" };
    // The bot's removal from a channel that is still public takes nothing from the requester or the audience.
    if (same.error.kind !== "no_access" || !isPublic(permission.live))
      unproved.set(source, afterFailedFetch(same.error));
    return { id, status: "revoked" };
  });
  for (const [source, cause] of unproved) ledger.audit(source, cause);

  const refusals = judged.filter((each) => !each.allow);
  const unchecked = stopped ?? (refusals.length === 0 ? decisive([...unproved.values()]) : undefined);
  const result = unchecked ? refusedResult(unchecked) : await saved.resultOf(refusals);
  return { ...result, unchanged: checked.every(({ status }) => status === "valid"), receipts: checked };
}

/** A long task's many fetches must not go ahead of other people's links. */
function compareAllowed(
  { context, run }: Call,
  receipts: Receipt[],
  allowed: Map<string, Permission>,
): Promise<Map<Receipt, Comparison>> {
  const priority = context.urgency.priority === "background" ? "background" : "read";
  const wanted = receipts.flatMap((receipt) => {
    const source = allowed.get(receipt.source)?.source;
    return source ? { receipt, source } : [];
  });
  return compareReceipts(atUrgency(context, { ...context.urgency, priority }), wanted, run.task);
}
