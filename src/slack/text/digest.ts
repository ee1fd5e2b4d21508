// Receipts store these digests, so what is hashed must stay as it is: a change would report old messages as edited.
import { hash } from "node:crypto";
import { OTHER_TEXT } from "./elements.js";
import { filesOf } from "./files.js";
import { isRaw, list, type Raw, record, string } from "./raw.js";
import { MAX_DEPTH } from "./spans.js";

/** A level of what is shown takes at most three of JSON, so all that is shown is hashed. */
const MAX_JSON_DEPTH = MAX_DEPTH * 4;

/** What Slack changes by itself: generated ids, signed or proxied URLs, image sizes, live counts. */
const VOLATILE =
  /^(?:id|block_id|action_id|call|reactions|replies|latest_reply|channel_name|slack_file)$|^(?:image|thumb|reply)_|^thumbnail_url$|icon(?:_url)?$/;

const MESSAGE_PREVIEW_FLAGS = ["is_msg_unfurl", "is_reply_unfurl", "is_thread_root_unfurl", "message_blocks"];

export function digestOf(message: Raw): string {
  const fields = [
    message.text ?? "",
    OTHER_TEXT.map((key) => message[key]),
    list(message.blocks),
    record(message.edited).ts,
    record(message.comment).comment,
    message.subtype === "tombstone",
    attachmentsOf(message),
    stableFiles(message),
  ];
  return hash("sha256", canonical(fields, 0));
}

/** Of all that a message shows, if it has parts that `digestOf` leaves out. */
export function extrasDigestOf(message: Raw, shown: unknown): string | undefined {
  const hasExtras =
    isRaw(message.room) ||
    list(message.attachments).length + filesOf(message).length > 0 ||
    list(message.blocks).some((block) => record(block).type !== "rich_text");
  return hasExtras ? hash("sha256", JSON.stringify(shown)) : undefined;
}

/** Slack adds previews after a message is sent, and refreshes them, with no edit. */
function isPreview(attachment: Raw): boolean {
  if (attachment.is_share === true) return false;
  const url = string(attachment.original_url) || string(attachment.from_url) || string(attachment.app_unfurl_url);
  return url !== "" || attachment.is_app_unfurl === true || MESSAGE_PREVIEW_FLAGS.some((flag) => attachment[flag]);
}

const attachmentsOf = (holder: Raw): unknown[] => list(holder.attachments).filter((one) => !isPreview(record(one)));

const stableFiles = (holder: Raw): string[][] =>
  filesOf(holder).map((file) =>
    [file.id, file.name, file.title, file.mode, file.plain_text, record(file.initial_comment).comment].map(string),
  );

const labelOf = (key: string): string => (VOLATILE.test(key) ? "" : `${JSON.stringify(key)}:`);

/** Nearly every key of a person's message is one of these, so their labels are made once. */
const COMMON_LABELS = new Map(["type", "text", "elements", "block_id"].map((key) => [key, labelOf(key)]));

/** JSON with sorted keys: Slack promises no order. */
function canonical(value: unknown, depth: number): string {
  // Plain ASCII with no quotation mark or backslash needs no escapes, and `JSON.stringify` is slow for short strings.
  if (typeof value === "string") return /^[ !#-[\]-~]*$/.test(value) ? `"${value}"` : JSON.stringify(value);
  if (typeof value !== "object" || value === null) return String(value ?? null);
  if (depth > MAX_JSON_DEPTH) return "…";
  let text = "";
  if (!isRaw(value)) {
    for (const item of list(value)) text += (text && ",") + canonical(item, depth + 1);
    return `[${text}]`;
  }
  for (const key of Object.keys(value).sort()) {
    const label = COMMON_LABELS.get(key) ?? labelOf(key);
    if (label) text += `${label}${canonical(stable(value, key), depth + 1)},`;
  }
  return `{${text}}`;
}

function stable(holder: Raw, key: string): unknown {
  if (key === "files" || key === "file") return stableFiles(holder);
  return key === "attachments" ? attachmentsOf(holder) : holder[key];
}
