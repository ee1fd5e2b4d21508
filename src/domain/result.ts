/** Expected failures are values. Only bugs and bad configuration throw. */
export type Result<T, E> = { ok: true; value: T } | { ok: false; error: E };

export const ok = <T>(value: T): { ok: true; value: T } => ({ ok: true, value });
export const fail = <const E>(error: E): { ok: false; error: E } => ({ ok: false, error });

/** Why Slack gave no answer. It never carries Slack's own error text. */
export type Fault = FaultKind & {
  /** For the manager alone: our own sentences on the cause and the remedy, where someone must act. */
  advice?: string;
};

type FaultKind =
  | { kind: "not_found" }
  /** The credential cannot see or read the conversation. */
  | { kind: "no_access" }
  | { kind: "missing_scope"; scope: string }
  | { kind: "rate_limited"; retryAfterSeconds: number }
  /** A file that is too large or broken. `reason` is a sentence of ours, safe to show. */
  | { kind: "unreadable"; reason: string }
  /** An answer that no retry will change. `reason` is a sentence of ours that names the cause, safe to show. */
  | { kind: "final"; reason: string }
  | { kind: "unavailable"; cause: "timeout" | "network" | "server" | "malformed" | "credential" };

/** The fault of a content check that needs more Slack calls than it may make. */
export const TOO_MUCH_TO_CHECK: Fault = { kind: "final", reason: "There is too much to check." };

/** A transient fault says nothing about what was asked for, and asking again may help. */
export const isTransient = ({ kind }: Fault): boolean => kind === "rate_limited" || kind === "unavailable";

export type Fetched<T> = Result<T, Fault>;

/** Stops start-up. The message is one line that names the cause and the remedy, and never a secret. */
export class SetupError extends Error {
  override readonly name = "SetupError";
}

/** A wrong flag, argument or setting. The command exits with code 2. */
export class UsageError extends SetupError {}

/** Turns a `SetupError` into a value, for a caller that reports it and goes on. */
export async function attempt<T>(work: () => T | Promise<T>): Promise<Result<T, SetupError>> {
  try {
    return ok(await work());
  } catch (error) {
    if (error instanceof SetupError) return fail(error);
    throw error;
  }
}

export class NoStoreError extends SetupError {
  constructor(readonly location: string) {
    super(
      `Nothing was done: there is no store at ${location}. Set READGATE_STORE as your servers have it. On a new install, \`readgate doctor\` creates the store.`,
    );
  }
}
