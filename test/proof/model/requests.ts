// An agent tool's arguments, and what a permitted call with them must return.
import { among, type Message, type Model, type Place } from "./workspace.js";

export interface Request {
  tool: string;
  args: Record<string, unknown>;
  /** Empty for a read of the directory. */
  places: Place[];
  /** Set when the thread's grant is enough. */
  message?: Message;
  /** Absent when the call need not succeed. */
  wanted?: string[];
}

const wordsOf = (messages: Message[]) => messages.map(({ canary }) => canary);
const topLevel = ({ messages }: Place) => messages.filter(({ ts, thread }) => ts === thread);
export const threadOf = ({ messages }: Place, { thread }: Message) =>
  wordsOf(messages.filter((message) => message.thread === thread));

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
  const requests = {
    history: () => ({ args: { channel, limit }, wanted: wordsOf(topLevel(place).slice(paged ? -1 : 0)) }),
    thread() {
      if (variant % 4 === 1) return { args: { link: forgedLink } };
      const { thread_ts: _, ...args } = address(message);
      return { args: { ...args, limit }, message, wanted: paged ? [] : threadOf(place, message) };
    },
    message() {
      if (variant % 3 === 0) return { args: { channel, ts: claimed, thread_ts: message.thread } };
      return { args: address(message), message, wanted: [message.canary] };
    },
    search() {
      const places = variant % 2 && other !== place ? [place, other] : [place];
      const threads = variant % 4 < 2;
      const wanted = places.flatMap((each) => wordsOf(threads ? each.messages : topLevel(each)));
      const channels = [channel, ...places.slice(1).map(({ id }) => id)];
      return { args: { query: "note", channels, threads, limit }, places, wanted: paged ? [] : wanted };
    },
    file() {
      const carrier = place.messages[variant % 2 ? 1 : 3];
      // A file of another message, here or elsewhere.
      if (variant % 5 === 0)
        return { args: { ...address(message), file: among([place, other], variant >> 1).messages[3].file.id } };
      return { args: { ...address(carrier), file: carrier.file.id }, message: carrier, wanted: [carrier.file.canary] };
    },
    channel_info() {
      const include = paged ? [] : ["pins", "bookmarks", ...(variant % 2 ? ["members"] : [])];
      const topic = place.kind === "channel" ? [place.canaries.topic] : [];
      const wanted = paged ? topic : [...topic, place.canaries.bookmark, place.messages[3].canary];
      return { args: { channel, include }, wanted };
    },
    channels: () => ({ args: { include_private: variant % 2 === 0 }, places: [], wanted: [] }),
    user: () => ({ args: { user: "U0P0" }, places: [], wanted: model.people[0].deactivated ? [] : [model.directory] }),
    emoji: () => ({ args: {}, places: [], wanted: [model.directory] }),
  };
  return { tool: `slack_${step.tool}`, places: [place], ...requests[step.tool]() };
}
