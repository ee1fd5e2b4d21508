// Lays topics out in a fixed room: everything when there is little, and less of each section when not.
import { compareTs } from "../../../domain/ts.js";
import { join, type Message, type Quoted, type Quoter, saySearch } from "../../api.js";
import { bytesOf, underDates } from "../common/paging.js";
import type { Topic } from "../common/wide.js";

const ALL = Number.POSITIVE_INFINITY;

/** How many of a section's topics are shown, how many of each one's last replies, and how much of each message. */
type Detail = [topics: number, replies: number, bytes: number];

const LEAST: Detail = [0, 0, 0];
const DETAILS: Detail[] = [
  [ALL, ALL, 1_000],
  [ALL, 5, 400],
  [ALL, 2, 200],
  [ALL, 1, 120],
  ...[100, 60, 40, 30, 20, 15, 10, 6, 4, 3, 2, 1].map((topics): Detail => [topics, 1, 120]),
  [1, 0, 80],
];

export interface Section {
  title: Quoted;
  /** The most important first. */
  topics: Topic[];
  /** For topics of several channels. Each then has its channel's name, and the messages that this returns are always shown, with links. */
  highlights?(topic: Topic): Message[];
}

export interface Digest {
  body: Quoted[];
  messages: Message[];
  topicsLeftOut: number;
  /** Whether any message is left out or shortened. */
  isAbridged: boolean;
  detail: Detail;
}

function layOut(quote: Quoter, sections: Section[], detail: Detail, ids?: boolean): Digest {
  const [mostTopics, mostReplies, contentBytes] = detail;
  const digest: Digest = { body: [], messages: [], topicsLeftOut: 0, isAbridged: false, detail };
  for (const { title, topics, highlights } of sections) {
    const linesOf = (topic: Topic) => {
      const { source, parent, replies = [] } = topic;
      const linked = highlights?.(topic) ?? [];
      // Where the highlights are shown, the last reply is the first thing to go.
      const lastReplies = highlights && mostReplies === 1 ? 0 : mostReplies;
      const shown = [
        parent,
        ...replies.filter((reply, at) => at >= replies.length - lastReplies || linked.includes(reply)),
      ];
      const lines = shown.map((message) => {
        const own = quote.message(message, {
          contentBytes,
          ids,
          ts: true,
          link: linked.includes(message) ? source : undefined,
        });
        return message === parent ? own : { ...own, line: join([saySearch.reply, own.line], " ") };
      });
      digest.messages.push(...shown);
      digest.isAbridged ||=
        shown.length <= (topic.replies?.length ?? parent.replies?.count ?? 0) || lines.some(({ cut }) => cut);
      return lines;
    };
    const chosen = topics.slice(0, mostTopics);
    const lines = highlights
      ? chosen.flatMap((topic) => [quote.channel(topic.source.conversation), ...underDates(linesOf(topic))])
      : underDates(chosen.sort((a, b) => compareTs(a.parent.id, b.parent.id)).flatMap(linesOf));
    digest.body.push(title, ...lines);
    digest.topicsLeftOut += topics.length - chosen.length;
  }
  return { ...digest, isAbridged: digest.isAbridged || digest.topicsLeftOut > 0 };
}

/** The most detail that fits, and no more than `most`. Every section keeps its title whatever the detail. */
export function digestOf(
  quote: Quoter,
  sections: Section[],
  { ids, maxBytes, most }: { ids?: boolean; maxBytes: number; most?: Detail },
): Digest {
  // No line is shorter than this, so a detail that would show too many need not be laid out.
  const mayFit = ([topics]: Detail): boolean =>
    sections.reduce((sum, each) => sum + Math.min(topics, each.topics.length), 0) * 30 <= maxBytes;
  for (const detail of (most ? DETAILS.slice(DETAILS.indexOf(most)) : DETAILS).filter(mayFit)) {
    const digest = layOut(quote, sections, detail, ids);
    if (bytesOf(digest.body) <= maxBytes) return digest;
  }
  return layOut(quote, sections, LEAST, ids);
}
