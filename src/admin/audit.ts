import { setTimeout as sleep } from "node:timers/promises";
import type { AuditFilter, AuditPosition, AuditTotals, StoredAuditEntry } from "../domain/controls.js";
import { fail, ok, type Result } from "../domain/result.js";
import type { AuditEntry } from "../domain/run.js";
import { tsToMs } from "../domain/ts.js";
import { checkBounds, windowOf } from "../domain/window.js";
import { Zone } from "../domain/zone.js";
import type { Installation } from "./installation.js";
import { type Given, Tracer } from "./trace.js";

const BATCH_ROWS = 1_000;
const TOP_CHANNELS = 10;
const FOLLOW_POLL_MS = 500;

export const TIME_FORMS = "an ISO date or time, today, yesterday, or an age such as 2h or 7d";

/** A filter whose times are as a person writes them, in UTC. */
export interface AuditQuery extends Omit<AuditFilter, "sinceMs" | "untilMs"> {
  since?: string;
  until?: string;
}

/** The error is the time that is not understood, or `order` when `since` is the later one. */
export function auditFilter(
  { since, until, ...rest }: AuditQuery,
  nowMs: number,
): Result<AuditFilter, "since" | "until" | "order"> {
  if (!checkBounds({ oldest: since }, nowMs).ok) return fail("since");
  if (!checkBounds({ oldest: until }, nowMs).ok) return fail("until");
  const window = windowOf({ oldest: since, latest: until }, new Zone("UTC"), nowMs);
  if (!window.ok) return fail("order");
  const [sinceMs, untilMs] = [window.value.oldest, window.value.latest].map((ts) => (ts ? tsToMs(ts) : undefined));
  return ok({ ...rest, sinceMs, untilMs });
}

export interface Decision {
  entry: StoredAuditEntry & AuditPosition;
  /** Only in a listing of one task or run. */
  given?: Given;
}

async function* batchesOf<T>(entries: AsyncIterable<T>): AsyncIterable<T[]> {
  let batch: T[] = [];
  for await (const entry of entries) {
    if (batch.push(entry) < BATCH_ROWS) continue;
    yield batch;
    batch = [];
  }
  if (batch.length > 0) yield batch;
}

async function* traced(
  installation: Installation,
  filter: AuditFilter,
  entries: AsyncIterable<Decision["entry"]>,
): AsyncIterable<Decision[]> {
  const tracer = (filter.task ?? filter.run) === undefined ? undefined : new Tracer(installation);
  for await (const batch of batchesOf(entries)) {
    const given = await tracer?.trace(batch);
    yield batch.map((entry) => ({ entry, given: given?.get(entry.receipt) }));
  }
}

/** Oldest first, a batch at a time, so that a long trail is never held in memory. With `last`, only the newest. */
export async function* decisions(
  installation: Installation,
  filter: AuditFilter,
  last?: number,
): AsyncIterable<Decision[]> {
  const { store } = await installation.store();
  yield* traced(installation, filter, store.audit(filter, last));
}

/** The decisions that were recorded after a position, in that order. It waits for more until `stop` is aborted. */
export async function* decisionsAfter(
  installation: Installation,
  filter: AuditFilter,
  after: AuditPosition,
  stop: AbortSignal,
): AsyncIterable<Decision[]> {
  const { store } = await installation.store();
  for (let position = after; ; await sleep(FOLLOW_POLL_MS)) {
    const end = await store.auditEnd();
    if (end) yield* traced(installation, filter, store.auditBetween(filter, position, end));
    position = end ?? position;
    if (stop.aborted) return;
  }
}

/** A decision as every export gives it. The field names are public. */
export const exported = ({ entry, given }: Decision): Record<string, unknown> => ({
  time: new Date(entry.atMs).toISOString(),
  run: entry.run,
  task: entry.task,
  requester: entry.requester,
  tool: entry.tool,
  source: entry.source ?? null,
  destination: entry.destination,
  outcome: entry.outcome,
  rule: entry.rule,
  messages: entry.messages,
  duration_ms: entry.durationMs,
  receipt: entry.receipt ?? null,
  workspace: entry.workspace,
  host: entry.host ?? null,
  unknown_links: entry.unknownLinks ?? 0,
  masked_secrets: entry.maskedSecrets ?? 0,
  id: `${entry.atMs}-${entry.seq}`,
  ...(given && { permalink: given.permalink ?? null, message_links: given.messageLinks, file: given.file }),
});

export interface AuditSummary extends AuditTotals {
  rules: { rule: string; outcome: AuditEntry["outcome"]; count: number }[];
  /** The channels that most often lacked an invitation. */
  notInvited: { source: string; count: number }[];
  /** The conversations that most often no credential could see. */
  unseen: { source: string; count: number }[];
}

export async function auditSummary(installation: Installation, filter: AuditFilter): Promise<AuditSummary> {
  const { store } = await installation.store();
  const [totals, rules, notInvited, unseen] = await Promise.all([
    store.auditTotals(filter),
    store.auditByRule(filter),
    store.auditBySource(filter, "not-invited", TOP_CHANNELS),
    store.auditBySource(filter, "source-unseen", TOP_CHANNELS),
  ]);
  return { rules, notInvited, unseen, ...totals };
}

/** The time of the newest matching decision, in ISO form. */
export async function lastDecision(installation: Installation, filter: AuditFilter = {}): Promise<string | undefined> {
  const { store } = await installation.store();
  for await (const { atMs } of store.audit(filter, 1)) return new Date(atMs).toISOString();
  return undefined;
}
