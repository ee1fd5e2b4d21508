import type { Places } from "./settings.js";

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

export interface Question {
  /** The same for every delivery of one message. */
  id: string;
  requester: string;
  text: string;
  channel: string;
  /** The thread to answer in. */
  thread?: string;
  /** What shares a memory: a thread, or a whole DM. */
  conversation: string;
  /** Lets search use Slack's index, as the person who asked. */
  actionToken?: string;
}

const TYPED_BY_A_PERSON = [undefined, "file_share", "thread_broadcast"];

/** Only the event's `text` counts. Its attachments and previews are other people's words. */
export function questionIn(event: SlackEvent, places: Places): Question | undefined {
  const { channel, ts, user, text } = event;
  if (!user || !text || event.bot_id || !TYPED_BY_A_PERSON.includes(event.subtype)) return undefined;
  const actionToken = event.action_token ?? event.assistant_thread?.action_token;
  const asked = { id: `${channel}:${ts}`, requester: user, text, channel, actionToken };
  if (channel.startsWith("D")) {
    return places.dms ? { ...asked, thread: event.thread_ts, conversation: channel } : undefined;
  }
  if (places.mutedChannels.includes(channel)) return undefined;
  if (event.type !== "app_mention" && !places.openChannels.includes(channel)) return undefined;
  const thread = event.thread_ts ?? ts;
  return { ...asked, thread, conversation: `${channel}:${thread}` };
}
