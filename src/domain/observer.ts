import type { AuditEntry } from "./run.js";

/** Where the server reports what it does, for logs and metrics. It is never handed a token, a key or Slack text. */
export interface Observer {
  decision(entry: AuditEntry): void;
  toolCall(tool: string, outcome: string, durationMs: number): void;
  slackCall(method: string, outcome: string): void;
  /** A bug, or a store that is out of reach. */
  error(during: string, cause: unknown): void;
}
