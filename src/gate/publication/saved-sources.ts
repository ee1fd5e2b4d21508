import { TOO_MUCH_TO_CHECK } from "../../domain/result.js";
import type { Json, Marker, Receipt, Sighting } from "../../domain/run.js";
import { afterFailedFetch, decide, decisive, refusalFor } from "../../policy/decide.js";
import { type DueRecheck, dueRechecks, exposesUnquoted, isRead, mayNeedRecheck } from "../../policy/new-audience.js";
import type { Action } from "../../policy/query.js";
import { type Decision, isLater, type Refusal } from "../../policy/rules.js";
import type { Judgement, Permission } from "../access/judge.js";
import type { Call } from "../runs/call.js";
import { type Comparison, Recheck } from "./recheck.js";

/** The most audit rows that one check writes, so that a long task does not fill the store. */
const MAX_AUDIT_ROWS = 20;

type PassingOn = Extract<Action, "remember" | "publish" | "share">;

/** A refusal, with the source that it is about, if there is one. */
export type SourceRefusal = Refusal & { source?: string };

export interface Verdict {
  /** The decision on each source. A decision that concerns no source stands under `undefined`. */
  decisions: Map<string | undefined, Decision & { facts?: Json }>;
  /** The sources that were looked up and allowed. */
  permissions: Map<string, Permission>;
  /** The refusal that speaks for all, if any source was refused. */
  refusal?: SourceRefusal;
}

/** What must be fetched again before a judgement on a source can stand, and what to record if it does. */
interface Plan {
  judgement: Judgement;
  due: DueRecheck[];
  records: Sighting[];
}

/** The sources that a task has seen, for one call that has to judge them again. */
export class SavedSources {
  readonly recheck: Recheck;
  readonly #receipts = new Map<string, Promise<Receipt[]>>();
  #withFiles: Promise<Set<string>> | undefined;

  private constructor(
    private readonly call: Call,
    readonly markers: Marker[],
  ) {
    this.recheck = new Recheck(call.context);
  }

  static async of(call: Call): Promise<SavedSources> {
    return new SavedSources(call, await call.context.store.markers(call.run));
  }

  /** Whether the task has read anything, beyond what its host showed it of an origin. */
  get hasRead(): boolean {
    return this.markers.some(({ sightings }) => sightings.some(isRead));
  }

  /**
   * Decides on each source with fresh facts. One that was private or shared when it was seen still counts as that.
   * Without `destinations`, the sources must reach everywhere that the call's task can write. Asking again in the same
   * call repeats no lookup that is still fresh.
   */
  async judge(action: PassingOn, destinations?: string[]): Promise<Verdict> {
    const { judge, run, context } = this.call;
    const to = destinations ?? judge.destinations;
    const spared = action === "publish" || this.markers.length === 0 ? this.#staysInOrigin(action, to) : undefined;
    if (spared) return this.verdictForAll(spared);

    this.#withFiles ??= this.hasRead ? context.store.sourcesOfFiles(run) : Promise.resolve(new Set());
    const withFiles = await this.#withFiles;
    let judged = await Promise.all(
      this.markers.map(({ source, traits }) =>
        judge.decide({ source, action, recorded: traits, holdsFile: withFiles.has(source), destinations }),
      ),
    );
    // Rechecks take time, so facts may age meanwhile. Fresh facts may then show that a source has just opened up.
    for (let rechecked: Judgement[] | undefined; judged !== rechecked; judged = await judge.confirm(rechecked))
      rechecked = await this.#forNewAudiences(judged);

    const decisions: Verdict["decisions"] = new Map(judged.map((each, at) => [this.markers[at]?.source, each]));
    if (decisions.get(run.origin)?.rule === "source-unseen") {
      const stays = this.#staysInOrigin(action, to, "hidden");
      if (stays) decisions.set(run.origin, stays);
    }
    return {
      decisions,
      permissions: new Map(judged.flatMap((each) => (each.allow ? [[each.source.id, each] as const] : []))),
      refusal: decisive([...decisions].flatMap(([source, each]) => (each.allow ? [] : { ...each, source }))),
    };
  }

  /** The verdict when one decision holds for every source. */
  verdictForAll(decision: Decision): Verdict {
    const sources = this.markers.length > 0 ? this.markers.map(({ source }) => source) : [undefined];
    const decisions = new Map(sources.map((source) => [source, decision]));
    return { decisions, permissions: new Map(), refusal: decision.allow ? undefined : decision };
  }

