import * as z from "zod";
import { CONVERSATION_ID, isOffSlack, TASK_ID, USER_ID } from "../domain/facts.js";
import { MAX_TEXT_BYTES } from "../domain/run.js";

/** A refinement, unlike a pattern, stays out of the JSON Schema, where it would cost the model tokens. */
export const matching = (pattern: RegExp, expected: string): z.ZodString =>
  z.string().refine((text) => pattern.test(text), `expected ${expected}.`);

export const RunId = matching(/^[\w-]{1,64}$/, "the run that open_run or begin_turn returned").describe(
  "From open_run or begin_turn.",
);
export const UserId = matching(USER_ID, "a Slack user id such as U0123ABCD");

export const Destination = z
  .string()
  .refine(
    (text) => isOffSlack(text) || CONVERSATION_ID.test(text),
    "expected a conversation id such as C0123ABCD, or direct, internal or external.",
  );

export const TaskId = matching(TASK_ID, "1 to 256 characters, none of them a control");

export const LongText = z
  .string()
  .refine((text) => Buffer.byteLength(text) <= MAX_TEXT_BYTES, `longer than ${MAX_TEXT_BYTES / 1000} KB.`);

export const RetryAfter = z.number().optional().describe("Seconds after which the same call may do better.");
