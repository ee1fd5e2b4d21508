import { type Traits, traitsOf } from "../../domain/facts.js";
import { type Failed, failed, outOfScope, refused, retryLater, runEnded } from "../../domain/failure.js";
import type { AuditEntry, Grant, Json, Receipt, Run, Sighting } from "../../domain/run.js";
import type { CallRecord } from "../../domain/store.js";
import { type Decision, type Refusal, RULES } from "../../policy/rules.js";
import type { Permission } from "../access/judge.js";
import type { GateContext } from "../context.js";
import { writtenUrlHashes } from "../publication/known-links.js";
import { newId } from "./open.js";

/** What a receipt says of one fetch. The ledger adds whose it is. */
export type ReceiptDraft = Pick<Receipt, "kind" | "thread" | "message" | "permalink" | "items" | "extras">;

/** What the caller is told. The rule itself goes only to the audit trail. */
function failureOf({ rule, retryAfterSeconds, says }: Refusal): Failed {
  const { effect } = RULES[rule];
  if (retryAfterSeconds !== undefined) return retryLater(retryAfterSeconds, says);
  if (effect === "out_of_scope") return outOfScope();
  if (effect === "run_ended") return runEnded();
  return says ? failed("refused", says) : refused();
}

const emptyRecord = (): Required<CallRecord> => ({
  markers: [],
  receipts: [],
  grants: [],
  urlHashes: [],
  audit: [],
});

type Counts = Pick<AuditEntry, "unknownLinks" | "maskedSecrets">;

/** All that one call must leave in the store before its result may leave the gate. */
export class Ledger {
  /** The decisions under which the call's result shows something. */
  readonly released: Permission[] = [];
  #record = emptyRecord();
  #counts: Counts = {};
  readonly #startedAtMs: number;

  /** `tool` and `destination` are for the audit trail. */
  constructor(
    private readonly context: GateContext,
    private readonly run: Run,
    readonly tool: string,
    private readonly destination: string,
  ) {
    this.#startedAtMs = context.now();
  }

  /** Audits a refusal, and gives what to tell the caller. */
  refuse(source: string | undefined, refusal: Refusal): Failed {
    this.audit(source, refusal);
    return failureOf(refusal);
  }

  audit(
    source: string | undefined,
    decision: Decision & { facts?: Json },
    read?: Pick<AuditEntry, "messages" | "receipt"> | Pick<AuditEntry, "destination">,
  ): void {
    const { id: run, task, requester, host } = this.run;
    this.#record.audit.push({
      atMs: this.#startedAtMs,
      run,
      task,
      requester,
      tool: this.tool,
      source,
      destination: (decision.allow ? undefined : decision.destination) ?? this.destination,
      outcome: decision.allow ? "allowed" : "refused",
      rule: decision.rule,
      messages: 0,
      durationMs: this.context.now() - this.#startedAtMs,
      host,
      facts: decision.facts,
      ...read,
      ...this.#counts,
    });
    this.#counts = {};
  }

  /** The next audit row carries these, so that a sum over the trail counts each once. */
  count({ unknownLinks, maskedSecrets }: Counts): void {
    this.#counts = { ...(unknownLinks && { unknownLinks }), ...(maskedSecrets && { maskedSecrets }) };
  }

  grant(grant: Grant): void {
    this.#record.grants.push(grant);
  }

  /** Notes that the task has seen a source, and what the source is at this moment. */
  mark(source: Traits & { id: string }, seenAs: Sighting["seenAs"]): void {
    this.addSighting({ source: source.id, requester: this.run.requester, traits: traitsOf(source), seenAs });
  }

  addSighting(sighting: Sighting): void {
    this.#record.markers.push(sighting);
  }

  /** Returns the receipt's id. */
  addReceipt(permission: Permission, draft: ReceiptDraft): string {
    const { source } = permission;
    const id = newId("rcpt");
    const whose = { id, run: this.run.id, atMs: this.context.now(), source: source.id, traits: traitsOf(source) };
    this.#record.receipts.push({ ...draft, ...whose, requester: this.run.requester });
    const messages = draft.kind === "file" ? 0 : Object.keys(draft.items).length;
    this.audit(source.id, permission, { messages, receipt: id });
    return id;
  }

  /** Notes the URLs in `text` as known, since the requester, a source or this server wrote them. */
  knowUrls(text: string): void {
    for (const hash of writtenUrlHashes(text)) this.#record.urlHashes.push(hash);
  }

  /** Rejects when the record is not on disk. Nothing that the call read may be returned then. */
  async commit(): Promise<void> {
    const record = this.#record;
    this.#record = emptyRecord();
    if (Object.values(record).every((rows) => rows.length === 0)) return;
    await this.context.store.record(this.run, { ...record, urlHashes: [...new Set(record.urlHashes)] });
    for (const entry of record.audit) this.context.observer.decision(entry);
  }
}
