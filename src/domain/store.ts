import type { AccountStore } from "./accounts.js";
import type { NamedKey } from "./controls.js";
import type { Label } from "./facts.js";
import type { Covered } from "./rules.js";
import type {
  AuditEntry,
  Grant,
  Json,
  ManagerState,
  Marker,
  Receipt,
  Run,
  RunState,
  Sighting,
  TaskRef,
} from "./run.js";
import type { SignInStore } from "./sign-in.js";

/** All that one call writes to the store. */
export interface CallRecord {
  markers: Sighting[];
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

/** A name seen earlier. It is for display, or to guess an id that is then looked up: it never grants access. */
export interface KnownName {
  /** A `bookmark` is where a scan of the channel list stopped; its `name` is the cursor. */
  kind: "person" | "app" | "group" | "channel" | "bookmark";
  id: string;
  name: string;
  label?: Label;
  seenAtMs: number;
}

/** Calls to one Slack method in a slot of time that starts at `atMs`. */
export interface SlackUse {
  method: string;
  atMs: number;
  calls: number;
  /** Those of `calls` that were answered 429. */
  limited: number;
}

/** Methods that Slack has told us to leave alone, and each method's use, shared by every process on the store. */
export interface Pauses {
  /** Each method whose pause ends after `nowMs`, with that end in epoch milliseconds. */
  pauses(workspace: string, nowMs: number): Promise<Map<string, number>>;
  /** Pauses a method. If it is paused already, the later end counts. */
  pause(workspace: string, method: string, untilMs: number): Promise<void>;
  /** Adds to what the same method and `atMs` already hold. It is kept for a day. */
  addSlackUse(workspace: string, uses: SlackUse[]): Promise<void>;
  /** Oldest first. With `bucketMs`, slots are summed into buckets of that length. */
  slackUse(workspace: string, sinceMs: number, bucketMs?: number): Promise<SlackUse[]>;
}

/** What the gate keeps. Every method rejects when the database is out of reach. */
export interface Store extends AccountStore, Pauses {
  /** Durable, in one transaction with the task's first markers. `isNewTask` says that this server named the task. */
  openRun(run: Run, keyHash: string, markers: Sighting[], isNewTask?: boolean): Promise<void>;
  /** Finds a run in one query. Bindings that ended before `nowMs`, or before the run was opened, are left out. */
  runById(workspaces: string | string[], id: string, nowMs?: number): Promise<RunState | undefined>;
  runByKey(workspaces: string | string[], keyHash: string, nowMs?: number): Promise<RunState | undefined>;
  /** Closes a run: moves its expiry, and wipes its action token. */
  setExpiry(id: string, expiresAtMs: number): Promise<void>;
  /** The switches and rules that a run of this requester would meet. */
  managerState(workspace: string, requester: string): Promise<ManagerState>;

  /** Durably records channels that rules cover by name. The rules that are loaded afterwards also hold their ids. */
  addCovered(workspace: string, covered: Covered[]): Promise<void>;
  covered(workspace: string): Promise<Covered[]>;

  /** The named key with this SHA-256 (hex). It is never cached, so a removed key stops at once. */
  keyByHash(keyHash: string): Promise<NamedKey | undefined>;
  signIns: SignInStore;
  /** Rejects, with the cause, unless a write succeeds within two seconds. */
  probeWrite(): Promise<void>;

  /** Grants as much of `wanted` as the last 60 seconds have left. The count is exact across processes. */
  takeQuota(request: QuotaRequest): Promise<QuotaGrant>;

  /** One transaction, on disk before the promise resolves. */
  record(task: TaskRef, record: CallRecord): Promise<void>;
  /** Markers, receipts, grants and URLs include those of every task that this one continues. */
  markers(task: TaskRef): Promise<Marker[]>;
  /** Oldest first; with `source`, only that source's. */
  receipts(task: TaskRef, source?: string): Promise<Receipt[]>;
  receiptCount(task: TaskRef): Promise<number>;
  /** The sources through which the task has read a file. */
  sourcesOfFiles(task: TaskRef): Promise<Set<string>>;
  /** Newest first; with `conversation`, only that conversation's. */
  grants(task: TaskRef, conversation?: string): Promise<Grant[]>;
  /** Those of `urlHashes` that the task has recorded. */
  knownUrls(task: TaskRef, urlHashes: string[]): Promise<Set<string>>;
  /** `known`: this server named the task, or has allowed it to publish. `revoked` covers the tasks that it continues. */
  taskStatus(task: TaskRef): Promise<{ known: boolean; revoked: boolean }>;
  knowTask(task: TaskRef): Promise<void>;
  /** Durable. Replaces the `turn` of a run whose key has not been given out yet. */
  settleTurn(run: Run): Promise<void>;
  /** Durable. Returns false, and changes nothing, if the hash is there already. Without an expiry it is kept for good. */
  keepToken(hash: string, value: Json, expiresAtMs?: number): Promise<boolean>;
  findToken<Value>(hash: string): Promise<Value | undefined>;

  namesById(workspace: string, ids: string[]): Promise<KnownName[]>;
  /** At most 10 exact matches in any case, the most recently seen first. */
  namesByName(workspace: string, kind: KnownName["kind"], name: string): Promise<KnownName[]>;
  /** At most `most` names that start with `prefix` in any case, in alphabetical order. */
  namesByPrefix(workspace: string, kind: KnownName["kind"], prefix: string, most: number): Promise<KnownName[]>;
  /** One row for each id: a later name replaces the earlier one. */
  saveNames(workspace: string, names: KnownName[]): Promise<void>;

  /**
   * Drops spent quota rows, pauses, Slack use and action tokens, and the runs, audit rows and names that ended before
   * `beforeMs`. Markers, receipts, grants and URL hashes stay: a host may still hold the memory that they
   * describe.
   */
  prune(times: { nowMs: number; beforeMs: number }): Promise<void>;
  close(): Promise<void>;
}
