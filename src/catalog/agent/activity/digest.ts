// Lays a window's activity out in a fixed room: everything when there is little, and less of each channel when not.
import type { Message } from "../../../domain/message.js";
import { compareTs } from "../../../domain/ts.js";
import { briefContentOf, channelLine, titleOf, type View } from "../../../quote/message.js";
import { byteLength, type CleanText, joined, line, shorten } from "../../../quote/text.js";
import { type BodyLine, lineOf, type MessageLine, textOf, underDates } from "../../../quote/transcript.js";
import type { ChannelActivity, Topic } from "./topics.js";

/** About 5,500 tokens, so that a catch-up of two pages stays within 12,000. */
export const DIGEST_BYTES = 16_000;

const ALL = Number.POSITIVE_INFINITY;

/** How many of a channel's topics are shown, how many of each one's last replies, and how much of each message. */
export type Detail = [topics: number, replies: number, bytes: number];

const LEAST: Detail = [0, 0, 0];
const DETAILS: Detail[] = [
  [ALL, ALL, 1_000],
  [ALL, 5, 400],
  [40, 2, 200],
  [20, 2, 200],
  [10, 2, 160],
  [6, 1, 160],
  [4, 1, 140],
  [3, 1, 120],
  [2, 1, 120],
  [1, 1, 120],
  [1, 0, 80],
];

export interface Digest {
  body: BodyLine[];
  messages: Message[];
  /** Whether any message of the window is left out or shortened. */
  isAbridged: boolean;
}

function volumeOf(topics: Topic[]): { posts: number; replies: number; isExact: boolean } {
  return {
    posts: topics.filter(({ isNew }) => isNew).length,
    replies: topics.reduce((sum, { count }) => sum + count, 0),
    isExact: topics.every(({ isExact }) => isExact),
  };
}

const sizeOf = ({ topics }: ChannelActivity): number => volumeOf(topics).posts + volumeOf(topics).replies;

export function volumeLine(topics: Topic[]): CleanText {
  const { posts, replies, isExact } = volumeOf(topics);
  const said = posts === 1 ? line`1 post` : line`${posts} posts`;
  if (!isExact) return line`${said}, ${replies}+ replies`;
  return replies === 0 ? said : replies === 1 ? line`${said}, 1 reply` : line`${said}, ${replies} replies`;
}

function messageLine(message: Message, view: View, bytes: number, ids: boolean | undefined): MessageLine {
  const { text, cut } = briefContentOf(message, view);
  const excerpt = shorten(text, bytes);
  return { ...lineOf({ message, excerpt, ids }, view), cut: cut || excerpt !== text };
}

function layOut(channels: ChannelActivity[], [topics, replies, bytes]: Detail, view: View, ids?: boolean): Digest {
  const active = channels.filter((channel) => channel.topics.length > 0).sort((a, b) => sizeOf(b) - sizeOf(a));
  const quiet = channels.filter((channel) => channel.topics.length === 0);
  const sections = active.map((channel) => {
    const shown = channel.topics.slice(0, topics).sort((a, b) => compareTs(a.parent.id, b.parent.id));
    const lines = shown.flatMap(({ parent, replies: all = [] }) => [
      messageLine(parent, view, bytes, ids),
      ...all.slice(Math.max(0, all.length - replies)).map((reply) => {
        const own = messageLine(reply, view, bytes, ids);
        return { ...own, text: line`↳ ${own.text}` };
      }),
    ]);
    const title = joined([channelLine(channel.source.conversation), volumeLine(channel.topics)], " · ");
    const isWhole = lines.length === channel.topics.reduce((sum, { count }) => sum + 1 + count, 0);
    return { title, lines, isWhole: isWhole && volumeOf(channel.topics).isExact && !lines.some(({ cut }) => cut) };
  });
  const quietNames = quiet.map(({ source }) => (source.only ? line`a linked thread` : titleOf(source.conversation)));
  return {
    body: [
      ...sections.flatMap(({ title, lines }) => [title, ...underDates(lines)]),
      ...(quiet.length > 0 ? [line`Quiet: ${joined(quietNames, ", ")}`] : []),
    ],
    messages: sections.flatMap(({ lines }) => lines.map(({ entry }) => entry.message)),
    isAbridged: sections.some(({ isWhole }) => !isWhole),
  };
}

/** The most detail that fits, and no more than `most`. Every active channel keeps its line whatever the detail. */
export function digestOf(
  channels: ChannelActivity[],
  view: View,
  { ids, maxBytes, most }: { ids?: boolean; maxBytes: number; most?: Detail },
): Digest & { detail: Detail } {
  for (const detail of most ? DETAILS.slice(DETAILS.indexOf(most)) : DETAILS) {
    const digest = layOut(channels, detail, view, ids);
    if (byteLength(digest.body.map(textOf).join("\n")) <= maxBytes) return { ...digest, detail };
  }
  return { ...layOut(channels, LEAST, view, ids), detail: LEAST };
}
