// What a window holds, thread by thread, and what each thread is to the person who is catching up.
import { fold, keyOf, wordsIn } from "../../../domain/matching.js";
import { compareTs, tsFromMs } from "../../../domain/ts.js";
import { type Message, type Toolkit, type Window, within } from "../../api.js";
import { mayHaveRepliesIn } from "../common/older-threads.js";
import { peopleIn } from "../common/people.js";
import type { Topic, WideRead } from "../common/wide.js";

/** With the one more that shows whether there are others, two pages of Slack's index. */
const MAX_MENTIONS = 39;
/** Slack lists at most so many of those who replied. */
const MAX_LISTED_REPLIERS = 5;

const CODE_OR_URL = /```.*?```|`[^`\n]*`|https?:\/\/\S+/gs;
const QUESTION_MARK = /\?(?![\p{L}\p{N}=])|[？؟]/u;
/** People who ask for help often leave the question mark out. */
const ASKING =
  /\b(?:(?:does|has|can|could) (?:any|some)(?:one|body)|(?:any|some)(?:one|body) (?:know|faced|tried|seen)|how (?:do|can) (?:i|we)|any ideas?|please help|need (?:some )?help)\b/i;

/** The prose of a person's message, without its code and links, if it asks something. */
function questionIn(message: Message, slack: Toolkit): string | undefined {
  const prose = message.author.kind === "user" ? slack.typed(message).replace(CODE_OR_URL, " ") : "";
  return QUESTION_MARK.test(prose) || ASKING.test(prose) ? prose : undefined;
}

/** How many replies a thread has in the window, or at least has. Its parent settles that for most threads unopened. */
export function repliesIn({ parent, replies, partial }: Topic, window: Window): { count: number; isExact: boolean } {
  if (replies && !partial) return { count: replies.length, isExact: true };
  if (!mayHaveRepliesIn(parent, window)) return { count: 0, isExact: true };
  const { count = 0, latestAtMs } = parent.replies ?? {};
  const endsInside = latestAtMs !== undefined && within(tsFromMs(latestAtMs), window);
  const isExact = endsInside && (within(parent.id, window) || count === 1);
  return { count: isExact ? count : (replies?.length ?? Number(endsInside)), isExact };
}

/** Whether a topic is a post of the window, or an older thread that was or may have been answered in it. */
export function isActive(topic: Topic, window: Window): boolean {
  const { count, isExact } = repliesIn(topic, window);
  return within(topic.parent.id, window) || count > 0 || !isExact;
}

export function activeTopics({ pages, window }: WideRead): Topic[] {
  return pages.flatMap(({ topics }) => {
    const parents = new Set(topics.map(({ parent }) => parent.id));
    // A reply that was also sent to the channel counts in its thread.
    return topics.filter((topic) => !parents.has(topic.parent.thread ?? "") && isActive(topic, window));
  });
}

/** The most answered first, and then those with the most reactions. */
export function byWeight(window: Window): (a: Topic, b: Topic) => number {
  const weightOf = (topic: Topic): number =>
    2 * repliesIn(topic, window).count + topic.parent.reactions.reduce((sum, { count }) => sum + count, 0);
  return (a, b) => weightOf(b) - weightOf(a) || compareTs(b.parent.id, a.parent.id);
}

/** The messages of a thread that others addressed to the person in the window: by a mention, or as a question by name or to all. */
export function addressed(
  { parent, replies = [] }: Topic,
  { slack, window, reach }: WideRead,
): { mentions: Message[]; questions: Message[] } {
  const { requester } = slack.run;
  const news = [parent, ...replies].filter(({ id, author }) => within(id, window) && author.id !== requester);
  const [name = ""] = wordsIn(fold(reach.requesterName));
  const isToThem = (text: string): boolean =>
    /@(here|channel|everyone)\b/.test(text) || wordsIn(fold(text)).includes(name);
  return {
    mentions: news.filter((message) => message.mentions.includes(requester)),
    questions: news.filter((message) => isToThem(questionIn(message, slack) ?? "")),
  };
}

/** 3 if the person is mentioned, 2 if others went on in a thread of theirs, 1 if they are asked something, and else 0. */
export function concernOf(topic: Topic, read: WideRead): number {
  const { requester } = read.slack.run;
  const { parent, replies } = topic;
  const { mentions, questions } = addressed(topic, read);
  if (mentions.length > 0) return 3;
  const people = [...peopleIn(parent), ...(replies ?? []).map(({ author }) => author.id)];
  const hasNews = replies
    ? replies.some(({ author }) => author.id !== requester)
    : mayHaveRepliesIn(parent, read.window);
  return people.includes(requester) && hasNews ? 2 : Number(questions.length > 0);
}

/**
 * A mention deep in a thread that the person is not in shows nowhere at the top level, so Slack's index is asked. Its
 * threads fill in `topics`, and those of other channels are returned.
 */
export async function mentionsByIndex(
  read: WideRead,
  topics: Topic[],
): Promise<{ elsewhere: Topic[]; isWhole: boolean }> {
  const { window } = read;
  const mentions = read.slack.run.requester;
  const skip = topics
    .filter(({ parent }) => parent.mentions.includes(mentions))
    .map(({ source, parent }) => keyOf(source.id, parent.id));
  const request = { alternatives: [], mentions, window, withReplies: true, skip, wanted: MAX_MENTIONS };
  const found = await read.reach.index?.find({ ...request, sort: "newest", optional: true });
  const elsewhere: Topic[] = [];
  for (const { source, message, thread } of found?.ok ? found.value.hits : []) {
    const parent = thread?.parent ?? message;
    const known = [...topics, ...elsewhere].find(
      (topic) => topic.source.id === source.id && topic.parent.id === parent.id,
    );
    const replies = thread && {
      replies: thread.replies.filter(({ id }) => within(id, window)),
      partial: thread.hasEarlier ? ("too long" as const) : undefined,
    };
    if (known) Object.assign(known, replies);
    else elsewhere.push({ source, parent, ...replies });
  }
  return { elsewhere, isWhole: Boolean(found?.ok && !found.value.next) };
}

/** Whether a topic is a question with no reply, or in which the asker spoke last. Undefined until its thread is opened. */
export function isUnanswered({ parent, replies }: Topic, slack: Toolkit): boolean | undefined {
  if (!questionIn(parent, slack)) return false;
  if (replies)
    return (replies.findLast(({ author }) => author.kind === "user") ?? parent).author.id === parent.author.id;
  if (!parent.replies) return true;
  const { people = [] } = parent.replies;
  const isListWhole = people.length > 0 && people.length < MAX_LISTED_REPLIERS;
  return isListWhole && !people.includes(parent.author.id ?? "") ? false : undefined;
}
