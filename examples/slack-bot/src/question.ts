import type { Spot } from "./post.js";
import type { Settings } from "./settings.js";

/** The fields that are read of an `app_mention` or `message` event. */
export interface SlackEvent {
  type: string;
  channel: string;
  ts: string;
  subtype?: string;
  user?: string;
  bot_id?: string;
  text?: string;
  thread_ts?: string;
  action_token?: string;
  assistant_thread?: { action_token?: string };
}

export interface Question extends Spot {
  /** The same for every delivery of one message. */
  id: string;
  text: string;
  /** The thread for an answer that everyone sees. */
  answerThread?: string;
  /** What shares a memory: a thread, or the messages of a DM that are in no thread. */
  conversation: string;
  /** Lets search use Slack's index, as the person who asked. */
  actionToken?: string;
}

const TYPED_BY_A_PERSON = [undefined, "file_share", "thread_broadcast"];

/** Only the event's `text` counts. Its attachments and previews are other people's words. */
export function questionIn(event: SlackEvent, settings: Settings): Question | undefined {
  const { channel, ts, user, text } = event;
  if (!user || !text || event.bot_id || !TYPED_BY_A_PERSON.includes(event.subtype)) return undefined;
  const actionToken = event.action_token ?? event.assistant_thread?.action_token;
  const asked = { id: `${channel}:${ts}`, requester: user, text, channel, thread: event.thread_ts, actionToken };
  if (channel.startsWith("D")) {
    return settings.dms
      ? { ...asked, answerThread: asked.thread, conversation: `${channel}:${asked.thread ?? ""}` }
      : undefined;
  }
  if (settings.mutedChannels.includes(channel)) return undefined;
  if (event.type !== "app_mention" && !settings.openChannels.includes(channel)) return undefined;
  const answerThread = asked.thread ?? ts;
  return { ...asked, answerThread, conversation: `${channel}:${answerThread}` };
}
