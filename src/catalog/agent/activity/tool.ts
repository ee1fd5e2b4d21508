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
  type Words,
  within,
} from "../../api.js";
import { MESSAGE_SCOPES } from "../../scopes.js";
import * as z from "../../shapes.js";
import { lookBack, mayHaveRepliesIn } from "../common/older-threads.js";
import { bytesOf, Cursors } from "../common/paging.js";
import { DONE, Frame, groupBy, MAX_PAGES, Mark, START, type Topic, WideRead } from "../common/wide.js";
import { type Digest, digestOf, type Section } from "./digest.js";
import {
  activeTopics,
  addressed,
  byWeight,
  concernOf,
  isActive,
  isUnanswered,
  mentionsByIndex,
  repliesIn,
} from "./topics.js";

/** A catch-up takes about 16 KB, and more when much of it concerns the person. `names` is kept for the names that replace ids. */
const ROOM = { usual: 16_000, leastForRest: 5_000, names: 1_500 };
/** Room for the channels that were not read, and the notes. */
const NOTES_BYTES = 5_000;
/** What a channel's volume adds to its line. */
const TITLE_BYTES = 40;

/** Each channel is not begun, done, or has open questions to check from this ts back. */
const Position = z.tuple([Frame, z.array(Mark)]);

type Sections = [own: Section[], rest: Section[]];

function volumeOf(topics: Topic[], { window }: WideRead): { size: number; words: Words } {
  const posts = topics.filter(({ parent }) => within(parent.id, window)).length;
  const each = topics.map((topic) => repliesIn(topic, window));
  const replies = each.reduce((sum, { count }) => sum + count, 0);
  const told = each.every(({ isExact }) => isExact)
    ? replies > 0 && saySearch.replies(replies)
    : saySearch.someReplies(replies);
  return { size: posts + replies, words: join([saySearch.posts(posts), told], ", ") };
}

/**
 * The threads that the person began are opened first, and then the others that concern them. Older threads follow,
 * since they show nothing of the window until they are opened. Channels take turns.
 */
function inOpeningOrder(topics: Topic[], read: WideRead): Topic[] {
  const urgencyOf = (topic: Topic): number => {
    if (topic.parent.author.id === read.slack.run.requester) return 3;
    return concernOf(topic, read) > 0 ? 2 : Number(!within(topic.parent.id, read.window));
  };
  const threads = topics.filter(({ parent, replies }) => !replies && mayHaveRepliesIn(parent, read.window));
  return groupBy(threads.sort(byWeight(read.window)), ({ source }) => source)
    .flatMap((own) => own.map((topic, place) => ({ topic, place, urgency: urgencyOf(topic) })))
    .sort((a, b) => b.urgency - a.urgency || a.place - b.place)
    .map(({ topic }) => topic);
}

