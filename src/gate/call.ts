import type { Traits } from "../domain/facts.js";
import { type Failed, failed, type Outcome, refused, retryLater } from "../domain/failure.js";
import type { Message } from "../domain/message.js";
import { type Fault, ok } from "../domain/result.js";
import type { AuditEntry, Grant, Marker, Receipt, Run, RunState } from "../domain/run.js";
import type { CallRecord, QuotaGrant } from "../domain/store.js";
import { stricter } from "../policy/decide.js";
import { saveHints } from "./hints.js";
import type { Parts } from "./parts.js";
import { writtenUrlHashes } from "./publication/urls.js";
import { endedBy, newId, originIsSource, switchedOff } from "./runs.js";
import { type Cleared, type GateRule, type Refusal, type Verdict, Wave } from "./wave.js";

export const MAX_FACTS_AGE_MS = 3_000;
export const OUTAGE_WAIT_SECONDS = 5;

/** What a call took from one source. */
export interface Reading {
  cleared: Cleared;
  receipt?: Pick<Receipt, "kind" | "thread" | "message" | "permalink" | "items">;
  grant?: Grant;
}

export interface Answer {
  text: string;
  images?: { mimeType: string; bytes: Uint8Array }[];
}

/** The receipt of a read that quoted no message or file. */
export const LISTING: NonNullable<Reading["receipt"]> = { kind: "listing", items: {} };

export const digestsOf = (messages: Message[]): Receipt["items"] =>
  Object.fromEntries(messages.map(({ id, digest }) => [id, digest]));

const traitsOf = ({ kind, private: isPrivate, shared }: Traits): Traits => ({ kind, private: isPrivate, shared });

/** One tool call: its facts, and all that it must leave in the store before its result may leave the gate. */
export class Call {
  readonly run: Run;
  private readonly startedAtMs: number;
  private readonly record: CallRecord = { markers: [], receipts: [], grants: [], urlHashes: [], audit: [] };
  private needsLiveRun = false;
  private first: Wave | undefined;
  private recheck: { atMs: number; wave: Promise<Wave | Refusal> } | undefined;

  /** `destinations` are where what is read must be able to go: by default, everywhere that the run can write. */
  constructor(
    readonly parts: Parts,
    private readonly state: RunState,
    private readonly tool: string,
    private readonly destinations = [...new Set([state.run.origin, ...state.run.destinations])],
  ) {
    this.run = state.run;
    this.startedAtMs = parts.now();
  }

  get wave(): Wave {
    this.first ??= this.newWave();
    return this.first;
  }

  get switchedOff(): GateRule | undefined {
    return switchedOff(this.state);
  }

  /** Why the run has ended, if it has. Should it end during a slow read, that read is kept back too. */
  requireLiveRun(): GateRule | undefined {
    this.needsLiveRun = true;
    return endedBy(this.state, this.startedAtMs);
  }

  takeQuota(bucket: string, perMinute: number, wanted: number): Promise<QuotaGrant> {
    const nowMs = this.parts.now();
    return this.parts.store.takeQuota({ bucket: `${this.run.workspace}:${bucket}`, wanted, perMinute, nowMs });
  }

  /** Asks the policy. A refusal is audited here; an allowed source is audited when it is released. */
  async clear(source: string): Promise<Outcome<Cleared>> {
    const verdict = await this.wave.judge(source);
    return verdict.allow ? ok(verdict) : this.refuse(source, verdict);
  }

  refuse(source: string | undefined, refusal: Refusal): Failed {
    this.audit(source, refusal);
    return refusal.retryAfterSeconds === undefined ? refused() : retryLater(refusal.retryAfterSeconds);
  }

  /** Audits `rule`, and tells the caller `failure`. */
  stop(source: string | undefined, rule: GateRule, failure: Failed): Failed {
    this.audit(source, { allow: false, rule });
    return failure;
  }

  /** What the agent is told when an allowed source gave no content. `what` names the thing that was asked for. */
  async explainFault(cleared: Cleared, fault: Fault, what: string): Promise<Failed> {
    const { id } = cleared.source;
    switch (fault.kind) {
      case "no_access":
        return this.stop(id, "fetch-failed", refused());
      case "rate_limited":
        return this.stop(id, "rate-limited", retryLater(fault.retryAfterSeconds));
      case "unavailable":
        return this.stop(id, "fetch-failed", retryLater(OUTAGE_WAIT_SECONDS));
      case "missing_scope":
        return this.stop(id, "missing-scope", failed("missing_scope", `The Slack app lacks the ${fault.scope} scope.`));
      case "not_found":
        return this.releaseFailure(cleared, failed("not_found", `There is no such ${what}.`));
      case "unreadable":
        return this.releaseFailure(cleared, failed("unreadable", fault.reason));
    }
  }

