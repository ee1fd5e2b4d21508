import { justBefore } from "../../domain/ts.js";
import type { History, LaterHistory, Message, Outcome, Quoter, Source, Window, Words } from "../api.js";
import { agentTool, answer, join, MAX_BODY_BYTES, ok, say } from "../api.js";
import { MESSAGE_SCOPES } from "../scopes.js";
import * as z from "../shapes.js";
import { LOOKBACK_DAYS, lookBack, mayHaveRepliesIn, PAGE_MESSAGES } from "./common/older-threads.js";
import { bytesOf, Cursors, cutNote, type Entry, fit, pausedBy, underDates } from "./common/paging.js";

const MAX_OLDER_THREADS = 20;
const OLDER_THREAD_BYTES = 350;

/** Going back, the window that is left: an age such as `7d` must not slide. Going forward, the last ts shown. */
const Position = z.union([z.tuple([z.CursorTs, z.CursorTs.nullable()]), z.CursorTs]);

/** A page's two halves: what goes back from a point in time, and what goes on from it. */
interface Halves {
  earlier?: History;
  later?: LaterHistory;
}

/** Reads on from `after`, both ways from `around`, or else back through the window. */
async function readHalves(
  source: Source,
  { window, around, after, wanted }: { window: Window; around?: string; after?: string; wanted: number },
): Promise<Outcome<Halves>> {
  const from = around ? justBefore(around) : after;
  const back = around ? Math.floor((wanted - 1) / 2) : after ? 0 : wanted;
  const [earlier, later] = await Promise.all([
    after ? ok(undefined) : source.history(around ? { latest: from } : window, back),
    from ? source.later(from, wanted - back) : ok(undefined),
  ]);
  if (!earlier.ok) return earlier;
  return later.ok ? ok({ earlier: earlier.value, later: later.value }) : later;
}

/** Threads begun before `oldest` and answered since, the last answered first. A failure here costs only a note. */
async function olderThreads(
  source: Source,
  oldest: string,
): Promise<{ parents: Message[]; note(quote: Quoter): Words }> {
  const before = await source.history({ oldest: lookBack(oldest), latest: justBefore(oldest) }, PAGE_MESSAGES);
  if (!before.ok)
    return { parents: [], note: () => join([say.olderThreadsUnchecked, pausedBy(before.error.fault)], " ") };
  const { messages, next } = before.value;
  const answered = messages
    .filter((message) => mayHaveRepliesIn(message, { oldest }))
    .sort((a, b) => (b.replies?.latestAtMs ?? 0) - (a.replies?.latestAtMs ?? 0));
  const leftOut = answered.length - MAX_OLDER_THREADS;
  const note = (quote: Quoter): Words => {
    const unchecked = next
      ? say.threadsBegunBefore(quote.time(messages.at(-1)?.sentAtMs ?? 0))
      : say.threadsBegunDaysEarlier(LOOKBACK_DAYS);
    const more = leftOut > 0 && say.olderThreadsLeftOut(leftOut);
    return join([answered.length > 0 && say.howToReadOlderThreads, more, say.notChecked(unchecked)], " ");
  };
  return { parents: answered.slice(0, MAX_OLDER_THREADS), note };
}

/** Each half keeps the messages nearest to where it starts. */
function fitHalves({ earlier, later }: Halves, ids: boolean | undefined, quote: Quoter, maxBytes: number) {
  const entries = (messages: readonly Message[] = []): Entry[] =>
    messages.toReversed().map((message) => ({ message, ids, broadcast: Boolean(message.thread) }));
  const share = earlier && later ? maxBytes / 2 : maxBytes;
  return {
    back: fit(quote, entries(earlier?.messages), share),
    on: fit(quote, entries(later?.messages), share).reverse(),
  };
}

export const slackHistory = agentTool({
  name: "slack_history",
  description:
    "Read a channel's newest messages, without replies. channel: an id or #name. oldest, latest, in every tool: a ts, an ISO date or time, yesterday, monday, last week, or an age such as 7d. around: a ts, for what came before and after it. ids: show each ts and author id.",
  scopes: MESSAGE_SCOPES,
  takes: {
    channel: "required",
    oldest: "optional",
    latest: "optional",
    around: "optional",
    limit: 50,
    cursor: "optional",
    ids: "optional",
  },
  async run(args, slack) {
    const bounds = slack.checkBounds(args);
    if (!bounds.ok) return bounds;
    if (args.around && (args.oldest || args.latest)) return slack.fail("aroundWithBounds");
    const authorized = await slack.authorize();
    if (!authorized.ok) return authorized;

    const source = authorized.value;
    const cursors = new Cursors(slack, Position, "history", source.id);
    const position = cursors.read(args.cursor);
    if (!position.ok) return position;
    const saved = position.value;
    const window = Array.isArray(saved)
      ? ok({ latest: saved[0], oldest: saved[1] ?? undefined })
      : slack.windowOf(args, source.zone);
    if (!window.ok) return window;

    const { oldest } = window.value;
    const around = saved ? undefined : args.around;
    const after = typeof saved === "string" ? saved : undefined;
    const halves = await readHalves(source, { window: window.value, around, after, wanted: args.limit });
    if (!halves.ok) return halves;
    const { earlier, later } = halves.value;
    // After the window itself, which must not lose Slack's last free call to it.
    const older = oldest && !saved ? await olderThreads(source, oldest) : undefined;

    const messages = [...(earlier?.messages ?? []), ...(later?.messages ?? [])];
    const quote = await slack.quoter({ messages: [...messages, ...(older?.parents ?? [])] });
    const threads = older?.parents.map((message) => quote.message(message, { maxBytes: OLDER_THREAD_BYTES })) ?? [];
    const olderLines = threads.length > 0 ? [say.olderThreadsHeading, ...underDates(threads)] : [];
    const roomBytes = MAX_BODY_BYTES - bytesOf(olderLines);
    const { back, on } = fitHalves(halves.value, args.ids || slack.run.ids, quote, roomBytes);
    const lines = [...back, ...on];

    const first = back[0]?.message;
    const next = first && first !== earlier?.messages.at(-1) ? justBefore(first.id) : earlier?.next;
    const last = on.at(-1)?.message;
    const hasLater = last && (later?.hasLater || last !== later?.messages.at(-1));
    return answer({
      header: [
        say.history,
        join([say.messages(lines.length), threads.length > 0 && say.olderThreads(threads.length)], " and "),
        ...quote.window(args, window.value),
        quote.link(source),
      ],
      body: [quote.title(source.conversation), ...underDates(lines), ...olderLines],
      notes: [
        cutNote([...lines, ...threads]),
        ...quote.notes,
        around !== undefined && later?.messages[0]?.id !== around && say.noMessageAtTs,
        older?.note(quote),
        earlier?.limited && say.planLimited,
        next !== undefined &&
          cursors.note(join([say.olderLeftOut, pausedBy(earlier?.fault)], " "), [next, oldest ?? null]),
        hasLater && cursors.note(join([say.newerLeftOut, pausedBy(later?.fault)], " "), last.id),
      ],
      zone: quote.zone,
    });
  },
});