/** What concerns the person, and then every active channel, the busiest first. */
function catchUp(quote: Quoter, topics: Topic[], elsewhere: Topic[], read: WideRead): Sections {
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

/** The person's own section, and the rest. Names are looked up only for what is shown, so it is first laid out without them. */
async function layOut(
  { slack, pages }: WideRead,
  sectionsOf: (quote: Quoter) => Sections,
  ids?: boolean,
): Promise<{ quote: Quoter; own: Digest; rest: Digest }> {
  const digests = (quote: Quoter, draft?: { own: Digest; rest: Digest }) => {
    const [first, second] = sectionsOf(quote);
    const room = MAX_BODY_BYTES - NOTES_BYTES;
    const forTitles =
      bytesOf(pages.map(({ source }) => quote.channel(source.conversation))) + TITLE_BYTES * pages.length;
    const forOwn = room - Math.max(forTitles, ROOM.leastForRest) - (draft ? 0 : ROOM.names);
    const own = digestOf(quote, first, { ids, maxBytes: forOwn, most: draft?.own.detail });
    const forRest = draft ? room - bytesOf(own.body) : Math.max(ROOM.leastForRest, ROOM.usual - bytesOf(own.body));
    return { quote, own, rest: digestOf(quote, second, { ids, maxBytes: forRest, most: draft?.rest.detail }) };
  };
  const draft = digests(await slack.quoter());
  return digests(await slack.quoter({ messages: [...draft.own.messages, ...draft.rest.messages] }), draft);
}

async function activity(
  read: WideRead,
  before: Mark[],
  { unanswered, ids, cursors }: { unanswered?: boolean; ids?: boolean; cursors: Cursors<z.infer<typeof Position>> },
): Promise<Outcome<Answer>> {
  const { window, reach } = read;
  const marks = new Map(
    reach.targets.flatMap(({ source }, at) =>
      source && before[at] !== DONE ? [[source, before[at] ?? START] as const] : [],
    ),
  );
  const due = [...marks.keys()];
  const wanted = due.slice(0, MAX_PAGES).map((source) => ({ source }));
  await read.readPages(wanted, lookBack(window.oldest));
  // In a channel that an earlier page began, only the questions whose threads it could not open are left.
  const active = activeTopics(read).filter((topic) => {
    const mark = marks.get(topic.source);
    return (
      typeof mark !== "string" ||
      (compareTs(topic.parent.id, mark) <= 0 && isUnanswered(topic, read.slack) === undefined)
    );
  });
  const asksIndex = reach.index && before.length === 0 && !unanswered && read.pages.length > 0;
  const mentions = asksIndex ? await mentionsByIndex(read, active) : undefined;
  const threads = unanswered
    ? active
        .filter((topic) => isUnanswered(topic, read.slack) === undefined)
        .sort((a, b) => compareTs(b.parent.id, a.parent.id))
    : inOpeningOrder(active, read);
  await read.openThreads(threads);
  if (read.pages.length === 0) return read.failure;

  const topics = active.filter(
    (topic) => !read.lost.has(topic.source) && (unanswered ? isUnanswered(topic, read.slack) : isActive(topic, window)),
  );
  const sectionsOf = (quoter: Quoter): Sections =>
    unanswered ? [[], openQuestions(quoter, topics)] : catchUp(quoter, topics, mentions?.elsewhere ?? [], read);
  const { quote, own, rest } = await layOut(read, sectionsOf, ids);
  const unopened = threads.filter(({ replies }) => !replies);
  const uncheckedQuestions = unanswered ? unopened : [];
  const after = reach.targets.map((target, at): Mark => {
    const { source } = target;
    if (!source) return target.failure.code === "retry_later" ? START : DONE;
    if (read.pagesOf(source).length === 0) return read.lost.has(source) ? DONE : (before[at] ?? START);
    return uncheckedQuestions.find((topic) => topic.source === source)?.parent.id ?? DONE;
  });
  const busy = new Set([...topics, ...uncheckedQuestions].map(({ source }) => source));
  const quiet = read.pages.map(({ source }) => source).filter((source) => !busy.has(source));
  const quietNames = quiet.map(({ only, conversation }) => (only ? saySearch.linkedThread : quote.title(conversation)));
  const mayHideMentions = mentions ? !mentions.isWhole : !unanswered && unopened.length > 0;
  const more = [mayHideMentions && saySearch.moreMentions];
  const account = read.account(quote, saySearch.notRead, { due, threads, more });
  const questions = saySearch.unanswered(topics.length);
  const counted = account.isWhole && before.length === 0 ? questions : saySearch.atLeast(questions);
  const [example] = topics;
  return answer({
    header: [
      saySearch.activity,
      unanswered ? counted : volumeOf(topics, read).words,
      ...quote.window(read.args, window),
    ],
    body: [
      ...own.body,
      own.body.length > 0 && rest.body.length > 0 && saySearch.byChannel,
      ...rest.body,
      quiet.length > 0 && join([unanswered ? saySearch.noneIn : saySearch.quiet, join(quietNames, ", ")], ": "),
      account.line,
    ],
    notes: [
      join([saySearch.read(read.describeRead()), mentions?.isWhole && saySearch.mentionsByIndex, account.note], " "),
      own.topicsLeftOut > 0 && saySearch.ownLeftOut(own.topicsLeftOut),
      unanswered ? saySearch.unansweredMeans : (own.isAbridged || rest.isAbridged) && saySearch.abridged,
      unanswered && rest.topicsLeftOut > 0 && saySearch.questionsLeftOut(rest.topicsLeftOut),
      // One example costs far fewer tokens than a link on each line.
      example && saySearch.howToCite(quote.link(example.source)),
      ...quote.notes,
      after.some((mark) => mark !== DONE) && cursors.note(saySearch.moreToRead, [read.frame, after]),
    ],
    zone: quote.zone,
  });
}

export const slackActivity = agentTool({
  name: "slack_activity",
  description:
    "Catch up on a window (7d), across the person's channels or the given ones, with what concerns them first. unanswered: only open questions. include_private, here and in search, limits where you may answer.",
  scopes: MESSAGE_SCOPES,
  takes: {
    oldest: "optional",
    latest: "optional",
    channels: "optional",
    unanswered: "optional",
    include_private: "optional",
    ids: "optional",
    cursor: "optional",
  },
  async run(given, slack) {
    const args = { ...given, oldest: given.oldest ?? "7d" };
    const bounds = slack.checkBounds(args);
    if (!bounds.ok) return bounds;
    const named = slack.namedChannels();
    if (!named.ok) return named;
    const cursors = new Cursors(slack, Position, "activity", named.value, !args.include_private, !args.unanswered);
    const saved = cursors.read(args.cursor);
    if (!saved.ok) return saved;
    const begun = await WideRead.begin(slack, args, saved.value?.[0]);
    if (!begun.ok) return begun;
    const options = { unanswered: args.unanswered, ids: args.ids || slack.run.ids, cursors };
    return activity(begun.value, saved.value?.[1] ?? [], options);
  },
});
