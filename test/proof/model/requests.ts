// An agent tool's arguments, and what a permitted call with them must return.
import { among, FILE_REPLY, type Message, type Model, PINNED, type Place } from "./workspace.js";

export interface Request {
  tool: string;
  args: Record<string, unknown>;
  /** Empty for a read of the directory, and for one that names no channel. */
  places: Place[];
  /** Set when the thread's grant, or the file's, is enough. */
  part?: { message?: Message; file?: Message["file"] };
  /** Set when it names no channel: the conversation in which `wanted` stands. */
  wide?: Place;
  /** Absent when the call need not succeed. */
  wanted?: string[];
}

/** Before every message of the sandbox. */
const LONG_AGO = "2026-09-01";

const wordsOf = (messages: Message[]) => messages.map(({ canary }) => canary);
const topLevel = ({ messages }: Place) =>
  messages.filter(({ ts, thread }) => ts === thread).sort((a, b) => Number(a.ts) - Number(b.ts));
export const threadOf = ({ messages }: Place, { thread }: Message) =>
  wordsOf(messages.filter((message) => message.thread === thread));
export const carrierIn = ({ messages }: Place, pick: number) => messages[pick % 2 ? FILE_REPLY : PINNED];

export function requestFor(model: Model, step, place: Place, message: Message): Request {
  const { variant, naming } = step;
  const other = among(model.places, step.other);
  const channel = naming === "name" && place.kind === "channel" ? `#${place.name}` : place.id;
  const paged = variant % 3 === 0;
  const limit = paged ? 1 : undefined;
  const address = ({ ts, thread }: Message) =>
    naming === "link"
      ? { link: model.slack.permalink(place.id, ts) }
      : { channel, ts, thread_ts: step.tool === "thread" || ts === thread ? undefined : thread };
  // Any message, claimed for a thread that may be in scope.
  const claimed = among(place.messages, step.other >> 2).ts;
  const forgedLink = `${model.slack.permalink(place.id, claimed).split("?")[0]}?thread_ts=${message.thread}`;
  const places = variant % 2 && other !== place ? [place, other] : [place];
  const channels = [channel, ...places.slice(1).map(({ id }) => id)];
  const carrier = carrierIn(place, variant);
  const include_private = step.other % 2 === 0;
  const requests = {
    history() {
      if (variant % 7 === 1)
        return { args: { channel, around: message.thread }, wanted: threadOf(place, message).slice(0, 1) };
      return { args: { channel, limit }, wanted: wordsOf(topLevel(place).slice(paged ? -1 : 0)) };
    },
    thread() {
      if (variant % 4 === 1) return { args: { link: forgedLink } };
      const { thread_ts: _, ...args } = address(message);
      return { args: { ...args, limit }, part: { message }, wanted: paged ? [] : threadOf(place, message) };
    },
    message() {
      if (variant % 3 === 0) return { args: { channel, ts: claimed, thread_ts: message.thread } };
      return { args: address(message), part: { message }, wanted: [message.canary] };
    },
    search() {
      const threads = variant % 4 < 2;
      const wanted = places.flatMap((each) => wordsOf(threads ? each.messages : topLevel(each)));
      return { args: { query: "note", channels, threads, limit }, places, wanted: paged ? [] : wanted };
    },
    wide_search: () => ({
      tool: "slack_search",
      args: { query: paged ? "note" : message.word, include_private, limit: paged ? 3 : undefined },
      places: [],
      wide: place,
      wanted: paged ? [] : [message.canary],
    }),
    activity() {
      const wanted = [place.messages[0].canary];
      if (paged) return { args: { oldest: LONG_AGO, channels }, places, wanted };
      return { args: { oldest: LONG_AGO, include_private }, places: [], wide: place, wanted };
    },
    file() {
      // A file of another message, here or elsewhere.
      if (variant % 5 === 0)
        return { args: { ...address(message), file: carrierIn(among([place, other], variant >> 1), 0).file.id } };
      const { id, canary } = carrier.file;
      return { args: { ...address(carrier), file: id }, part: { message: carrier }, wanted: [canary] };
    },
    own_file() {
      const { file } = carrier;
      // A file that is claimed for a conversation that it may not be shared to.
      if (variant % 5 === 0) return { tool: "slack_file", args: { channel, file: carrierIn(other, variant).file.id } };
      const args = naming === "id" ? { file: file.id } : { link: file.link };
      return { tool: "slack_file", args, part: { message: carrier, file }, wanted: [file.canary] };
    },
    channel_info() {
      const include = paged ? [] : ["pins", "bookmarks", ...(variant % 2 ? ["members"] : [])];
      const topic = place.kind === "channel" ? [place.canaries.topic] : [];
      const wanted = paged ? topic : [...topic, place.canaries.bookmark, place.messages[PINNED].canary];
      return { args: { channel, include }, wanted };
    },
    channels: () => ({ args: { include_private }, places: [], wanted: [] }),
    user() {
      const { id, deactivated, kind } = among(model.people, variant % 2 ? 0 : step.other);
      const wanted = kind === "unknown" ? undefined : deactivated ? [] : [model.slack.user(id).title];
      return { args: { user: id }, places: [], wanted };
    },
    emoji: () => ({ args: {}, places: [], wanted: [model.emoji] }),
  };
  return { tool: `slack_${step.tool}`, places: [place], ...requests[step.tool]() };
}
