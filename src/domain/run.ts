import type { Traits } from "./facts.js";
import type { ManagerRules } from "./rules.js";

/** The limit on a requester's message, and on an answer that is checked. */
export const MAX_TEXT_BYTES = 200_000;

export type Scope = "linked" | "workspace";

/** Names a task, which stands for one model memory. Two workspaces that share a store never share a task. */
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
  /** Where the agent can write by itself, without asking its host. Every read must be allowed for all of them. */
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
  /** Present when `begin_turn` opened the run. */
  turn?: Turn;
}

/** Each turn of a conversation is a task of its own. */
export interface Turn {
  /** The task of the turn whose history the model was given. All that that task has seen counts for this one too. */
  continues?: string;
  /** The answer goes to the requester alone, and not to the origin. */
  private?: boolean;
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
  /** The task's first run was in another workspace. */
  taskElsewhere?: boolean;
  bindings: Binding[];
}

/** One way in which a task has seen a source: for whom, how, and what the source was at the time. */
export interface Sighting {
  source: string;
  /** Absent when an earlier release did not record it. */
  requester?: string;
  /** Absent for an origin that has not been looked up. */
  traits?: Traits;
  /**
   * - `quoted`: receipts hold hashes of all that was shown, so it can be compared with what Slack has now.
   * - `unquoted`: a listing, or a read that showed nothing. There is nothing to compare.
   * - `origin`: the host showed the model the conversation itself.
   * - `hidden-origin`: the same, for a conversation that the bot could not see. It counts as private.
   * - `rechecked`: nothing was shown. What was quoted earlier was fetched again for this audience, and still stood.
   */
  seenAs: "quoted" | "unquoted" | "origin" | "hidden-origin" | "rechecked";
  /** For `rechecked`: the id of the source's newest receipt at the time. */
  upTo?: string;
}

/** A task has seen a source. `traits` is the strictest of its sightings. */
export interface Marker {
  source: string;
  traits?: Traits;
  sightings: Sighting[];
}

/**
 * Widens the `linked` scope: a thread quoted in the task, or a whole channel for the requester who named it. A file that
 * they linked is granted like a channel, with its own id as `conversation`.
 */
export type Grant = { conversation: string; thread: string } | { conversation: string; requester: string };

export interface Receipt {
  id: string;
  run: string;
  /** Whom it was read for. Earlier releases did not record it. */
  requester?: string;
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
  /** Hashes of what can change without an edit: previews, transcripts, reactions and names. Version 1 kept none. */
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
