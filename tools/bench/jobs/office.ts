import type { Workspace } from "../../../src/sandbox/index.js";
import type { TalkChannel, TalkMessage } from "../talk/index.js";
import { Random } from "../talk/random.js";
import { PUBLIC, REQUESTER, talkingCompany } from "../workspace.js";
import type { Limits, Task } from "./desk.js";

export const DAY_SECONDS = 86_400;
/** A midnight, at which the talk ends. */
export const END_SECONDS = 1_788_998_400;
export const WEEK_SECONDS = 7 * DAY_SECONDS;
export const DAYS = 30;
const OWN_CHANNELS = 25;
const MENTIONS = 33;
const OWN_THREADS = 5;

export type Said = TalkMessage & { channel: TalkChannel };

export interface Office {
  workspace: Workspace;
  seed: number;
  /** The requester's channels. */
  own: TalkChannel[];
  /** All that the generator wrote. */
  talk: Said[];
  /** Every mention of the requester in the last week, planted or not. */
  mentions: Said[];
  /** The last reply in each thread that the requester began in the last week. */
  ownThreads: Said[];
  /** Adds a message beside `near`: in its thread if it is a reply, else at the top of its channel. */
  plant(near: Said, text: string): Said;
}

export interface Job extends Limits {
  target: string;
  /** The share of its tasks that must keep within the limits. */
  percent: number;
  plan(office: Office, trials: number): { name: string; tasks: Task[] };
}

export const linkTo = ({ channel, ts }: Said): string => `/${channel.id}/p${ts.replace(".", "")}`;

export const secondsOf = ({ ts }: TalkMessage): number => Number(ts);

/** 120 channels and 20,000 messages. The requester is in the 25 busiest, and the bot in all. */
export function buildOffice(seed: number): Office {
  const size = { channels: 120, messages: 20_000, days: DAYS, endSeconds: END_SECONDS, seed };
  const { workspace, channels } = talkingCompany(size);
  for (const { id } of [{ id: PUBLIC }, ...channels.slice(OWN_CHANNELS)]) workspace.leave(id, REQUESTER);
  const talk = channels.flatMap((channel) => channel.messages.map((message) => ({ ...message, channel })));

  let planted = 0;
  function plant({ channel, thread, user, ts: near }: Said, text: string): Said {
    const ts = `${Math.floor(Number(near)) + 1}.${String(++planted).padStart(6, "0")}`;
    workspace.addMessage(channel.id, { ts, user, text, ...(thread && { thread_ts: thread }) });
    const message = { ts, thread, user, text, said: text };
    channel.messages.push(message);
    return { ...message, channel };
  }

  const random = new Random(seed);
  const lastWeek = talk.filter((said) => secondsOf(said) >= END_SECONDS - 7 * DAY_SECONDS);
  const mentions: Said[] = lastWeek.filter(({ text }) => text.includes(`<@${REQUESTER}>`));
  while (mentions.length < MENTIONS) {
    const near = random.pick(lastWeek);
    mentions.push(plant(near, `<@${REQUESTER}> ${near.said}`));
  }
  const own = channels.slice(0, OWN_CHANNELS);
  const ownThreads = Array.from({ length: OWN_THREADS }, () => {
    const near = random.pick(lastWeek.filter(({ channel, thread }) => own.includes(channel) && !thread));
    const post = plant({ ...near, user: REQUESTER }, "Here is my draft.");
    return plant({ ...post, thread: post.ts, user: near.user }, near.said);
  });
  return { workspace, seed, own, talk, mentions, ownThreads, plant };
}
