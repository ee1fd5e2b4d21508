import type { Traits } from "./facts.js";

/** The limit on a requester's message, and on an answer that is checked. */
export const MAX_TEXT_BYTES = 200_000;

export type Scope = "linked" | "workspace";

/** One model memory. Two workspaces that share a store never share a task. */
export interface TaskRef {
  workspace: string;
  task: string;
}

export interface Run extends TaskRef {
  id: string;
  requester: string;
  /** A conversation id, `direct`, `internal` or `external`. */
  origin: string;
  scope: Scope;
  /** Places the agent can write to unaided. Every read must pass for them all. */
  destinations: string[];
  originIsSource: boolean;
  openedAtMs: number;
  /** Closing a run moves this to the present. */
  expiresAtMs: number;
}

/** A run, with the manager's switches as they stand now. */
export interface RunState {
  run: Run;
  runRevoked: boolean;
  requesterRevoked: boolean;
  disabled: boolean;
}

/** A task has seen a source. `traits` is absent for an origin that nobody has looked up yet. */
export interface Marker {
  source: string;
  traits?: Traits;
}

/** Widens the `linked` scope: a thread quoted in the task, or a whole channel for the requester who named it. */
export type Grant = { conversation: string; thread: string } | { conversation: string; requester: string };

export interface Receipt {
  id: string;
  run: string;
  atMs: number;
  source: string;
  traits: Traits;
  /** How to fetch the items again. A `listing` has none. */
  kind: "thread" | "history" | "pins" | "file" | "listing";
  /** The parent of the thread that holds the items, or the file's message. */
  thread?: string;
  /** For a file, the message that carries it. */
  message?: string;
  /** The link that the caller was given. */
  permalink?: string;
  /** A SHA-256 (hex) for each message or file id. */
  items: Record<string, string>;
}

export interface AuditEntry {
  atMs: number;
  run: string;
  task: string;
  requester: string;
  tool: string;
  source?: string;
  destination: string;
  outcome: "allowed" | "refused";
  rule: string;
  messages: number;
  durationMs: number;
  receipt?: string;
}
