import type { ErrorCode } from "./types.js";

/** A call that gave no answer. A refusal is an answer, and is never thrown. The message holds no key or Slack text. */
export class ReadgateError extends Error {
  override readonly name = "ReadgateError";

  constructor(
    readonly code: ErrorCode | "setup",
    message: string,
    /** When the same call may do better. */
    readonly retryAfterSeconds?: number,
  ) {
    super(message);
  }
}
