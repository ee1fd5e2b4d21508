import type { Person, Traits } from "../../domain/facts.js";
import type { RunState } from "../../domain/run.js";
import { decide, type Place, stricter } from "../../policy/decide.js";
import { afterFailedLookup } from "../../policy/faults.js";
import { type AllowRule, type Refusal, refusal } from "../../policy/rules.js";
import type { GateContext } from "../context.js";
import { LiveFacts } from "../facts/live-facts.js";

export const MAX_FACTS_AGE_MS = 3_000;

/** The policy has allowed a source, for every destination. */
export interface Permission {
  allow: true;
  rule: AllowRule;
  source: Place;
  requester: Person;
}

export type Judgement = Permission | Refusal;

export interface Question {
  requester: string;
  origin: string;
  /** Everywhere that what is read must be able to go. */
  destinations: string[];
}

/** Gathers the facts, and asks the policy about each destination. With `recorded`, under the stricter of then and now. */
export async function judge(
  facts: LiveFacts,
  destinations: string[],
  source: string | Place,
  recorded?: Traits,
): Promise<Judgement> {
  const gathered = await facts.gather(source, destinations, recorded);
  if (!gathered.ok) return afterFailedLookup(gathered.error);
  let permission: Permission | undefined;
  for (const [index, each] of gathered.value.entries()) {
    const decision = decide(each);
    if (!decision.allow) return { ...decision, destination: destinations[index] };
    if (each.source) permission ??= { ...decision, source: each.source, requester: each.requester };
  }
  return permission ?? refusal("destination-unseen");
}

/** The decisions of one call. */
export class Judge {
  readonly facts: LiveFacts;
  #recheck: { atMs: number; facts: Promise<LiveFacts | Refusal> } | undefined;

  /** `stoppedBy` says whether the run, as it then stands, may still be given what it has read. */
  constructor(
    private readonly context: GateContext,
    private readonly question: Question & { run: string },
    private readonly stoppedBy: (state: RunState) => Refusal | undefined,
  ) {
    this.facts = new LiveFacts(context, question);
  }

  decide(source: string | Place, recorded?: Traits): Promise<Judgement> {
    return judge(this.facts, this.question.destinations, source, recorded);
  }

  /** Decides again when the facts have aged: the channel may have gone private during a download. */
  async confirm(permission: Permission): Promise<Judgement> {
    const atMs = this.context.now();
    if (atMs - this.facts.startedAtMs <= MAX_FACTS_AGE_MS) return permission;
    if (!this.#recheck || atMs - this.#recheck.atMs > MAX_FACTS_AGE_MS) this.#recheck = { atMs, facts: this.#afresh() };
    const facts = await this.#recheck.facts;
    if (!(facts instanceof LiveFacts)) return facts;
    const again = await judge(facts, this.question.destinations, permission.source.id, permission.source);
    return again.allow ? { ...again, source: stricter(permission.source, again.source) } : again;
  }

  async #afresh(): Promise<LiveFacts | Refusal> {
    const state = await this.context.store.runById(this.context.workspace.id, this.question.run);
    if (!state) return refusal("run-expired");
    return this.stoppedBy(state) ?? new LiveFacts(this.context, this.question);
  }
}
