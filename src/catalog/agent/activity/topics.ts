// Reads what was said in a window: each channel's top level, and as many of its threads as the budget opens.
import type { Failure } from "../../../domain/failure.js";
import type { Message } from "../../../domain/message.js";
import type { History, Window } from "../../../domain/platform.js";
import { compareTs, tsFromMs } from "../../../domain/ts.js";
import { within } from "../../../domain/window.js";
import type { Scannable } from "../../../gate/access/wide.js";
import { lookBack, mayHaveRepliesIn, PAGE_MESSAGES } from "../../older-threads.js";
import { involves } from "../../people.js";
import { failureAfter, MAX_THREADS, NEEDED_PAGES, untilBusy } from "../../wide.js";

/** A post of the window, or an older thread that was answered in it. */
export interface Topic {
  parent: Message;
  isNew: boolean;
  /** How many replies it has in the window, or at least has. */
  count: number;
  isExact: boolean;
  /** Those replies, oldest first, once the thread has been opened. */
  replies?: Message[];
}

export interface ChannelActivity extends Omit<History, "messages"> {
  source: Scannable;
  /** The busiest thread, then the requester's own, and then the rest by size. */
  topics: Topic[];
}

export interface Activity {
  channels: ChannelActivity[];
  /** By source id, the channels that can never be read. */
  lost: Map<string, Failure>;
  failures: Failure[];
}

/** A parent gives its count and the time of its last reply, which settle the count for most threads unopened. */
function topicsIn(messages: Message[], window: Window): Topic[] {
  const parents = new Set(messages.map(({ id }) => id));
  return messages.flatMap((parent): Topic[] => {
    const isNew = within(parent.id, window);
    // A reply that was also sent to the channel counts in its thread.
    if (parent.thread && parents.has(parent.thread)) return [];
    if (!mayHaveRepliesIn(parent, window)) return isNew ? [{ parent, isNew, count: 0, isExact: true }] : [];
    const { count = 0, latestAtMs } = parent.replies ?? {};
    const endsInside = latestAtMs !== undefined && within(tsFromMs(latestAtMs), window);
    const isExact = endsInside && (isNew || count === 1);
    return [{ parent, isNew, count: isExact ? count : Number(endsInside), isExact }];
  });
}

function rank(topics: Topic[], requester: string): Topic[] {
  const isOwn = ({ parent, replies = [] }: Topic): number => {
    // Nobody has missed their own post, unless it was answered.
    const isNews = parent.replies !== undefined || parent.author.id !== requester;
    return Number(isNews && [parent, ...replies].some((message) => involves(message, requester)));
  };
  const bySize = topics
    .filter(({ isNew, count, isExact }) => isNew || count > 0 || !isExact)
    .sort((a, b) => b.count - a.count || compareTs(b.parent.id, a.parent.id));
  const busiest = bySize.splice(0, bySize[0]?.count ? 1 : 0);
  return [...busiest, ...bySize.sort((a, b) => isOwn(b) - isOwn(a))];
}

async function open(source: Scannable, topic: Topic, window: Window): Promise<Failure | undefined> {
  const thread = await source.ifSpare().wholeThread(topic.parent.id);
  if (!thread.ok) return thread.error;
  const { replies, hasEarlier, stopped } = thread.value;
  topic.replies = replies.filter(({ id }) => within(id, window));
  topic.isExact ||= !hasEarlier && !stopped;
  topic.count = hasEarlier || stopped ? Math.max(topic.count, topic.replies.length) : topic.replies.length;
  return undefined;
}

export async function readActivity(sources: Scannable[], window: Window, requester: string): Promise<Activity> {
  const read = new Map<Scannable, ChannelActivity>();
  const lost = new Map<string, Failure>();
  const failures = await untilBusy(sources, async (source, index) => {
    const asked = index < NEEDED_PAGES ? source : source.ifSpare();
    const history = await asked.history({ oldest: lookBack(window.oldest), latest: window.latest }, PAGE_MESSAGES);
    if (!history.ok) {
      if (history.error.code !== "retry_later") lost.set(source.id, history.error);
      return history.error;
    }
    const { messages, ...rest } = history.value;
    read.set(source, { ...rest, source, topics: rank(topicsIn(messages, window), requester) });
    return failureAfter(rest.fault);
  });
  const channels = sources.flatMap((source) => read.get(source) ?? []);

  // An older thread shows nothing of the window until it is opened, so those go first, each channel's in turn.
  const threads = channels
    .flatMap(({ source, topics }) => topics.map((topic, place) => ({ source, topic, place })))
    .filter(({ topic }) => topic.count > 0 || !topic.isExact)
    .sort(
      (a, b) => Number(a.topic.isNew) - Number(b.topic.isNew) || a.place - b.place || b.topic.count - a.topic.count,
    );
  const failed = await untilBusy(threads.slice(0, MAX_THREADS), async ({ source, topic }) => {
    const failure = await open(source, topic, window);
    if (failure && !["retry_later", "not_found"].includes(failure.code)) lost.set(source.id, failure);
    return failure;
  });
  for (const channel of channels) channel.topics = rank(channel.topics, requester);
  return { channels: channels.filter(({ source }) => !lost.has(source.id)), lost, failures: [...failures, ...failed] };
}