  /** The only way out for an agent's answer. */
  async answer(readings: Reading[], answer: Answer): Promise<Outcome<Answer>> {
    const released = await this.release(readings, answer.text);
    return released.ok ? ok(answer) : released;
  }

  /** Records the readings behind `text`, all or none, and gives the ids of their receipts. */
  async release(readings: Reading[], text: string): Promise<Outcome<string[]>> {
    const verdicts = await Promise.all(readings.map(({ cleared }) => this.confirm(cleared)));
    const confirmed: Reading[] = [];
    for (const [index, reading] of readings.entries()) {
      const verdict = verdicts[index] ?? reading.cleared;
      if (!verdict.allow) return this.refuse(reading.cleared.source.id, verdict);
      confirmed.push({ ...reading, cleared: { ...verdict, source: stricter(reading.cleared.source, verdict.source) } });
    }
    this.knowUrls(text);
    return ok(confirmed.flatMap((reading) => this.keep(reading)));
  }

  grant(grant: Grant): void {
    this.record.grants.push(grant);
  }

  mark(source: string, traits: Traits): void {
    this.record.markers.push({ source, traits: traitsOf(traits) } satisfies Marker);
  }

  /** The URLs in `text` were written by the requester, a source or this server. */
  knowUrls(text: string): void {
    for (const hash of writtenUrlHashes(text)) this.record.urlHashes.push(hash);
  }

  audit(
    source: string | undefined,
    verdict: { allow: boolean; rule: string; destination?: string },
    read?: Pick<AuditEntry, "messages" | "receipt">,
  ): void {
    const { id: run, task, requester, origin } = this.run;
    this.record.audit.push({
      atMs: this.startedAtMs,
      run,
      task,
      requester,
      tool: this.tool,
      source,
      destination: verdict.destination ?? this.destinations[0] ?? origin,
      outcome: verdict.allow ? "allowed" : "refused",
      rule: verdict.rule,
      messages: 0,
      durationMs: this.parts.now() - this.startedAtMs,
      ...read,
    });
  }

  /** Rejects when the record is not on disk. Nothing that the call read may be returned then. */
  async commit(): Promise<void> {
    const seen = this.first?.seen;
    const origin = seen?.get(this.run.origin);
    if (origin && originIsSource(this.run) && !endedBy(this.state, this.startedAtMs)) this.mark(origin.id, origin);
    if (seen) await saveHints(this.parts, [...seen.values()]);
    if (Object.values(this.record).every((rows) => rows.length === 0)) return;
    await this.parts.store.record(this.run, { ...this.record, urlHashes: [...new Set(this.record.urlHashes)] });
    for (const entry of this.record.audit) this.parts.observer.decision(entry);
  }

  /** That something is missing or broken is a fact about the source too, so it marks the task. */
  async releaseFailure(cleared: Cleared, failure: Failed): Promise<Failed> {
    const released = await this.release([{ cleared }], "");
    return released.ok ? failure : released;
  }

  /** Checked again when the facts have aged: the channel may have gone private during a download. */
  async confirm(cleared: Cleared): Promise<Verdict> {
    const atMs = this.parts.now();
    if (atMs - this.wave.startedAtMs <= MAX_FACTS_AGE_MS) return cleared;
    if (!this.recheck || atMs - this.recheck.atMs > MAX_FACTS_AGE_MS) this.recheck = { atMs, wave: this.waveIfOn() };
    const wave = await this.recheck.wave;
    return wave instanceof Wave ? wave.judge(cleared.source.id, cleared.source) : wave;
  }

  private async waveIfOn(): Promise<Wave | Refusal> {
    const state = await this.parts.store.runById(this.run.workspace, this.run.id);
    if (!state) return { allow: false, rule: "run-expired" };
    const rule = switchedOff(state) ?? (this.needsLiveRun ? endedBy(state, this.parts.now()) : undefined);
    return rule ? { allow: false, rule } : this.newWave();
  }

  private keep({ cleared, receipt, grant }: Reading): string[] {
    const { id: source } = cleared.source;
    this.mark(source, cleared.source);
    if (grant) this.grant(grant);
    if (!receipt) {
      this.audit(source, cleared);
      return [];
    }
    const id = newId("rcpt");
    const traits = traitsOf(cleared.source);
    this.record.receipts.push({ ...receipt, id, run: this.run.id, atMs: this.parts.now(), source, traits });
    const messages = receipt.kind === "file" ? 0 : Object.keys(receipt.items).length;
    this.audit(source, cleared, { messages, receipt: id });
    return [id];
  }

  private newWave(): Wave {
    const { requester, origin } = this.run;
    return new Wave(this.parts, { requester, origin, destinations: this.destinations });
  }
}
