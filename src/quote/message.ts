import { type Conversation, DIRECTORY } from "../domain/facts.js";
import type { FileRef, Message, Preview, Span } from "../domain/message.js";
import { count } from "../domain/words.js";
import type { Zone } from "../domain/zone.js";
import { briefOf } from "./brief.js";
import { authorName, mentionName, type Names, nameOf } from "./names.js";
import {
  breakNotes,
  type CleanText,
  cleanLine,
  cleanName,
  cleanText,
  INDENT,
  joined,
  line,
  type Masking,
  shorten,
} from "./text.js";

export { authorName, type Names, personName } from "./names.js";

const MAX_FILE_NAME_BYTES = 400;
const MAX_TITLE_BYTES = 300;

/** What it takes to write messages out for one requester. */
export interface Rendering extends Masking {
  zone: Zone;
  names: Names;
  /** Whether a user group that `names` lacks is shown by the label in its mention. True only if the run may read the directory. */
  groupLabels?: boolean;
}

function spell(span: Span, { names, zone, groupLabels }: Rendering): string {
  if (typeof span === "string") return span;
  if ("person" in span) return `@${mentionName(span.person, names)}`;
  if ("channel" in span) return `#${nameOf(span.channel, names)}`;
  if ("group" in span) return `@${nameOf(span.group, names, groupLabels ? span.label?.replace(/^@/, "") : undefined)}`;
  return zone.stamp(span.dateSeconds * 1000);
}

// Cleaned after joining, so that no imitation and no secret can be assembled from several spans.
export const spansText = (spans: Span[], rendering: Rendering): CleanText =>
  breakNotes(cleanText(spans.map((span) => spell(span, rendering)).join(""), rendering));

export const fileName = ({ name }: FileRef, masking: Masking): CleanText =>
  cleanLine(name, MAX_FILE_NAME_BYTES, masking);

export const fileLine = (file: FileRef, masking: Masking): CleanText =>
  line`[file ${cleanName(file.id)} ${fileName(file, masking)}]`;

function sizeOf(bytes: number): CleanText {
  if (bytes < 1_000) return line`${bytes} bytes`;
  return bytes < 999_500 ? line`${Math.round(bytes / 1_000)} KB` : line`${Math.round(bytes / 100_000) / 10} MB`;
}

function attachedFile(file: FileRef, rendering: Rendering): CleanText {
  const { type, sizeBytes } = file;
  const facts = [...(type ? [cleanName(type)] : []), ...(sizeBytes === undefined ? [] : [sizeOf(sizeBytes)])];
  return joined([fileLine(file, rendering), ...facts], " · ");
}

export function titleOf(source: Conversation): CleanText {
  if (source.id === DIRECTORY) return line`open to the workspace`;
  if (source.kind === "dm") return line`DM`;
  if (source.kind === "group_dm") return line`group DM`;
  return line`#${cleanName(source.name ?? source.id)}`;
}

export function channelLine(channel: Conversation): CleanText {
  const { private: isPrivate, shared, archived } = channel;
  const flags = [isPrivate && "private", shared && "shared", archived && "archived"].filter(Boolean);
  return [titleOf(channel), cleanName(channel.id), ...flags].join(" · ") as CleanText;
}

function wholePreview({ title, details }: Preview, rendering: Rendering): CleanText {
  const text = spansText(details.length > 0 ? [...title, "\n", ...details] : title, rendering);
  return line`[link preview] ${text.replaceAll(`\n${INDENT}`, `\n${INDENT}> `) as CleanText}`;
}

/** A preview's title, unless the message already shows it as its link's label. */
function previewTitle({ title }: Preview, said: CleanText, rendering: Rendering): CleanText {
  const text = spansText(title, rendering);
  return said.includes(`${text} (http`) ? line`` : line`[link preview] ${shorten(text, MAX_TITLE_BYTES)}`;
}

const stacked = (texts: CleanText[]): CleanText => texts.filter((text) => text !== "").join(`\n${INDENT}`) as CleanText;

/** All of a message: its text, its previews and then its files, each on a line of its own. */
export function contentOf({ body, previews = [], files }: Message, rendering: Rendering): CleanText {
  return stacked([
    spansText(body, rendering),
    ...previews.map((preview) => wholePreview(preview, rendering)),
    ...files.map((file) => attachedFile(file, rendering)),
  ]);
}

/** A message as a listing shows it. `cut` is true when some of the author's own text is missing. */
export function briefContentOf(
  { body, previews = [], files }: Message,
  rendering: Rendering,
): { text: CleanText; cut: boolean } {
  const brief = briefOf(spansText(body, rendering));
  if (previews.length + files.length === 0) return brief;
  const { text, cut } = brief;
  const rest = [
    ...previews.map((one) => previewTitle(one, text, rendering)),
    ...files.map((file) => attachedFile(file, rendering)),
  ];
  return { text: stacked([text, ...rest]), cut };
}

/** What a search may match: the text and the previews, masked as they would be shown. */
export const searchableText = (
  { body, previews = [] }: Pick<Message, "body" | "previews">,
  rendering: Rendering,
): CleanText =>
  spansText([...body, ...previews.flatMap(({ title, details }) => ["\n", ...title, "\n", ...details])], rendering);

const reactionCount = ({ name, count }: Message["reactions"][number]): CleanText =>
  count === 1 ? line`:${cleanName(name)}:` : line`:${cleanName(name)}: ${count}`;

/** `:+1: 3, :eyes:` */
export const reactionCounts = ({ reactions }: Message): CleanText => joined(reactions.map(reactionCount), ", ");

/** `:+1: 3 (Dana, Lee, …)`. Slack may name fewer people than it counts. */
export function reactionsWithPeople({ reactions }: Message, { names }: Rendering): CleanText {
  const each = reactions.map((reaction) => {
    const people = (reaction.people ?? []).map((id) => authorName({ kind: "user", id, outside: false }, names));
    if (people.length === 0) return reactionCount(reaction);
    const all = people.length < reaction.count ? [...people, line`…`] : people;
    return line`${reactionCount(reaction)} (${joined(all, ", ")})`;
  });
  return joined(each, ", ");
}

export function repliesNote({ replies }: Message, day: string, zone: Zone): string | undefined {
  if (!replies?.count) return undefined;
  const last =
    replies.latestAtMs === undefined ? "" : `, last ${zone.stamp(replies.latestAtMs).replace(`${day} `, "")}`;
  return count(replies.count, "reply", "replies") + last;
}
