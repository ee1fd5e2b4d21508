// Generated talk, in the proportions that docs/performance.md gives. Figures are compared across versions on this
// data, so it must not be changed to move one.
import type { Workspace } from "../../../src/sandbox/index.js";
import { chatPost } from "./posts.js";
import { Random } from "./random.js";
import { NOUNS } from "./words.js";

const DAY_SECONDS = 86_400;
const ID_CHARACTERS = "0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZ";

export interface TalkOptions {
  /** The ids of people who are in the workspace already. */
  people: readonly string[];
  /** Who is in every channel besides those who talk there, such as the bot and the requester. */
  alsoMembers: readonly string[];
  channels: number;
  /** In all, replies included. A few channels get most of them. */
  messages: number;
  days: number;
  /** No message is later than this. */
  endSeconds: number;
  seed: number;
}

export interface TalkMessage {
  ts: string;
  /** The parent's ts, on a reply. */
  thread?: string;
  user: string;
  /** Slack's `text` field. */
  text: string;
  /** The author's words, without mentions, links and pastes. */
  said: string;
}

export interface TalkChannel {
  id: string;
  name: string;
  /** Who talks there, the most talkative first. */
  people: string[];
  /** Each parent is followed by its replies. */
  messages: TalkMessage[];
}

/** Adds public channels full of talk, the busiest first, and returns what was said in them. */
export function addTalk(workspace: Workspace, options: TalkOptions): TalkChannel[] {
  const random = new Random(options.seed);
  const channels = Array.from({ length: options.channels }, (_, index): TalkChannel => {
    const id = `C0${random.characters(9, ID_CHARACTERS)}`;
    const round = Math.floor(index / NOUNS.length);
    const name = `${random.pick(["team", "proj", "help"])}-${NOUNS[index % NOUNS.length]}${round || ""}`;
    const people = [...new Set(Array.from({ length: random.between(8, 30) }, () => random.pick(options.people)))];
    workspace.addChannel({ id, name, members: new Set([...options.alsoMembers, ...people]) });
    return { id, name, people, messages: [] };
  });
  for (let left = options.messages; left > 0; ) {
    const replies = Math.min(left - 1, random.chance(0.27) ? random.size(3.5, 1, 45) : 0);
    addConversation(workspace, random, random.zipf(channels), timesOf(random, replies, options));
    left -= 1 + replies;
  }
  return channels;
}

/** A post in working hours and its replies. Most follow within minutes, and some come days later. */
function timesOf(random: Random, replies: number, { days, endSeconds }: TalkOptions): number[] {
  const midnight = (Math.floor(endSeconds / DAY_SECONDS) - random.between(1, days)) * DAY_SECONDS;
  let seconds = midnight + random.between(7 * 3600, 17 * 3600);
  const times = [seconds];
  for (let reply = 0; reply < replies; reply++) {
    seconds += random.chance(0.07) ? random.size(1.3, 0.8, 14) * DAY_SECONDS : random.size(240, 1.3, 4 * 3600);
    times.push(seconds);
  }
  const lateDays = Math.max(0, Math.ceil((seconds + 1 - endSeconds) / DAY_SECONDS));
  return times.map((time) => time - lateDays * DAY_SECONDS);
}

function addConversation(workspace: Workspace, random: Random, channel: TalkChannel, times: number[]): void {
  const speakers = Array.from({ length: random.between(2, 4) }, () => random.zipf(channel.people));
  let thread: string | undefined;
  for (const seconds of times) {
    const user = random.pick(speakers);
    const { seed, said } = chatPost(random, user, channel.people);
    const ts = `${seconds}.${random.characters(6, "0123456789")}`;
    const edited = random.chance(0.05) && { edited: { user, ts: `${seconds + 30}.000000` } };
    workspace.addMessage(channel.id, { ...seed, ...edited, ts, ...(thread && { thread_ts: thread }) });
    channel.messages.push({ ts, ...(thread && { thread }), user, text: seed.text, said });
    thread ??= ts;
  }
}
