import type { Label } from "./facts.js";
import type { AuditEntry, Grant, Marker, Receipt, Run, RunState, TaskRef } from "./run.js";

/** All that one call leaves behind. */
export interface CallRecord {
  /** Merged with the task's earlier ones: `private` and `shared` only ever turn true, and known traits stay. */
  markers: Marker[];
  receipts: Receipt[];
  grants: Grant[];
  /** SHA-256 (hex) of each URL that a source or the requester wrote. */
  urlHashes: string[];
  audit: AuditEntry[];
}

export interface QuotaRequest {
  bucket: string;
  wanted: number;
  perMinute: number;
  nowMs: number;
}

export interface QuotaGrant {
  granted: number;
  /** When less was granted than wanted: the wait until a unit is free again, at least 1. Otherwise 0. */
  retryAfterSeconds: number;
}

/** A name seen earlier. It is for display, or a hint to an id: it never grants access. */
export interface KnownName {
  /** A `bookmark` is where a scan of the channel list stopped; its `name` is the cursor. */
  kind: "person" | "app" | "group" | "channel" | "bookmark";
  id: string;
  name: string;
  label?: Label;
  seenAtMs: number;
}

/** Methods that Slack has told us to leave alone, shared by every process on the store. */
export interface Pauses {
  /** Each method whose pause ends after `nowMs`, with that end in epoch milliseconds. */
  pauses(workspace: string, nowMs: number): Promise<Map<string, number>>;
  /** The later end wins. */
  pause(workspace: string, method: string, untilMs: number): Promise<void>;
}

/** What the gate keeps. Every method rejects when the database is out of reach. */
export interface Store extends Pauses {
  /** Durable, in one transaction with the task's `markers`. */
  openRun(run: Run, keyHash: string, markers: Marker[]): Promise<void>;
  runById(workspace: string, id: string): Promise<RunState | undefined>;
  runByKey(workspace: string, keyHash: string): Promise<RunState | undefined>;
  /** Moves the expiry, to close a run. */
  setExpiry(id: string, expiresAtMs: number): Promise<void>;

  /** A sliding minute, exact across processes. Grants as much of `wanted` as is left. */
  takeQuota(request: QuotaRequest): Promise<QuotaGrant>;

  /** One transaction, on disk before the promise resolves. */
  record(task: TaskRef, record: CallRecord): Promise<void>;
  markers(task: TaskRef): Promise<Marker[]>;
  /** Oldest first; with `source`, only that source's. */
  receipts(task: TaskRef, source?: string): Promise<Receipt[]>;
  /** Newest first; with `conversation`, only that conversation's. */
  grants(task: TaskRef, conversation?: string): Promise<Grant[]>;
  /** Those of `urlHashes` that the task has recorded. */
  knownUrls(task: TaskRef, urlHashes: string[]): Promise<Set<string>>;

  namesById(workspace: string, ids: string[]): Promise<KnownName[]>;
  /** At most 10 exact matches in any case, the most recently seen first. */
  namesByName(workspace: string, kind: KnownName["kind"], name: string): Promise<KnownName[]>;
  /** One row for each id: a later name replaces the earlier one. */
  saveNames(workspace: string, names: KnownName[]): Promise<void>;

  /**
   * Drops spent quota rows and pauses, and the runs, audit rows and names that ended before `beforeMs`.
   * Markers, receipts, grants and URL hashes stay: a host may still hold the memory that they describe.
   */
  prune(times: { nowMs: number; beforeMs: number }): Promise<void>;
  close(): Promise<void>;
}

export interface AuditFilter {
  requester?: string;
  task?: string;
  /** Matches the source or the destination. */
  channel?: string;
  outcome?: AuditEntry["outcome"];
  sinceMs?: number;
  untilMs?: number;
}

/** The manager's side. It spans the whole store and needs no Slack call, so it works while Slack does not. */
export interface Controls {
  /** Which store this is, for a person to read. It never holds a password. */
  locate(): Promise<string>;
  /** False when there is no such run. */
  revokeRun(id: string): Promise<boolean>;
  revokeRequester(requester: string): Promise<void>;
  /** False when the requester was not revoked. */
  restoreRequester(requester: string): Promise<boolean>;
  disable(): Promise<void>;
  enable(): Promise<void>;
  status(): Promise<{ schemaVersion: number; disabled: boolean; revokedRequesters: string[] }>;
  /** Oldest first, read in pages. With `last`, only that many of the newest. */
  audit(filter: AuditFilter, last?: number): AsyncIterable<AuditEntry>;
  auditByRule(filter: AuditFilter): Promise<{ rule: string; outcome: AuditEntry["outcome"]; count: number }[]>;
  /** The `most` sources that `rule` decided most often. */
  auditBySource(filter: AuditFilter, rule: string, most: number): Promise<{ source: string; count: number }[]>;
  receiptsById(ids: string[]): Promise<Receipt[]>;
}
