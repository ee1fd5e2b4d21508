import type { Marker, Receipt, View } from "../../domain/run.js";
import { afterFailedFetch, decisive, objectionTo, refusalFor } from "../../policy/decide.js";
import { type Advice, adviceFor, hasOpenedUp, viewsNeedingProof } from "../../policy/publication.js";
import type { Refusal } from "../../policy/rules.js";
import type { Judgement, Permission, Route } from "../access/judge.js";
import type { Call } from "../runs/call.js";
import { type Comparison, compareReceipts } from "./digests.js";

/** What both checks say. `advice` comes with every refusal, and a wait with `retry` alone. */
export interface CheckResult {
  allowed: boolean;
  advice?: Advice;
  retryAfterSeconds?: number;
}

/** All that a task has seen, as one call judges it. */
export class SavedSources {
  #views: Promise<View[]> | undefined;
  #receipts: Promise<Receipt[]> | undefined;
  readonly #proofs = new Map<string, Promise<Comparison[]>>();

  /** Without `mayFetch`, a source that has opened up cannot be proved harmless, and is refused. */
  constructor(
    private readonly call: Call,
    private readonly action: "remember" | "publish",
    readonly markers: Marker[],
    private readonly mayFetch = true,
  ) {}

  /** One judgement for each marker, under the stricter of then and now. By default, for the call's own routes. */
  async judge(routes?: Route[]): Promise<Judgement[]> {
    const { judge } = this.call;
    const judged = await Promise.all(
      this.markers.map(({ source, traits }) => judge.decide({ source, action: this.action, recorded: traits, routes })),
    );
    return this.settle(judged);
  }

  /** Adds the rules on what was read from each source, and decides again on facts that have aged. */
  async settle(judgements: Judgement[]): Promise<Judgement[]> {
    const withContent = (all: Judgement[]): Promise<Judgement[]> =>
      Promise.all(all.map(async (each) => (each.allow && (await this.#refuseContent(each))) || each));
    const before = await withContent(judgements);
    const after = await this.call.judge.confirm(before);
    // The new facts may show that a source has just opened up.
    return after === before ? before : withContent(after);
  }

  audit(judgements: Judgement[]): void {
    for (const [index, judgement] of judgements.entries())
      this.call.ledger.audit(this.markers[index]?.source, judgement);
  }

  async resultOf(refusals: Refusal[]): Promise<CheckResult> {
    const refused = decisive(refusals);
    if (!refused) return { allowed: true };
    if (refused.retryAfterSeconds !== undefined) return refusedResult(refused);
    // The same facts serve, so this costs no lookup.
    const direct = await this.judge([{ requester: this.call.run.requester, destinations: ["direct"] }]);
    const privately = decisive(direct.filter((each) => !each.allow));
    return { allowed: false, advice: adviceFor(refused, privately) };
  }

  async #refuseContent(permission: Permission): Promise<Refusal | undefined> {
    const { source, live } = permission;
    const filesOff = this.call.judge.objection(this.action, { holdsFile: true });
    if (filesOff && (await this.#receiptsOf(source.id)).some(({ kind }) => kind === "file")) return filesOff;
    // Only what is now public though recorded as private, or is now shared, can have opened up.
    if (source.private === live.private && !live.shared) return undefined;

    this.#views ??= this.call.context.store.views(this.call.run);
    const views = (await this.#views).filter((view) => view.source === source.id);
    const needingProof = permission.routes.flatMap((route) => viewsNeedingProof({ ...route, views, live }));
    if (needingProof.length === 0) return undefined;
    if (!this.mayFetch || needingProof.some(({ checkable }) => !checkable)) return refusalFor({ stillStands: false });

    const proof = this.#proofs.get(source.id) ?? this.#compareEarlierReads(permission);
    this.#proofs.set(source.id, proof);
    const compared = await proof;
    const later = compared
      .flatMap((each) => (each.ok ? [] : afterFailedFetch(each.error)))
      .find((each) => each.retryAfterSeconds);
    const stands = compared.every((each) => (each.ok ? each.value.items && each.value.extras : later !== undefined));
    return objectionTo({ stillStands: stands }) ?? later;
  }

  async #compareEarlierReads({ source, live }: Permission): Promise<Comparison[]> {
    const receipts = (await this.#receiptsOf(source.id)).filter(({ traits }) => hasOpenedUp(traits, live));
    const compared = await compareReceipts(
      this.call.context,
      receipts.map((receipt) => ({ receipt, source })),
    );
    return [...compared.values()];
  }

  async #receiptsOf(source: string): Promise<Receipt[]> {
    this.#receipts ??= this.call.context.store.receipts(this.call.run);
    return (await this.#receipts).filter((receipt) => receipt.source === source);
  }
}

/** For a refusal that holds for every destination. */
export const refusedResult = (refusal: Refusal): CheckResult => ({
  allowed: false,
  advice: adviceFor(refusal, refusal),
  retryAfterSeconds: refusal.retryAfterSeconds,
});

/**
 * A run that can write somewhere unaided never asks before it does, and its model remembers all that the task has
 * seen. So it reads only while all of that may go there. A refusal is audited under the source that caused it.
 */
export async function refuseUnaidedRun(call: Call): Promise<{ source?: string; refusal: Refusal } | undefined> {
  const { requester, destinations } = call.run;
  if (destinations.length === 0) return undefined;
  const saved = new SavedSources(call, "publish", await call.context.store.markers(call.run));
  const judged = await saved.judge([{ requester, destinations }]);
  const refusal = decisive(judged.filter((each) => !each.allow));
  return refusal && { source: saved.markers[judged.indexOf(refusal)]?.source, refusal };
}
