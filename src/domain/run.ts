import type { Traits } from "./facts.js";
import type { ManagerRules } from "./rules.js";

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
  /** Absent means `interactive`. */
  priority?: "interactive" | "background";
  /** How long a call may wait for Slack's allowance. Absent means the server's setting. */
  waitSeconds?: number;
  /** Conversations that are in scope from the start. */
  channels?: string[];
  /** Blocks show each message's ts. */
  ids?: boolean;
  /** Slack's action token, encrypted by the gate. The store wipes it when the run has ended. */
  sealedActionToken?: string;
  /** The name of the key that the host opened the run with, or the signed-in client. */
  host?: string;
  /** The run serves a client that the requester signed in from. `private` is what they ticked for that client. */
  signIn?: { private: boolean };
}

/** What the manager has set for one requester in one workspace. */
export interface ManagerState {
  requesterRevoked: boolean;
  disabled: boolean;
  /** Stored rules that this release cannot parse refuse everything. */
  rules: ManagerRules | "unreadable";
  /** 0 when no rules were ever applied. */
  rulesVersion: number;
}

/** Another run of the task can write to `destinations` unaided until `expiresAtMs`, which may have passed. */
export interface Binding {
  requester: string;
  destinations: string[];
  expiresAtMs: number;
}

/** A run, with the manager's switches and rules as they stand now. */
export interface RunState extends ManagerState {
  run: Run;
  runRevoked: boolean;
  taskRevoked: boolean;
  /** The manager has removed the named key that opened the run. */
  keyRemoved?: boolean;
  bindings: Binding[];
}

/** A task has seen a source. `traits` is absent for an origin that nobody has looked up yet. */
export interface Marker {
  source: string;
  traits?: Traits;
}

/** What a source was when a task saw it for a requester. Unlike markers, views are never merged. */
export interface View {
  source: string;
  /** Empty when it is not known. */
  requester: string;
  private: boolean;
  shared: boolean;
  /** A receipt holds digests of what was seen, so it can be compared with what stands there now. */
  checkable: boolean;
}

/**
 * Widens the `linked` scope: a thread quoted in the task, or a whole channel for the requester who named it. A file that
 * they linked is granted like a channel, with its own id as `conversation`.
 */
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
  /** Likewise for what was shown with them and can change without an edit. Version 1 kept none. */
  extras?: Record<string, string>;
}

export type Json = string | number | boolean | null | Json[] | { [key: string]: Json | undefined };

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
  /** The name of the host's key. */
  host?: string;
  /** How many links in a checked answer no source or requester wrote. */
  unknownLinks?: number;
  maskedSecrets?: number;
  /** What the decision rested on, so that it can be replayed under other rules. It holds no names. */
  facts?: Json;
}
