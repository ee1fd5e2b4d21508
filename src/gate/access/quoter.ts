import type { Conversation, Person } from "../../domain/facts.js";
import type { Failure } from "../../domain/failure.js";
import type { Bookmark, Message } from "../../domain/message.js";
import type { Described, Thread, Window } from "../../domain/platform.js";
import { type Bounds, windowHeader } from "../../domain/window.js";
import type { Zone } from "../../domain/zone.js";
import { archivedFileHeading } from "../../quote/file/file-text.js";
import { type Excerpt, excerptLines, fileHeading } from "../../quote/file/lines.js";
import {
  authorName,
  channelLine,
  contentOf,
  fileName,
  personName,
  type Rendering,
  reactionsWithPeople,
  searchableText,
  spansText,
  titleOf,
} from "../../quote/message.js";
import { cleanLine, cleanName, INDENT, joined, line, shorten } from "../../quote/text.js";
import { lineOf, type Style } from "../../quote/transcript.js";
import { type Content, ours, type Quoted, quoted, type Words } from "../../quote/words.js";
import type { Call } from "../runs/call.js";
import type { ReadFile } from "./files.js";

/** One of the call's own `channels`, as an id or `#name`. */
export interface NamedChannel {
  given: string;
}

interface Linkable {
  permalink(message?: Message): string;
}

/** How a tool wants one message shown. */
export interface MessageStyle extends Style {
  /** The message's source, to show its link beside it. */
  link?: Linkable;
}

export interface MessageLine {
  message: Message;
  /** `15:26 Dana: text [notes]`. */
  line: Quoted;
  /** `2026-09-15`, to compare, and to show. */
  day: string;
  dayLine: Words;
  cut: boolean;
}

const PROFILE_FIELDS = { realName: line`Name`, title: line`Title`, status: line`Status`, timeZone: line`Zone` };

/**
 * Turns the values that a tool was handed into pieces of a result, cleaned and masked. Each piece remembers the values
 * that it was made from, this quoter among them, and is released only if this call handed them all out.
 */
export class Quoter {
  readonly #call: Call;
  readonly #rendering: Rendering;
  /** What to say of names that are missing. */
  readonly notes: Words[];
  /** The requester's time zone. */
  readonly zone: Zone;

  constructor(call: Call, { notes, ...rendering }: Rendering & { notes: string[] }) {
    this.#call = call;
    this.#rendering = rendering;
    this.zone = rendering.zone;
    this.notes = notes.map((note) => ours(note));
  }

