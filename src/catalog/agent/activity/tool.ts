import { compareTs } from "../../../domain/ts.js";
import {
  type Answer,
  agentTool,
  answer,
  join,
  MAX_BODY_BYTES,
  type Outcome,
  type Quoter,
  saySearch,
  type WideSource,
  type Words,
  within,
} from "../../api.js";
import { MESSAGE_SCOPES } from "../../scopes.js";
import * as z from "../../shapes.js";
import { lookBack, mayHaveRepliesIn } from "../common/older-threads.js";
import { bytesOf, Cursors } from "../common/paging.js";
import { Frame, groupBy, MAX_PAGES, type Topic, WideRead } from "../common/wide.js";
import { type Digest, digestOf, type Section } from "./digest.js";
import { activeTopics, addressed, byWeight, concernOf, isUnanswered, mentionsByIndex, repliesIn } from "./topics.js";

/** A catch-up takes about 16 KB, and up to 22 KB when much of it concerns the person. */
const ROOM = { all: 16_000, own: 16_000, leastForRest: 6_000 };
/** Room for the channels that were not read, and the notes. */
const NOTES_BYTES = 5_000;

/** A 1 for each channel that is done. */
const Position = z.tuple([Frame, z.array(z.literal([0, 1]))]);

function volumeOf(topics: Topic[], { window }: WideRead): { size: number; words: Words } {
  const posts = topics.filter(({ parent }) => within(parent.id, window)).length;
  const each = topics.map((topic) => repliesIn(topic, window));
  const replies = each.reduce((sum, { count }) => sum + count, 0);
  const told = each.every(({ isExact }) => isExact)
    ? replies > 0 && saySearch.replies(replies)
    : saySearch.someReplies(replies);
  return { size: posts + replies, words: join([saySearch.posts(posts), told], ", ") };
}

/** The person's own threads are opened first. Then come older ones, which show nothing of the window until they are. */
function inOpeningOrder(topics: Topic[], read: WideRead): Topic[] {
  const threads = topics.filter(({ parent, replies }) => !replies && mayHaveRepliesIn(parent, read.window));
  const ranked = groupBy(threads.sort(byWeight(read.window)), ({ source }) => source).flatMap((own) =>
    own.map((topic, place) => ({
      topic,
      place,
      urgency: 2 * Math.sign(concernOf(topic, read)) + Number(!within(topic.parent.id, read.window)),
    })),
  );
  return ranked.sort((a, b) => b.urgency - a.urgency || a.place - b.place).map(({ topic }) => topic);
}

/** What concerns the person, and then every active channel, the busiest first. */
function catchUp(
  quote: Quoter,
  topics: Topic[],
  elsewhere: Topic[],
  read: WideRead,
): [own: Section[], rest: Section[]] {
  const concerns = new Map([...topics, ...elsewhere].map((topic) => [topic, concernOf(topic, read)]));
  const own = [...concerns]
    .filter(([, concern]) => concern > 0)
    .sort(([a, first], [b, second]) => second - first || compareTs(b.parent.id, a.parent.id));
  const highlights = (topic: Topic) => {
    const found = Object.values(addressed(topic, read)).flat();
    return found.length > 0 ? found : [topic.replies?.at(-1) ?? topic.parent];
  };
  const channels = groupBy(topics, ({ source }) => source).map((all) => ({ all, ...volumeOf(all, read) }));
  return [
    own.length > 0 ? [{ title: saySearch.forThePerson, topics: own.map(([topic]) => topic), highlights }] : [],
    channels
      .sort((a, b) => b.size - a.size)
      .map(({ all, words }) => ({
        title: join([quote.channel(all[0].source.conversation), words], " · "),
        topics: all.filter((topic) => !concerns.get(topic)).sort(byWeight(read.window)),
      })),
  ];
}

/** Each channel's open questions, the newest first, with the asker's last word. */
function openQuestions(quote: Quoter, topics: Topic[]): Section[] {
  return groupBy(topics, ({ source }) => source).map((own) => ({
    title: join([quote.channel(own[0].source.conversation), saySearch.unanswered(own.length)], " · "),
    topics: own.map((topic) => ({ ...topic, replies: topic.replies?.slice(-1) })),
  }));
}

