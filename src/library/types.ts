// The package's public types. They are written out here, so that no change inside can alter them unnoticed.
import type { QuotedBlock } from "./blocks.js";

export type ErrorCode =
  | "refused"
  | "out_of_scope"
  | "invalid_arguments"
  | "not_found"
  | "missing_scope"
  | "unreadable"
  | "retry_later"
  | "run_ended";

/** Here and on a `Run`, a call that gets no answer rejects with a `ReadgateError`. */
export interface Readgate {
  /** Opens a run for one request. It makes no Slack call. */
  openRun(options: RunOptions): Promise<Run>;
  /** Waits for the calls in flight, then lets go of the store and of Slack. Later calls fail. */
  close(): Promise<void>;
}

export interface RunOptions {
  /** The Slack user who asked. Take it from the event or the sign-in, never from a model. */
  requester: string;
  /** Where the answer goes: a conversation id, `direct`, `internal` or `external`. */
  origin: string;
  /** Your id for one model memory. Follow-ups and child agents share it. */
  task: string;
  /** What the tools may read: what the requester linked (the default), or all that the policy allows. */
  scope?: "linked" | "workspace";
  /** Further places that the agent can write to unaided. Every read must pass for them all. */
  destinations?: readonly string[];
  /** False only when the model sees nothing of the origin but the requester's own words. */
  originIsSource?: boolean;
  /** How long the tools work: 3600 by default. */
  ttlSeconds?: number;
}

export interface Run {
  /** As in the audit trail. */
  readonly id: string;
  /** The secret for an agent in another process: its `READGATE_RUN_KEY`. */
  readonly key: string;
  /** The read tools, bound to this run. They are all of readgate that a model may be given. */
  readonly tools: readonly AgentTool[];
  /** Quotes the threads that `text` links, and brings them into scope. Pass the requester's own words alone. */
  resolveReferences(text: string): Promise<Resolution>;
  /** Ask before you reuse the task's memory. */
  checkSources(): Promise<SourcesCheck>;
  /** Ask before you send anything that the model wrote. */
  checkPublication(destination: string, text: string): Promise<Publication>;
  /** Ends the tools and the key. Both checks still work. */
  close(): Promise<void>;
}

export interface AgentTool {
  readonly name: string;
  readonly description: string;
  /** A JSON Schema. */
  readonly inputSchema: { type: "object"; properties: Record<string, object>; required?: string[] };
  /** Takes the model's arguments unchecked, and never rejects. Give the model `text`, also when `error` is set. */
  call(args: unknown): Promise<{
    text: string;
    error?: ErrorCode;
    retryAfterSeconds?: number;
    images?: { mimeType: string; bytes: Uint8Array }[];
  }>;
}

export interface Resolution {
  /** One for each reference that is `quoted` or `refused`, in order. Pass them to `userTurn`. */
  blocks: QuotedBlock[];
  /** One for each distinct link, in order. `linked` is a channel: it only widens the scope. */
  references: {
    url: string;
    status: "quoted" | "refused" | "linked";
    channel?: string;
    messages?: number;
    receipt?: string;
  }[];
  retryAfterSeconds?: number;
}

export interface SourcesCheck {
  /** When false, start a new task with an empty memory. */
  allowed: boolean;
  /** False when something that was read has since been edited, deleted or put out of reach. */
  unchanged: boolean;
  receipts: { id: string; status: "valid" | "changed" | "revoked" }[];
  retryAfterSeconds?: number;
}

/** Only an allowed answer has a `text`, so a host that forgets to test `allowed` has nothing to send. */
export type Publication =
  | {
      allowed: true;
      /** What to send: your text, with each unknown link made inert. */
      text: string;
      /** The URLs that no source or requester wrote in this task. */
      unknownLinks: string[];
    }
  | { allowed: false; retryAfterSeconds?: number };
