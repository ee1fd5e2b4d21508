import type { Failure } from "../domain/failure.js";
import { SetupError, UsageError } from "../domain/result.js";

const SESSION_ID = /^[!-~]{1,200}$/;

/** The hook and `readgate stdio` both derive a task from the host's conversation id, so that they share one scope. */
export const sessionTask = (id: unknown): string | undefined =>
  typeof id === "string" && SESSION_ID.test(id) ? `session-${id}` : undefined;

/** The error for when the hook or `readgate stdio` cannot open its own run. A wrong argument can only be one of their flags. */
export const whyNoRun = ({ code, message }: Failure): SetupError =>
  code === "invalid_arguments"
    ? new UsageError(`--${message}`)
    : new SetupError("No run could be opened. Check READGATE_STORE and its free space, and the workspace's token.");
