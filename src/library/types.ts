// The package's public types. They are written out here, so that no change inside can alter them unnoticed.
import type { QuotedBlock } from "./blocks.js";

/** `AbortSignal`, written so that these types also compile in a program that has no types for it. */
type Signal = typeof globalThis extends { AbortSignal: { prototype: infer Type } } ? Type : never;

export type ErrorCode =
  | "refused"
  | "out_of_scope"
  | "invalid_arguments"
  | "not_found"
  | "missing_scope"
  | "unreadable"
  | "retry_later"
  | "run_ended";

export interface RunOptions {
  /** The Slack user who asked. Take it from the event or the sign-in, never from a model. */
  requester: string;
  /** Where the answer goes: a conversation id, `direct`, `internal` or `external`. */
  origin: string;
  /** The id of one model memory, which follow-ups and child agents share. */
  task: string;
  /** What the tools may read: what the requester linked (the default), or all that the policy allows. */
  scope?: "linked" | "workspace";
  /** Further places that the agent can write to unaided. All that the task sees must be fit for them all. */
  destinations?: readonly string[];
  /** False only when the model sees nothing of the origin but the requester's own words. */
  originIsSource?: boolean;
  /** How long the tools work: 3600 by default. */
  ttlSeconds?: number;
  /** When Slack's allowance is short, `background` runs wait for the `interactive` ones (the default). */
  priority?: "interactive" | "background";
  /** How long a call may wait for Slack before it says to try later: 120 at most. */
  waitSeconds?: number;
  /** Conversation ids that are in scope from the start, as if the requester had linked them. */
  channels?: readonly string[];
  /** Shows each message's ts in a block, so that the model can cite it without a second read. */
  ids?: boolean;
  /** The `action_token` of the Slack event, with which search can use Slack's index. */
  actionToken?: string;
  /** The team id, on a server with several workspaces. */
  workspace?: string;
}

export interface Tools {
  /** The read tools, bound to this run. They are all of readgate that a model may be given. */
  readonly tools: readonly AgentTool[];
  /** The same tools for Vercel's `ai`: `generateText({ tools: aiSdkTools })`. */
  readonly aiSdkTools: Record<string, AiSdkTool>;
  /** The same tools for `@openai/agents`: `new Agent({ tools: openAiAgentsTools })`. */
  readonly openAiAgentsTools: OpenAiAgentsTool[];
}

export interface Run extends Tools {
  /** As in the audit trail. */
  readonly id: string;
  /** The secret for an agent in another process: its `READGATE_RUN_KEY`. */
  readonly key: string;
  /** Keep it with the model's memory, and pass it to `openRun` when you use that memory again. */
  readonly task: string;
  /** Quotes the threads that `text` links, and brings them into scope. Pass the requester's own words alone. */
  resolveReferences(text: string): Promise<Resolution>;
  /** Ask before you reuse the task's memory. With `content: false`, text is fetched again only for a new audience. */
  checkSources(options?: { content?: boolean }): Promise<SourcesCheck>;
  /** Ask before you send anything that the model wrote. */
  checkPublication(destination: string, text: string): Promise<Publication>;
  /**
   * `checkPublication` for an answer that is still being written: send each allowed `text` as it is. A refusal ends
   * the stream, unless it has `retryAfterSeconds`: read on, and it waits and tries again, five times in all.
   */
  checkStream(destination: string, chunks: AsyncIterable<string> | Iterable<string>): AsyncIterable<Publication>;
  /** Ends the tools and the key. The checks still work. */
  close(): Promise<void>;
}

export interface AgentTool {
  readonly name: string;
  readonly description: string;
  /** A JSON Schema. */
  readonly inputSchema: { type: "object"; properties: Record<string, object>; required?: string[] };
  /** Takes the model's arguments unchecked, and never rejects. Give the model `text`, also when `error` is set. */
  call(
    args: unknown,
    options?: { signal?: Signal },
  ): Promise<{
    text: string;
    error?: ErrorCode;
    retryAfterSeconds?: number;
    images?: { mimeType: string; bytes: Uint8Array }[];
  }>;
}

interface AiSdkResult {
  text: string;
  error?: ErrorCode;
  retryAfterSeconds?: number;
  images?: { mediaType: string; data: string }[];
}

export interface AiSdkTool {
  description: string;
  inputSchema: {
    "~standard": {
      version: 1;
      vendor: string;
      validate(value: unknown): { value: unknown };
      jsonSchema: Record<"input" | "output", () => Record<string, unknown>>;
    };
  };
  execute(args: unknown, options?: { abortSignal?: Signal }): Promise<AiSdkResult>;
  toModelOutput(call: { output: AiSdkResult }):
    | { type: "text"; value: string }
    | {
        type: "content";
        value: ({ type: "text"; text: string } | { type: "image-data"; mediaType: string; data: string })[];
      };
}

export interface OpenAiAgentsTool {
  type: "function";
  name: string;
  description: string;
  parameters: AgentTool["inputSchema"] & { required: string[]; additionalProperties: false };
  strict: false;
  needsApproval(): Promise<boolean>;
  isEnabled(): Promise<boolean>;
  invoke(context: unknown, json: string, details?: { signal?: Signal }): Promise<string | object[]>;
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
    /** On a `refused` link that could not be checked. It is in scope, and may be read after this wait. */
    retryAfterSeconds?: number;
  }[];
  retryAfterSeconds?: number;
}

/** What to do about a no: ask again later, answer the requester alone, or start a new task with an empty memory. */
type Advice = "retry" | "answer_privately" | "new_task";

/** When `allowed` is false, do not use the memory. With `retryAfterSeconds` keep it, since nothing was refused. */
export type SourcesCheck = ({ allowed: true; advice?: never } | { allowed: false; advice: Advice }) & {
  /** False when something that was read has since been edited, deleted or put out of reach. */
  unchanged: boolean;
  receipts: { id: string; status: "valid" | "changed" | "revoked" }[];
  retryAfterSeconds?: number;
};

/** Only an allowed answer has a `text`, so a host that forgets to test `allowed` has nothing to send. */
export type Publication =
  | {
      allowed: true;
      /** What to send: your text, with each unknown link made inert. */
      text: string;
      /** The URLs that no source or requester wrote in this task. */
      unknownLinks: string[];
      retryAfterSeconds?: never;
    }
  | { allowed: false; advice: Advice; retryAfterSeconds?: number };
