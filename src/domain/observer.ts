import type { Credential } from "./facts.js";
import type { Priority } from "./platform.js";
import type { AuditEntry } from "./run.js";

/** How one Slack method stands in one workspace. */
export interface MethodLoad {
  workspace: string;
  method: string;
  /** Calls that Slack accepted in the last minute, from every process on the store. */
  used: number;
  /** The published tier, or the pace that is kept after a 429. */
  perMinute: number;
  /** Calls waiting in this process. */
  queued: number;
}

/** A call that could not be sent at once. */
export interface SlackWait {
  method: string;
  priority: Priority;
  waitMs: number;
  /** `later`: it was told when to come back. `dropped`: it was optional, or nobody wanted it any longer. */
  outcome: "sent" | "later" | "dropped";
}

/** Where the server reports what it does, for logs and metrics. It is never handed a token, a key or Slack text. */
export interface Observer {
  decision(entry: AuditEntry): void;
  toolCall(tool: string, outcome: string, durationMs: number): void;
  slackCall(method: string, outcome: string): void;
  /** Reported whenever it changes. */
  slackLoad?(load: MethodLoad): void;
  slackWait?(wait: SlackWait): void;
  /** Slack has begun to reject a token, or accepts it again. */
  credential?(change: { workspace: string; credential: Credential; dead: boolean }): void;
  /** A statement has failed. The call that it belongs to then reports the same cause to `error`. */
  storeFailed?(cause: unknown): void;
  /** Only a write shows that the store is well: one with a full disk can still be read. */
  storeWritten?(): void;
  /** A bug, or a store that is out of reach. */
  error(during: string, cause: unknown): void;
}