async function activity(
  read: WideRead,
  due: WideSource[],
  options: { unanswered?: boolean; ids?: boolean; isFirst: boolean },
): Promise<Outcome<Answer>> {
  const { slack, window } = read;
  const { unanswered, ids } = options;
  await read.readPages(
    due.slice(0, MAX_PAGES).map((source) => ({ source })),
    lookBack(window.oldest),
  );
  const asksIndex = read.reach.index && options.isFirst && !unanswered && read.pages.length > 0;
  const mentions = asksIndex ? await mentionsByIndex(read, activeTopics(read)) : undefined;
  const threads = unanswered
    ? activeTopics(read)
        .filter((topic) => isUnanswered(topic) === undefined)
        .sort((a, b) => compareTs(b.parent.id, a.parent.id))
    : inOpeningOrder(activeTopics(read), read);
  await read.openThreads(threads);
  if (read.pages.length === 0) return read.failure;

  const topics = activeTopics(read).filter((topic) => !unanswered || isUnanswered(topic));
  const digests = (quote: Quoter, draft?: [Digest, Digest]): [Digest, Digest] => {
    const [own, rest] = unanswered
      ? [[], openQuestions(quote, topics)]
      : catchUp(quote, topics, mentions?.elsewhere ?? [], read);
    const first = digestOf(quote, own, { ids, maxBytes: ROOM.own + (draft ? 2_000 : 0), most: draft?.[0].detail });
    const usual = Math.max(ROOM.leastForRest, ROOM.all - bytesOf(first.body));
    const maxBytes = draft ? MAX_BODY_BYTES - NOTES_BYTES - bytesOf(first.body) : usual;
    return [first, digestOf(quote, rest, { ids, maxBytes, most: draft?.[1].detail })];
  };
  // Names are looked up only for what will be shown, which is known once it has been laid out without them.
  const draft = digests(await slack.quoter());
  const quote = await slack.quoter({ messages: draft.flatMap(({ messages }) => messages) });
  const [own, rest] = digests(quote, draft);

  const quiet = read.pages
    .map(({ source }) => source)
    .filter((source) => !topics.some((topic) => topic.source === source));
  const quietNames = join(
    quiet.map(({ only, conversation }) => (only ? saySearch.linkedThread : quote.title(conversation))),
    ", ",
  );
  const account = read.account(quote, saySearch.notRead, {
    due,
    threads,
    more: [mentions && !mentions.isWhole && saySearch.moreMentions],
  });
  const [example] = topics;
  return answer({
    header: [
      saySearch.activity,
      unanswered ? saySearch.unanswered(topics.length) : volumeOf(topics, read).words,
      ...quote.window(read.args, window),
    ],
    body: [
      ...own.body,
      own.body.length > 0 && rest.body.length > 0 && saySearch.byChannel,
      ...rest.body,
      quiet.length > 0 && join([unanswered ? saySearch.noneIn : saySearch.quiet, quietNames], ": "),
      account.line,
    ],
    notes: [
      join(
        [
          saySearch.sentence(saySearch.read(read.describeRead())),
          mentions?.isWhole && saySearch.mentionsByIndex,
          account.note,
        ],
        " ",
      ),
      own.topicsLeftOut > 0 && saySearch.ownLeftOut(own.topicsLeftOut),
      unanswered ? saySearch.unansweredMeans : (own.isAbridged || rest.isAbridged) && saySearch.abridged,
      unanswered && rest.topicsLeftOut > 0 && saySearch.questionsLeftOut(rest.topicsLeftOut),
      // One example costs far fewer tokens than a link on each line.
      example && saySearch.howToCite(quote.link(example.source)),
      ...quote.notes,
    ],
    zone: quote.zone,
  });
}

export const slackActivity = agentTool({
  name: "slack_activity",
  description:
    "Catch up on a window, across the person's channels or the given ones, with what concerns them first. unanswered: only open questions. include_private, here and in search, limits where you may answer.",
  scopes: MESSAGE_SCOPES,
  takes: {
    oldest: "required",
    latest: "optional",
    channels: "optional",
    unanswered: "optional",
    include_private: "optional",
    ids: "optional",
    cursor: "optional",
  },
  async run(args, slack) {
    const bounds = slack.checkBounds(args);
    if (!bounds.ok) return bounds;
    const named = slack.namedChannels();
    if (!named.ok) return named;
    const cursors = new Cursors(slack, Position, "activity", named.value, !args.include_private, !args.unanswered);
    const saved = cursors.read(args.cursor);
    if (!saved.ok) return saved;
    const begun = await WideRead.begin(slack, args, saved.value?.[0]);
    if (!begun.ok) return begun;

    const read = begun.value;
    const { targets } = read.reach;
    const due = targets.flatMap(({ source }, at) => (source && !saved.value?.[1][at] ? source : []));
    const result = await activity(read, due, {
      unanswered: args.unanswered,
      ids: args.ids || slack.run.ids,
      isFirst: !saved.value,
    });
    const done = targets.map((target) => {
      if (!target.source) return target.failure.code === "retry_later" ? 0 : 1;
      return due.includes(target.source) && read.pagesOf(target.source).length === 0 && !read.lost.has(target.source)
        ? 0
        : 1;
    });
    if (!result.ok || !done.includes(0)) return result;
    return answer({
      ...result.value,
      notes: [...(result.value.notes ?? []), cursors.note(saySearch.moreChannelsLeft, [read.frame, done])],
    });
  },
});