  /** Audits a verdict. If it has too many decisions, the refusals are kept first, and then the private sources. */
  audit({ decisions, permissions }: Verdict, rows: "all" | "refusals" = "all"): void {
    const rank = ([source = "", { allow }]: [string | undefined, Decision]): number =>
      allow ? (permissions.get(source)?.source.private ? 1 : 2) : 0;
    const wanted = [...decisions].filter(([, { allow }]) => rows === "all" || !allow);
    const kept = new Set(wanted.toSorted((a, b) => rank(a) - rank(b)).slice(0, MAX_AUDIT_ROWS));
    for (const row of wanted) if (kept.has(row)) this.call.ledger.audit(...row);
  }

  /** Allows an answer that stays in the origin, its only source. `hidden` is for an origin that no credential can see: it is judged alone. */
  #staysInOrigin(action: PassingOn, destinations: string[], hidden?: "hidden"): Decision | undefined {
    const { origin, turn } = this.call.run;
    if (action === "share") return undefined;
    const task = {
      origin,
      markers: hidden ? this.markers.filter(({ source }) => source === origin) : this.markers,
      // A turn's private answer is shown in the origin too, to the requester alone.
      destinations: destinations.map((to) => (turn && to === "direct" ? origin : to)),
      originHidden: hidden !== undefined,
    };
    const decision = decide({ action, facts: { task }, rules: this.call.rules });
    return decision.allow ? decision : undefined;
  }

  /** Refuses each allowed source whose text would reach a new audience and cannot be shown to stand unchanged. */
  async #forNewAudiences(judgements: Judgement[]): Promise<Judgement[]> {
    const plans = await Promise.all(judgements.map((each, at) => this.#plan(each, this.markers[at]?.sightings ?? [])));
    const compared = await this.recheck.compare(
      plans.flatMap(({ judgement, due }) =>
        judgement.allow ? due.map(({ receipt }) => ({ receipt, source: judgement.source })) : [],
      ),
    );
    return plans.map(({ judgement, due, records }) => {
      const refusal = decisive(due.flatMap((each) => refuseRecheck(each, compared.get(each.receipt.id)) ?? []));
      if (!refusal) for (const record of records) this.call.ledger.addSighting(record);
      return refusal ?? judgement;
    });
  }

  async #plan(judgement: Judgement, sightings: Sighting[]): Promise<Plan> {
    const nothing = { judgement, due: [], records: [] };
    if (!judgement.allow) return nothing;
    const audiences = judgement.routes.map((route) => ({ ...route, live: judgement.live }));
    if (audiences.some((to) => exposesUnquoted(sightings, to)))
      return { ...nothing, judgement: refusalFor({ unproved: "opened-up" }) };
    if (!audiences.some((to) => mayNeedRecheck(sightings, to))) return nothing;

    const { context, run } = this.call;
    const { id } = judgement.source;
    const loading = this.#receipts.get(id) ?? context.store.receipts(run, id);
    this.#receipts.set(id, loading);
    const receipts = await loading;
    const rechecks = audiences.map((to) => dueRechecks(receipts, sightings, to));
    return {
      judgement,
      due: rechecks.flatMap(({ due }) => due),
      records: rechecks.flatMap(({ record }) => record ?? []),
    };
  }
}

/** A rename refuses a receipt only if the source has opened up, since its newcomers never saw the old name. */
function refuseRecheck({ cause }: DueRecheck, comparison: Comparison | undefined): Refusal | undefined {
  if (comparison?.ok) {
    const { items, extras, name } = comparison.value;
    if (items && extras && (name || cause === "other-requester")) return undefined;
  } else if (comparison) {
    if (comparison.error === TOO_MUCH_TO_CHECK) return refusalFor({ unproved: "over-budget" });
    const failure = afterFailedFetch(comparison.error);
    if (isLater(failure)) return failure;
  }
  return refusalFor({ unproved: cause });
}

/**
 * A run that can write somewhere unaided never asks before it does, and its model remembers all that the task has
 * seen. So it reads only while all of that may go there. A refusal is audited under the source that caused it.
 */
export async function refuseUnaidedRun(call: Call): Promise<SourceRefusal | undefined> {
  const { destinations } = call.run;
  if (destinations.length === 0) return undefined;
  return (await (await SavedSources.of(call)).judge("publish", destinations)).refusal;
}
