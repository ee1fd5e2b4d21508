import type { Conversation, Label } from "../domain/facts.js";
import type { Author, FileRef, Message, Span } from "../domain/message.js";
import type { Zone } from "../domain/zone.js";
import { breakNotes, type CleanText, cleanLine, cleanName, cleanText, count, INDENT, line } from "./text.js";

const MAX_FILE_NAME_BYTES = 400;

/** Display names by id: people, apps, groups, and those channels that this run may see named. */
export type Names = ReadonlyMap<string, { name: string; label?: Label }>;

export interface View {
  zone: Zone;
  names: Names;
}

const nameOf = (id: string, names: Names, fallback = id): CleanText =>
  cleanName(names.get(id)?.name ?? fallback) || cleanName(id);

const labelled = (name: CleanText, label: Label | undefined): CleanText =>
  label ? line`${name} (${cleanName(label)})` : name;

export const personName = (id: string, names: Names): CleanText => labelled(nameOf(id, names), names.get(id)?.label);

export function authorName(author: Author, names: Names): CleanText {
  if (author.kind === "app") return labelled(cleanName(author.name ?? "") || nameOf(author.id ?? "App", names), "app");
  const known = names.get(author.id);
  // A user's record outranks the message: on Enterprise Grid a colleague's posts can name a sibling workspace.
  return labelled(nameOf(author.id, names), known ? known.label : author.outside ? "external" : undefined);
}

function spell(span: Span, { names, zone }: View): string {
  if (typeof span === "string") return span;
  if ("person" in span) return `@${nameOf(span.person, names)}`;
  if ("channel" in span) return `#${nameOf(span.channel, names)}`;
  if ("group" in span) return `@${nameOf(span.group, names, span.label?.replace(/^@/, ""))}`;
  return zone.stamp(span.dateSeconds * 1000);
}

// Cleaned after joining, so that no imitation can be assembled from several spans.
export const spansText = (spans: Span[], view: View): CleanText =>
  breakNotes(cleanText(spans.map((span) => spell(span, view)).join("")));

export const fileLine = ({ id, name }: FileRef): CleanText =>
  line`[file ${cleanName(id)} ${cleanLine(name, MAX_FILE_NAME_BYTES)}]`;

export function titleOf(source: Conversation): CleanText {
  if (source.kind === "dm") return line`DM`;
  if (source.kind === "group_dm") return line`group DM`;
  return line`#${cleanName(source.name ?? source.id)}`;
}

export function channelLine(channel: Conversation): CleanText {
  const { private: isPrivate, shared, archived } = channel;
  const flags = [isPrivate && "private", shared && "shared", archived && "archived"].filter(Boolean);
  return [titleOf(channel), cleanName(channel.id), ...flags].join(" · ") as CleanText;
}

/** A message's text and then its files, each on a line of its own. */
export function contentOf(message: Message, view: View): CleanText {
  return [spansText(message.body, view), ...message.files.map(fileLine)]
    .filter((part) => part !== "")
    .join(`\n${INDENT}`) as CleanText;
}

export function repliesNote({ replies }: Message, day: string, zone: Zone): string | undefined {
  if (!replies?.count) return undefined;
  const last =
    replies.latestAtMs === undefined ? "" : `, last ${zone.stamp(replies.latestAtMs).replace(`${day} `, "")}`;
  return count(replies.count, "reply", "replies") + last;
}
