import * as z from "zod";
import { CONVERSATION_ID, isOffSlack, TASK_ID, USER_ID } from "../domain/facts.js";
import { MAX_TEXT_BYTES } from "../domain/run.js";
import { TS } from "../domain/ts.js";

const MAX_LINK = 2_000;
/** A wide search's cursor holds a place in each channel that it has begun. */
const MAX_CURSOR = 16_000;

/** Refinements, unlike lengths and patterns, stay out of the JSON Schema, where each would cost the model tokens. */
const upTo = (max: number): z.ZodString =>
  z.string().refine((text) => text.length <= max, `longer than ${max} characters.`);

export const matching = (pattern: RegExp, expected: string): z.ZodString =>
  z.string().refine((text) => pattern.test(text), `expected ${expected}.`);

export const Channel = upTo(MAX_LINK);
export const Ts = matching(TS, "a ts such as 1789439332.061189");
export const Cursor = upTo(MAX_CURSOR).optional();
export const CursorTs = z.string().regex(TS);
export const CursorOffset = z.int().nonnegative();
/** An offset into a long text, and the tag of the text as it was then. */
export const TextPosition = z.tuple([CursorOffset, CursorOffset]);
export const Query = upTo(500);
export const Flag = z.boolean().optional();
export const Time = upTo(64).optional();
export const limit = (usual: number): z.ZodDefault<z.ZodInt> => z.int().min(1).max(100).default(usual);

/** One message: `link`, or `channel` and `ts`. */
export const MESSAGE = { link: upTo(MAX_LINK).optional(), channel: Channel.optional(), ts: Ts.optional() };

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

export const Advice = z
  .enum(["retry", "answer_privately", "new_task"])
  .optional()
  .describe(
    "With `allowed: false`. `retry`: it could not be checked, so keep the memory. `answer_privately`: the requester alone may have it. `new_task`: start afresh.",
  );