  message(message: Message, style: MessageStyle = {}): MessageLine {
    const permalink = style.link?.permalink(message);
    const { text, day, cut } = lineOf(message, style, this.#rendering, permalink);
    return {
      message,
      line: this.#quoted(text, style.link ? [message, style.link] : [message], [[message, permalink]]),
      day,
      dayLine: ours(day),
      cut,
    };
  }

  /** All of a message as it would be shown, to choose a `part` of. */
  content(message: Message): string {
    return contentOf(message, this.#rendering);
  }

  /** The name that a message would be shown under, to match against. */
  speaker(message: Message): string {
    return authorName(message.author, this.#rendering.names);
  }

  hasName(id: string): boolean {
    return this.#rendering.names.has(id);
  }

  /** `Dana · U0123ABCD`: the name that a message is shown under, and its author's id. */
  author(message: Message): Quoted {
    const { id } = message.author;
    return this.#quoted([this.speaker(message), ...(id ? [cleanName(id)] : [])].join(" · "), [message]);
  }

  /** `:+1: 3 (Dana, Lee, …)`. */
  reactions(message: Message, maxBytes: number): Quoted {
    const text = shorten(reactionsWithPeople(message, this.#rendering), maxBytes);
    return this.#quoted(text, [message], [[message, undefined]]);
  }

  /** A channel as the caller named it, for one that could not be read. */
  given(channel: NamedChannel): Quoted {
    return this.#quoted(
      channel.given.startsWith("#") ? line`#${cleanName(channel.given.slice(1))}` : cleanName(channel.given),
      [channel],
    );
  }

  /** `#ops`, `DM` or `group DM`. */
  title(conversation: Conversation): Quoted {
    return this.#quoted(titleOf(conversation), [conversation]);
  }

  /** `#ops · C0123ABCD · private`. */
  channel(conversation: Conversation): Quoted {
    return this.#quoted(channelLine(conversation), [conversation]);
  }

  /** A channel's topic, purpose and canvases, a line each. */
  description(described: Described, maxBytes: number): Quoted[] {
    const { topic, purpose, canvases } = described;
    const fields = Object.entries({ Topic: topic, Purpose: purpose }).flatMap(([field, spans]) =>
      spans.length > 0 ? line`${cleanName(field)}: ${shorten(spansText(spans, this.#rendering), maxBytes)}` : [],
    );
    const lines = [...fields, ...canvases.map((id) => line`Canvas: ${cleanName(id)}`)];
    return lines.map((text) => this.#quoted(text, [described]));
  }

  /** `- title url`. Without the dash, a title could pose as a message. */
  bookmark(bookmark: Bookmark, maxBytes: number): Quoted {
    const text = cleanLine(`${bookmark.title} ${bookmark.url ?? ""}`.trim(), maxBytes, this.#rendering);
    return this.#quoted(line`- ${text}`, [bookmark]);
  }

  /** `Dana · U0123ABCD`, or the id alone when the name may not be shown. */
  member(member: { id: string }): Quoted {
    const { names } = this.#rendering;
    const name = names.has(member.id) ? [personName(member.id, names)] : [];
    return this.#quoted(joined([...name, cleanName(member.id)], " · "), [member]);
  }

  /** `Dana · U0123ABCD`. With `detailBytes`, the real name and title follow, each cut to that size. */
  person(person: Person, detailBytes?: number): Quoted {
    const details = [person.realName, person.title].flatMap((field) =>
      field && detailBytes ? cleanLine(field, detailBytes, this.#rendering) : [],
    );
    const name = personName(person.id, new Map([[person.id, person]]));
    const state = person.deactivated ? [line`deactivated`] : [];
    return this.#quoted(joined([name, cleanName(person.id), ...details, ...state], " · "), [person]);
  }

  /** A line for each field of a profile that is filled in. */
  profile(person: Person, maxBytes: number): Quoted[] {
    return (["realName", "title", "status", "timeZone"] as const).flatMap((field) => {
      const value = person[field] && cleanLine(person[field], maxBytes, this.#rendering);
      return value ? this.#quoted(line`${INDENT}${PROFILE_FIELDS[field]}: ${value}`, [person]) : [];
    });
  }

  emoji(emoji: { name: string; alias?: string }): Quoted {
    const alias = emoji.alias ? line` = :${cleanName(emoji.alias)}:` : line``;
    return this.#quoted(line`:${cleanName(emoji.name)}:${alias}`, [emoji]);
  }

  fileHeading(file: ReadFile): Quoted {
    return this.#quoted(fileHeading(file.info, this.#rendering), [file]);
  }

  /** Stretches of a file's text. In an archive, they stand under the name of the file that they are in. */
  fileText(file: ReadFile, excerpts: readonly Excerpt[]): Quoted[] {
    if (file.content.kind !== "text") return [];
    const { text } = file.content;
    const sections = excerpts.map(({ from }) => text.sectionAt(from));
    return excerpts.flatMap((excerpt, at) => {
      const name = sections[at] === sections[at - 1] ? undefined : sections[at]?.name;
      const lines = [...(name ? [line`${INDENT}${archivedFileHeading(name)}`] : []), excerptLines(text, excerpt)];
      return lines.map((each) => this.#quoted(each, [file]));
    });
  }

  /** Our own sentence on why a file, or a part of it, was not read. */
  fileRemark(file: ReadFile): Words {
    const { content } = file;
    return this.#ours(("reason" in content ? content.reason : content.omitted) ?? "", [file]);
  }

  /** The link to a source, or to one of its messages. */
  link(source: Linkable, message?: Message): Words {
    return this.#ours(source.permalink(message), message ? [source, message] : [source]);
  }

  /** The id of a source, a person or a message. */
  id(of: { id: string }): Words {
    return this.#ours(cleanName(of.id), [of]);
  }

  permalink(of: Thread | ReadFile): Words {
    return this.#ours(of.permalink, [of]);
  }

  /** The sentence that a caller would be told. Without `stop`, it lacks its full stop. */
  why(failure: Failure, stop = true): Words {
    return this.#ours(stop ? failure.message : failure.message.replace(/\.$/, ""), [failure]);
  }

  /** `2026-09-15 15:26`, on the requester's clock. */
  time(atMs: number): Words {
    return ours(this.#rendering.zone.stamp(atMs));
  }

  /** What a header says of a window. */
  window(bounds: Bounds, window: Window): Words[] {
    return windowHeader(bounds, window, this.#rendering.zone, this.#call.context.now()).map((text) => ours(text));
  }

  #quoted(text: string, madeFrom: object[], messages?: Content["messages"]): Quoted {
    return quoted(text, [this, ...madeFrom], messages);
  }

  #ours(text: string, madeFrom: object[]): Words {
    return ours(text, [this, ...madeFrom]);
  }
}

/** Messages as plain text to match against. It is masked as it would be shown, so a secret never matches. */
export class SearchableText {
  readonly #rendering: Rendering;

  constructor(rendering: Rendering) {
    this.#rendering = rendering;
  }

  /** The text and the previews. */
  text(message: Message): string {
    return searchableText(message, this.#rendering);
  }

  fileNames(message: Message): string[] {
    return message.files.map((file) => fileName(file, this.#rendering));
  }

  hasName(id: string): boolean {
    return this.#rendering.names.has(id);
  }
}
