import { USER_ID } from "../../domain/facts.js";
import type { Message, MessageAuthor, Preview, Span } from "../../domain/message.js";
import { isTs, tsToMs } from "../../domain/ts.js";
import { withAttachments } from "./attachments.js";
import { showHuddle } from "./calls.js";
import { digestOf, extrasDigestOf } from "./digest.js";
import { OTHER_TEXT, showBlocks, showElement } from "./elements.js";
import { fileRefs, filesOf, showOwnFile, withoutFileContents } from "./files.js";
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
  const files = fileRefs(filesOf(raw));
  const { body, previews } = contentOf(raw);
  const withoutFiles = withoutFileContents(raw);
  const said = body.length + previews.length + files.length > 0 ? body : lastResort(raw);
  // Every message gets the same fields, absent ones too, which makes all later work on it faster.
  return {
    id,
    sentAtMs: tsToMs(id),
    thread: thread === id ? undefined : thread,
    author: authorOf(raw, teamId),
    body: said,
    bodyWithoutFiles: withoutFiles && contentOf(withoutFiles).body,
    previews: previews.length > 0 ? previews : undefined,
    mentions: said.filter((span) => typeof span !== "string" && "person" in span).map(({ person }) => person),
    files,
    replies: repliesOf(raw),
    edited: isRaw(raw.edited),
    reactions: reactionsOf(raw),
    digest: digestOf(raw),
    extrasDigest: extrasDigestOf(raw, [body, previews]),
  };
}

function repliesOf(raw: Raw): Message["replies"] {
  if (count(raw.reply_count) === 0) return undefined;
  const latest = tsOf(raw.latest_reply);
  const people = list(raw.reply_users).map(string);
  return {
    count: count(raw.reply_count),
    latestAtMs: latest ? tsToMs(latest) : undefined,
    people: people.length > 0 ? people : undefined,
  };
}

const tsOf = (value: unknown): string | undefined => (isTs(value) ? string(value) : undefined);

function authorOf(raw: Raw, teamId: string): MessageAuthor {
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

/** Slack keeps each skin tone as a reaction of its own, and shows them as one. */
function reactionsOf(raw: Raw): Message["reactions"] {
  if (!raw.reactions) return [];
  const byName = new Map<string, Required<Message["reactions"][number]>>();
  for (const reaction of list(raw.reactions).map(record)) {
    const name = string(reaction.name).replace(/::.*/s, "");
    if (!name) continue;
    const merged = byName.get(name) ?? { name, count: 0, people: [] };
    const users = list(reaction.users).map(string);
    merged.count += count(reaction.count) || users.length;
    for (const id of users) if (USER_ID.test(id)) merged.people.push(id);
    byName.set(name, merged);
  }
  return [...byName.values()];
}

function contentOf(raw: Raw): { body: Span[]; previews: Preview[] } {
  const text = showBlocks(raw.blocks, raw.text, 0);
  const { body, previews } = withAttachments(text, raw.attachments, 0);
  const files = filesOf(raw).map(showOwnFile);
  return { body: lines([body, showHuddle(raw.room), fileComment(raw, text), ...files]), previews };
}

/** The old file subtypes keep a comment beside the text, which usually ends with it. */
function fileComment(raw: Raw, text: Span[]): Span[] {
  const holder = raw.subtype === "file_share" && raw.upload !== false ? record(raw.file).initial_comment : raw.comment;
  const comment = showElement(record(holder).comment);
  return comment.length === 0 || flatten(text).endsWith(flatten(comment)) ? [] : comment;
}

function lastResort(raw: Raw): Span[] {
  if (raw.subtype === "tombstone") return ["This message was deleted."];
  // An object under `message` is another message.
  const salvaged = lines(OTHER_TEXT.map((key) => showElement(key === "message" ? string(raw[key]) : raw[key])));
  if (!isBlank(salvaged)) return salvaged;
  return [string(raw.subtype) ? `[${string(raw.subtype)}: no text]` : "[no text]"];
}
