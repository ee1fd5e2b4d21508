import { isUtf8 } from "node:buffer";
import { legacyHookDecode } from "@exodus/bytes/encoding-lite.js";
import * as z from "zod";
import { CONVERSATION_ID, TS, USER_ID } from "../../domain/facts.js";
import { fail, ok, type Result } from "../../domain/result.js";
import type { Archive } from "./archive.js";

/** An export being loaded. `warn` takes the file, and what was done about something odd in it. */
export interface Loading extends Archive {
  warn(file: string, what: string): void;
}

/** Exports write `null` for some absent values. */
const optional = <T>(shape: z.ZodType<T>) => shape.nullish().transform((value) => value ?? undefined);
/** For a field that decides nothing, so that an odd value does not cost the record. */
const ifValid = <T>(shape: z.ZodType<T>) => shape.optional().catch(undefined);

const Ts = z.string().regex(TS, "expected a ts such as 1789439332.061189");
const Text = optional(z.string());
const Flag = optional(z.boolean());
const Note = ifValid(z.object({ value: Text }));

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
  // slackdump gives everyone an empty one, which would make them members of no workspace.
  enterprise_user: ifValid(z.looseObject({ id: z.string().min(1), teams: optional(z.array(z.string())) })),
});
export type User = z.infer<typeof User>;

export const Channel = z.object({
  id: z.string().regex(CONVERSATION_ID, "expected a conversation id"),
  name: Text,
  created: ifValid(z.coerce.number()),
  members: optional(z.array(z.string())),
  is_archived: Flag,
  is_private: Flag,
  is_shared: Flag,
  is_ext_shared: Flag,
  is_org_shared: Flag,
  is_pending_ext_shared: Flag,
  topic: Note,
  purpose: Note,
  pins: ifValid(z.array(z.object({ id: Text }))),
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
  bot_profile: ifValid(z.looseObject({ name: Text })),
  user_profile: ifValid(z.looseObject({ real_name: Text, display_name: Text })),
  replies: ifValid(z.array(z.looseObject({ ts: Text }))),
  comment: ifValid(z.looseObject({ user: Text })),
  file: optional(File),
  files: optional(z.array(File)),
});
export type Message = z.infer<typeof Message>;

function parseArray(loading: Loading, file: string, bytes: Uint8Array): Result<unknown[], string> {
  const text = legacyHookDecode(bytes);
  try {
    // slackdump writes `null` for an empty list.
    const records: unknown = JSON.parse(text) ?? [];
    if (text.includes("\ufffd") && !isUtf8(bytes)) loading.warn(file, "some bytes are not UTF-8, and show as \ufffd");
    return Array.isArray(records) ? ok(records) : fail("it is not a JSON array");
  } catch (error) {
    // The parser's own message can quote the file, and so a message's text.
    return fail(`it is not valid JSON${/ at position \d+/.exec(String(error))?.[0] ?? ""}`);
  }
}

/** slackdump writes `null` or "" where Slack leaves a field out. */
const withoutBlanks = (record: unknown): unknown =>
  typeof record === "object" && record !== null && !Array.isArray(record)
    ? Object.fromEntries(Object.entries(record).filter(([, value]) => value !== null && value !== ""))
    : record;

/** One file's records, without the odd ones, or why the whole file is unreadable. A missing file has none. */
export function readRecords<T>(loading: Loading, file: string, shape: z.ZodType<T>): Result<T[], string> {
  const read = loading.json.get(file);
  const records = read ? parseArray(loading, file, read()) : ok([]);
  if (!records.ok) return records;
  const valid = records.value.flatMap((record, index) => {
    const parsed = shape.safeParse(withoutBlanks(record));
    if (parsed.success) return [parsed.data];
    const [issue] = parsed.error.issues;
    const field = issue?.path.length ? `field ${issue.path.join(".")}: ` : "";
    loading.warn(file, `entry ${index + 1} was skipped: ${field}${issue?.message}`);
    return [];
  });
  return ok(valid);
}
