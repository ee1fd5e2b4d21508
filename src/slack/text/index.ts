import { USER_ID } from "../../domain/facts.js";
import type { Author, Message, Span } from "../../domain/message.js";
import { TS, tsToMs } from "../../domain/ts.js";
import { withAttachments } from "./attachments.js";
import { digestOf } from "./digest.js";
import { OTHER_TEXT, showBlocks, showElement } from "./elements.js";
import { fileRefs, filesOf, showOwnFile } from "./files.js";
import { count, isRaw, list, type Raw, record, string } from "./raw.js";
import { flatten, isBlank, lines } from "./spans.js";

export { parseMrkdwn } from "./mrkdwn.js";

const NOISE: ReadonlySet<unknown> = new Set(["channel_join", "channel_leave", "group_join", "group_leave"]);

/** Joins and leaves. Every other subtype is shown, known or not. */
export const isNoise = (raw: unknown): boolean => NOISE.has(record(raw).subtype);

/** Undefined only when there is no valid `ts`: whatever else is odd, the message is kept. */
export function parseMessage(raw: unknown, teamId: string): Message | undefined {
  if (!isRaw(raw)) return undefined;
  const id = tsOf(raw.ts);
  if (!id) return undefined;
  const thread = tsOf(raw.thread_ts);
  const replies = count(raw.reply_count);
  const repliers = list(raw.reply_users).map(string);
  const latestReply = tsOf(raw.latest_reply);
  const files = fileRefs(filesOf(raw));
  const body = bodyOf(raw);
  return {
    id,
    sentAtMs: tsToMs(id),
    ...(thread && thread !== id && { thread }),
    author: authorOf(raw, teamId),
    body: body.length > 0 || files.length > 0 ? body : lastResort(raw),
    files,
    ...(replies > 0 && {
      replies: {
        count: replies,
        ...(latestReply && { latestAtMs: tsToMs(latestReply) }),
        ...(repliers.length > 0 && { people: repliers }),
      },
    }),
    edited: isRaw(raw.edited),
    reactions: list(raw.reactions)
      .map(record)
      .map((reaction) => ({ name: string(reaction.name), count: count(reaction.count) || list(reaction.users).length }))
      .filter(({ name }) => name !== ""),
    digest: digestOf(raw),
  };
}

const tsOf = (value: unknown): string | undefined => (TS.test(string(value)) ? string(value) : undefined);

function authorOf(raw: Raw, teamId: string): Author {
  const user = string(raw.user) || string(record(raw.comment).user);
  const profile = record(raw.bot_profile);
  // A post that a person makes through an app has `bot_id` too. Looking the user up tells a person from a bot user.
  if (USER_ID.test(user) && raw.subtype !== "bot_message" && profile.user_id !== user) {
    const team = string(raw.user_team) || string(record(raw.user_profile).team) || string(raw.team);
    return { kind: "user", id: user, outside: team !== "" && team !== teamId };
  }
  const id = string(raw.bot_id) || string(profile.id);
  const name = string(raw.username) || string(profile.name) || (id ? "" : "unknown");
  return { kind: "app", ...(id && { id }), ...(name && { name }) };
}

function bodyOf(raw: Raw): Span[] {
  const text = showBlocks(raw.blocks, raw.text, 0);
  return lines([withAttachments(text, raw.attachments, 0), fileComment(raw, text), ...filesOf(raw).map(showOwnFile)]);
}

/** The old file subtypes keep a comment beside the text, which usually ends with it. */
function fileComment(raw: Raw, text: Span[]): Span[] {
  const holder = raw.subtype === "file_share" && raw.upload !== false ? record(raw.file).initial_comment : raw.comment;
  const comment = showElement(record(holder).comment);
  return comment.length === 0 || flatten(text).endsWith(flatten(comment)) ? [] : comment;
}

function lastResort(raw: Raw): Span[] {
  if (raw.subtype === "tombstone") return ["This message was deleted."];
  const salvaged = lines(OTHER_TEXT.map((key) => showElement(raw[key])));
  if (!isBlank(salvaged)) return salvaged;
  return [string(raw.subtype) ? `[${string(raw.subtype)}: no text]` : "[no text]"];
}
