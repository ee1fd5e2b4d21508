// Every argument that an agent's tool can take. A tool only picks from this list: with a schema of its own, it could
// word the error for a bad argument, or put a value of its own in the place of the caller's.
import * as z from "zod";
import { FILE_ID, TS } from "../domain/facts.js";
import { matching } from "./fields.js";

const MAX_FIND = 200;
const MAX_PHRASES = 8;
const USUAL_TAIL = 100;

/** Refinements, unlike lengths and patterns, stay out of the JSON Schema, where each would cost the model tokens. */
const upTo = (max: number): z.ZodString =>
  z.string().refine((text) => text.length <= max, `longer than ${max} characters.`);

const Link = upTo(2_000);
const Query = upTo(500);
const Time = upTo(64);
const Ts = matching(TS, "a ts such as 1789439332.061189");

/** The alternatives in `a|b`. They are plain text, never a pattern, so no search can take long. */
export const phrasesOf = (find: string): string[] =>
  find
    .split(/[|\r\n]/)
    .map((phrase) => phrase.trim())
    .filter(Boolean);

const ARGUMENTS = {
  link: Link,
  channel: Link,
  channels: z.array(Link).max(10),
  ts: Ts,
  thread_ts: Ts,
  around: Ts,
  file: matching(FILE_ID, "a file id such as F0123ABCD"),
  oldest: Time,
  latest: Time,
  query: Query,
  user: Query,
  author: Query,
  mentions: Query,
  path: Link,
  find: z.string().refine((find) => {
    const phrases = phrasesOf(find).length;
    return find.length <= MAX_FIND && phrases > 0 && phrases <= MAX_PHRASES;
  }, `expected up to ${MAX_FIND} characters of text, with up to ${MAX_PHRASES} alternatives.`),
  // Models also send it as a flag, and send 0 for unset. `z.int()` would list a maximum, at a cost in tokens.
  tail: z.preprocess(
    (lines) => (String(lines) === "true" ? USUAL_TAIL : lines === "false" ? undefined : lines || undefined),
    z
      .number()
      .refine((lines) => Number.isInteger(lines) && lines > 0, "expected a number of lines.")
      .meta({ type: "integer" })
      .optional(),
  ),
  include: z.array(z.enum(["bookmarks", "pins", "members"])).refine((names) => names.length <= 10, "too many."),
  sort: z.enum(["best", "newest", "oldest"]),
  count_by: z.enum(["author", "channel", "day"]),
  ids: z.boolean(),
  files: z.boolean(),
  threads: z.boolean(),
  unanswered: z.boolean(),
  include_private: z.boolean(),
  limit: z.int().min(1).max(100),
  // A wide search's cursor holds a place in each channel that it has begun.
  cursor: upTo(16_000),
};

type Values = { [Name in keyof typeof ARGUMENTS]: z.output<(typeof ARGUMENTS)[Name]> };

/** The arguments that a tool takes, in the order in which they are listed. For `limit`, give its default. */
export type Takes = { [Name in keyof Values]?: Name extends "limit" ? number : "required" | "optional" };

export type Arguments<Taken extends Takes> = {
  readonly [Name in keyof Taken & keyof Values]: Values[Name] | (Taken[Name] extends "optional" ? undefined : never);
};

export function schemaOf(takes: Takes): z.ZodObject {
  const fields = Object.entries(takes).map(([name, how]): [string, z.ZodType] => {
    const field = ARGUMENTS[name as keyof Values];
    if (typeof how === "number") return [name, ARGUMENTS.limit.default(how)];
    return [name, how === "required" ? field : field.optional()];
  });
  return z.strictObject(Object.fromEntries(fields));
}
