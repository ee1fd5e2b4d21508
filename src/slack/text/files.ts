import type { FileRef, Span } from "../../domain/message.js";
import { unescaped } from "./mrkdwn.js";
import { count, list, type Raw, record, string } from "./raw.js";
import { join, lines, MAX_DEPTH, prefixed } from "./spans.js";

const GONE: ReadonlyMap<unknown, string> = new Map([
  ["tombstone", "[file deleted]"],
  ["hidden_by_limit", "[file hidden by the workspace's plan]"],
]);

/** Documents made in Slack go by their title: their `name` is a slug. */
const TITLED: ReadonlySet<unknown> = new Set(["quip", "canvas", "list", "post", "space", "email"]);

/** Messages from before 2018 hold one `file`. */
export const filesOf = (message: Raw): Raw[] => list(message.files ?? message.file).map(record);

function nameOf(file: Raw): string {
  const title = unescaped(string(file.title));
  return (TITLED.has(file.filetype) && title) || string(file.name) || title || string(file.id);
}

const canOpen = (file: Raw): boolean => string(file.id) !== "" && !GONE.has(file.mode);

/** Slack's own words for a kind, where its `filetype` would mislead. */
const KINDS: ReadonlyMap<unknown, string> = new Map([
  ["quip", "canvas"],
  ["slack_audio", "voice clip"],
  ["slack_video", "video clip"],
]);

function fileRef(file: Raw): FileRef {
  const type = KINDS.get(file.subtype) ?? KINDS.get(file.filetype) ?? string(file.filetype);
  const sizeBytes = count(file.size);
  return { id: string(file.id), name: nameOf(file), ...(type && { type }), ...(sizeBytes > 0 && { sizeBytes }) };
}

export const fileRefs = (files: Raw[]): FileRef[] => files.filter(canOpen).map(fileRef);

/** What a message's own files add to its text. Those that can be opened are named by `fileRefs`. */
export const showOwnFile = (file: Raw): Span[] =>
  canOpen(file) ? lines([email(file), transcript(file)]) : showForeignFile(file);

export function showForeignFile(file: Raw): Span[] {
  const name = nameOf(file);
  return lines([[GONE.get(file.mode) ?? (name && `[file: ${name}]`)], email(file), transcript(file)]);
}

const isEmail = (file: Raw): boolean => file.filetype === "email" || file.mode === "email";

/** A message or attachment with its files, forwarded ones too, cut to their names. Nothing, when none says more. */
export function withoutFileContents(holder: Raw, depth = 0): Raw | undefined {
  const files = filesOf(holder);
  const attachments = depth < MAX_DEPTH ? list(holder.attachments) : [];
  const changed = attachments.map((one) => withoutFileContents(record(one), depth + 1));
  if (!changed.some(Boolean) && !files.some((file) => isEmail(file) || file.transcription)) return undefined;
  return {
    ...holder,
    files: files.map((file) => ({ id: file.id, name: nameOf(file), ...(GONE.has(file.mode) && { mode: file.mode }) })),
    attachments: attachments.map((one, at) => changed[at] ?? one),
  };
}

/** A message holds the start of what Slack heard in a clip. */
function transcript(file: Raw): Span[] {
  const { status, preview } = record(file.transcription);
  const { content, has_more: hasMore } = record(preview);
  if (!string(content)) return status === "processing" ? ["[transcript not ready]"] : [];
  const text = unescaped(string(content)) + (hasMore === true ? "\n[only the start is shown]" : "");
  return prefixed([text], "[transcript] ", "> ");
}

function email(file: Raw): Span[] {
  if (!isEmail(file)) return [];
  const header = (name: string, value: string): Span[] => (value ? [`${name} ${value}`] : []);
  const subject = string(file.subject);
  const headers = [
    header("from", addresses(file.from)),
    header("to", addresses(file.to)),
    header("cc", addresses(file.cc)),
    header("subject", subject === nameOf(file) ? "" : subject),
    header(
      "attached",
      list(file.attachments)
        .map((one) => string(record(one).filename))
        .join(", "),
    ),
  ];
  const whole = string(file.plain_text);
  const preview = string(file.preview_plain_text);
  const body = whole || (preview && `${preview}\n[only the start is shown]`);
  return lines([join([["[email]"], join(headers, "; ")], " "), body ? prefixed([body], "> ", "> ") : []]);
}

function addresses(value: unknown): string {
  const one = ({ name, address, original }: Raw): string =>
    string(name) && string(address) && name !== address
      ? `${string(name)} <${string(address)}>`
      : string(address) || string(original) || string(name);
  return list(value)
    .map((entry) => string(entry) || one(record(entry)))
    .join(", ");
}
