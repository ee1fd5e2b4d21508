import type { Conversation, Label } from "../domain/facts.js";
import type { Author, FileRef, Message, Span } from "../domain/message.js";
import { titleOf } from "./fence.js";
import { breakNotes, cleanLine, cleanName, cleanText, count, INDENT } from "./text.js";
import type { Zone } from "./zone.js";

const MAX_FILE_NAME_BYTES = 400;

/** Display names by id: people, apps, groups, and those channels that this run may see named. */
export type Names = ReadonlyMap<string, { name: string; label?: Label }>;

export interface View {
  zone: Zone;
  names: Names;
}

const nameOf = (id: string, names: Names, fallback = id): string =>
  cleanName(names.get(id)?.name ?? fallback) || cleanName(id);

const labelled = (name: string, label: Label | undefined): string => (label ? `${name} (${label})` : name);

export const personName = (id: string, names: Names): string => labelled(nameOf(id, names), names.get(id)?.label);

export function authorName(author: Author, names: Names): string {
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
export const spansText = (spans: Span[], view: View): string =>
  breakNotes(cleanText(spans.map((span) => spell(span, view)).join("")));

export const fileLine = ({ id, name }: FileRef): string =>
  `[file ${cleanName(id)} ${cleanLine(name, MAX_FILE_NAME_BYTES)}]`;

export function channelLine(channel: Conversation): string {
  const { private: isPrivate, shared, archived } = channel;
  const flags = [isPrivate && "private", shared && "shared", archived && "archived"].filter(Boolean);
  return [titleOf(channel), cleanName(channel.id), ...flags].join(" · ");
}

/** A message's text and then its files, each on a line of its own. */
export function contentOf(message: Message, view: View): string {
  return [spansText(message.body, view), ...message.files.map(fileLine)]
    .filter((part) => part !== "")
    .join(`\n${INDENT}`);
}

export function repliesNote({ replies }: Message, day: string, zone: Zone): string | undefined {
  if (!replies?.count) return undefined;
  const last =
    replies.latestAtMs === undefined ? "" : `, last ${zone.stamp(replies.latestAtMs).replace(`${day} `, "")}`;
  return count(replies.count, "reply", "replies") + last;
}
