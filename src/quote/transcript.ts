// One message as a line of a block.
import type { Message } from "../domain/message.js";
import { authorName, briefContentOf, contentOf, type Rendering, reactionCounts, repliesNote } from "./message.js";
import { byteLength, type CleanText, cleanName, line, shorten, sliceOf } from "./text.js";

const MAX_REACTIONS_BYTES = 300;

/** How one message is shown. */
export interface Style {
  /** It is a thread's parent, whose replies follow. */
  parent?: boolean;
  /** It is the reply that a link names, and is marked so. */
  linked?: boolean;
  /** It was asked for, so its pastes and previews are not shortened as they are in a listing. */
  whole?: boolean;
  /** It is a reply that was also sent to the channel, and stands among the channel's messages. */
  broadcast?: boolean;
  /** Shows its ts and its author's id. */
  ids?: boolean;
  /** Shows its ts alone. A message with files, or with replies that are not shown, always has it. */
  ts?: boolean;
  /** Leaves out the reactions' counts, for a block that shows the reactions apart. */
  withoutReactions?: boolean;
  /** Shows only this stretch of `contentOf`, with an ellipsis where something is missing. */
  part?: { from: number; to: number };
  /** Shortens the content to this size, without the note `cut`. */
  contentBytes?: number;
  /** Shortens the content so that the whole line has this size. */
  maxBytes?: number;
}

/** An app's message is an alert or a report, where every line may matter. */
const isByApp = ({ author }: Message, { names }: Rendering): boolean =>
  author.kind === "app" || names.get(author.id)?.label === "app";

function shownOf(message: Message, style: Style, rendering: Rendering): { text: CleanText; cut: boolean } {
  const { part, contentBytes, whole, linked } = style;
  if (contentBytes !== undefined) {
    const brief = briefContentOf(message, rendering);
    const text = shorten(brief.text, contentBytes);
    return { text, cut: brief.cut || text !== brief.text };
  }
  if (!part && !whole && !linked && !isByApp(message, rendering)) return briefContentOf(message, rendering);
  const text = contentOf(message, rendering);
  if (!part) return { text, cut: false };
  const ellipsisIf = (isMissing: boolean): CleanText => (isMissing ? line`…` : line``);
  return {
    text: line`${ellipsisIf(part.from > 0)}${sliceOf(text, part.from, part.to)}${ellipsisIf(part.to < text.length)}`,
    cut: false,
  };
}

/** `15:26 Dana: text [notes]`. `cut` is true when some of the author's own text is missing. */
export function lineOf(
  message: Message,
  style: Style,
  rendering: Rendering,
  permalink?: string,
): { day: string; text: string; cut: boolean } {
  const { zone, names } = rendering;
  const stamp = zone.stamp(message.sentAtMs);
  const day = stamp.slice(0, 10);
  const notes = (isCut: boolean): string => {
    const replies = style.parent ? undefined : repliesNote(message, day, zone);
    const showsTs = style.ids || style.ts || permalink || replies || message.files.length > 0 || isCut;
    const said = [
      style.linked && "linked",
      message.edited && "edited",
      showsTs && `ts ${cleanName(message.id)}`,
      style.ids && message.author.id && `by ${cleanName(message.author.id)}`,
      style.broadcast && `reply in thread ${message.thread}`,
      replies,
      !style.withoutReactions && message.reactions.length > 0 && shorten(reactionCounts(message), MAX_REACTIONS_BYTES),
      isCut && "cut",
      permalink,
    ].filter(Boolean);
    return said.length > 0 ? ` [${said.join(" · ")}]` : "";
  };
  const speaker = `${stamp.slice(11)} ${authorName(message.author, names)}: `;
  const { text: content, cut } = shownOf(message, style, rendering);
  const text = speaker + content + notes(cut && style.contentBytes === undefined);
  const { maxBytes } = style;
  if (maxBytes === undefined || byteLength(text) <= maxBytes) return { day, text, cut };
  return {
    day,
    text: speaker + shorten(content, maxBytes - byteLength(speaker + notes(true))) + notes(true),
    cut: true,
  };
}
