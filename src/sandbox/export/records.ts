import * as z from "zod";
import { CONVERSATION_ID, USER_ID } from "../../domain/facts.js";
import { TS } from "../../domain/ts.js";
import type { Archive } from "./archive.js";
import { problem } from "./problem.js";

/** Exports write `null` for some absent values. */
const optional = <T>(shape: z.ZodType<T>) => shape.nullish().transform((value) => value ?? undefined);

const Ts = z.string().regex(TS, "expected a ts such as 1789439332.061189");
const Text = optional(z.string());
const Flag = optional(z.boolean());
const Note = optional(z.object({ value: Text }));

export const User = z.looseObject({
  id: z.string().regex(USER_ID, "expected a user id"),
  name: z.string().optional(),
  team_id: z
    .string()
    .regex(/^[A-Z0-9]+$/, "expected a team id")
    .optional(),
  deleted: z.boolean().optional(),
  is_bot: z.boolean().optional(),
  profile: z.looseObject({ bot_id: Text }).optional(),
});
export type User = z.infer<typeof User>;

export const Channel = z.object({
  id: z.string().regex(CONVERSATION_ID, "expected a conversation id"),
  name: Text,
  created: optional(z.number()),
  members: optional(z.array(z.string())),
  is_archived: Flag,
  is_private: Flag,
  is_shared: Flag,
  is_ext_shared: Flag,
  is_org_shared: Flag,
  is_pending_ext_shared: Flag,
  topic: Note,
  purpose: Note,
  pins: optional(z.array(z.object({ id: Text }))),
});
export type Channel = z.infer<typeof Channel>;

const File = z.looseObject({ id: Text, name: Text, mode: Text, mimetype: Text, filetype: Text, user: Text });
export type File = z.infer<typeof File>;

export const Message = z.looseObject({
  ts: Ts,
  thread_ts: optional(Ts),
  user: Text,
  text: Text.transform((text) => text ?? ""),
  subtype: Text,
  bot_id: Text,
  username: Text,
  user_team: Text,
  bot_profile: z.looseObject({ name: Text }).nullish(),
  user_profile: z.looseObject({ real_name: Text, display_name: Text }).nullish(),
  replies: optional(z.array(z.looseObject({ ts: Text }))),
  file: optional(File),
  files: optional(z.array(File)),
});
export type Message = z.infer<typeof Message>;

function parseJson(file: string, bytes: Uint8Array): unknown {
  try {
    return JSON.parse(new TextDecoder("utf-8", { fatal: true }).decode(bytes));
  } catch (error) {
    if (!(error instanceof SyntaxError)) throw problem(file, "it is not UTF-8 text");
    // The parser's own message can quote the file, and so a message's text.
    const position = / at position \d+/.exec(error.message)?.[0] ?? "";
    throw problem(file, `it is not valid JSON${position}`);
  }
}

/** The records of one file, or none when the export lacks it. */
export function readRecords<T>(archive: Archive, file: string, shape: z.ZodType<T>): T[] {
  const read = archive.get(file);
  if (!read) return [];
  const records = parseJson(file, read());
  if (!Array.isArray(records)) throw problem(file, "it is not a JSON array");
  return records.map((record, index) => {
    const parsed = shape.safeParse(record);
    if (parsed.success) return parsed.data;
    const [issue] = parsed.error.issues;
    const field = issue?.path.length ? `, field ${issue.path.join(".")}` : "";
    throw problem(file, `entry ${index + 1}${field}: ${issue?.message}`);
  });
}
