import { fail, type Result } from "./result.js";

export type FailureCode =
  | "refused"
  | "out_of_scope"
  | "invalid_arguments"
  | "not_found"
  | "missing_scope"
  | "unreadable"
  | "retry_later"
  | "run_ended";

/** What a caller is told when a tool does not do its job. The audit trail has the rule. */
export interface Failure {
  code: FailureCode;
  message: string;
  retryAfterSeconds?: number;
}

export type Outcome<T> = Result<T, Failure>;
export type Failed = { ok: false; error: Failure };

/** The refusal has the same bytes for every cause, so that a refusal tells nothing about its source. */
export const REFUSAL = "I can't read that thread.";

/** The wait that is advised when Slack or the store does not answer. */
export const OUTAGE_WAIT_SECONDS = 5;

export const failed = (code: FailureCode, message: string): Failed => fail({ code, message });

export const refused = (): Failed => failed("refused", REFUSAL);

export const outOfScope = (): Failed =>
  failed("out_of_scope", "That is outside this request's scope. Ask the person to paste a link to it.");

export const missingSlackScope = (scope: string): Failed =>
  failed("missing_scope", `The Slack app lacks the ${scope} scope.`);

export const runEnded = (): Failed => failed("run_ended", "This run has ended, or its key is not known here.");

export const retryLater = (retryAfterSeconds: number, why = "Nothing was read."): Failed =>
  fail({
    code: "retry_later",
    message: `${why} Try again in ${retryAfterSeconds} s.`,
    retryAfterSeconds,
  });

export const longestWait = (waits: (number | undefined)[]): number | undefined =>
  waits.reduce<number>((longest, wait) => Math.max(longest, wait ?? 0), 0) || undefined;
