import type { Traits } from "../../domain/facts.js";
import { type Failed, outOfScope, refused, retryLater, runEnded } from "../../domain/failure.js";
import type { AuditEntry, Grant, Receipt, Run } from "../../domain/run.js";
import type { CallRecord } from "../../domain/store.js";
import { type Decision, type Refusal, RULES } from "../../policy/rules.js";
import type { GateContext } from "../context.js";
import { writtenUrlHashes } from "../publication/urls.js";
import { newId } from "./open.js";

/** What a receipt says of one fetch. The ledger adds whose it is. */
export type ReceiptDraft = Pick<Receipt, "kind" | "thread" | "message" | "permalink" | "items">;

const traitsOf = ({ kind, private: isPrivate, shared }: Traits): Traits => ({ kind, private: isPrivate, shared });

/** What the caller is told. The rule itself goes only to the audit trail. */
export function failureOf({ rule, retryAfterSeconds }: Refusal): Failed {
  if (retryAfterSeconds !== undefined) return retryLater(retryAfterSeconds);
  const { effect } = RULES[rule];
  if (effect === "out_of_scope") return outOfScope();
  return effect === "run_ended" ? runEnded() : refused();
}

/** All that one call must leave in the store before its result may leave the gate. */
export class Ledger {
  readonly #record: CallRecord = { markers: [], receipts: [], grants: [], urlHashes: [], audit: [] };
  readonly #startedAtMs: number;

  /** `tool` and `destination` are for the audit trail. */
  constructor(
    private readonly context: GateContext,
    private readonly run: Run,
    private readonly tool: string,
    private readonly destination: string,
  ) {
    this.#startedAtMs = context.now();
  }

  /** Audits a refusal, and gives what to tell the caller. */
  refuse(source: string | undefined, refusal: Refusal): Failed {
    this.audit(source, refusal);
    return failureOf(refusal);
  }

  audit(source: string | undefined, decision: Decision, read?: Pick<AuditEntry, "messages" | "receipt">): void {
    const { id: run, task, requester } = this.run;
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
      ...read,
    });
  }

  grant(grant: Grant): void {
    this.#record.grants.push(grant);
  }

  mark(source: Traits & { id: string }): void {
    this.#record.markers.push({ source: source.id, traits: traitsOf(source) });
  }

  /** Gives the receipt's id. */
  addReceipt(permission: Decision & { source: Traits & { id: string } }, draft: ReceiptDraft): string {
    const { source } = permission;
    const id = newId("rcpt");
    const whose = { id, run: this.run.id, atMs: this.context.now(), source: source.id, traits: traitsOf(source) };
    this.#record.receipts.push({ ...draft, ...whose });
    const messages = draft.kind === "file" ? 0 : Object.keys(draft.items).length;
    this.audit(source.id, permission, { messages, receipt: id });
    return id;
  }

  /** The URLs in `text` were written by the requester, a source or this server. */
  knowUrls(text: string): void {
    for (const hash of writtenUrlHashes(text)) this.#record.urlHashes.push(hash);
  }

  /** Rejects when the record is not on disk. Nothing that the call read may be returned then. */
  async commit(): Promise<void> {
    const record = this.#record;
    if (Object.values(record).every((rows) => rows.length === 0)) return;
    await this.context.store.record(this.run, { ...record, urlHashes: [...new Set(record.urlHashes)] });
    for (const entry of record.audit) this.context.observer.decision(entry);
  }
}
