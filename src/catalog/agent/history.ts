import * as z from "zod";
import { failed, type Outcome } from "../../domain/failure.js";
import type { Message } from "../../domain/message.js";
import type { History, LaterHistory, Window } from "../../domain/platform.js";
import { ok } from "../../domain/result.js";
import { justBefore } from "../../domain/ts.js";
import { checkBounds, windowHeader, windowOf } from "../../domain/window.js";
import { count } from "../../domain/words.js";
import type { NamedView } from "../../gate/access/names.js";
import type { AuthorizedSource } from "../../gate/access/source.js";
import { fence, MAX_BODY_BYTES } from "../../quote/fence.js";
import { titleOf } from "../../quote/message.js";
import { byteLength, line } from "../../quote/text.js";
import { cutNotes, type Entry, fit, lineOf, type MessageLine, underDates } from "../../quote/transcript.js";
import { Cursors, CursorTs } from "../cursor.js";
import { Channel, Cursor, Flag, limit, Time, Ts } from "../fields.js";
import { PLAN_LIMITED, pausedBy } from "../notes.js";
import { LOOKBACK_NOTE, lookBack, mayHaveRepliesIn, PAGE_MESSAGES } from "../older-threads.js";
import { MESSAGE_SCOPES } from "../scopes.js";
import { agentTool } from "../tool.js";

const MAX_OLDER_THREADS = 20;
const OLDER_THREAD_BYTES = 350;

/** Going back, the window that is left: an age such as `7d` must not slide. Going forward, the last ts shown. */
const Position = z.union([z.tuple([CursorTs, CursorTs.nullable()]), CursorTs]);

/** A page's two halves: what goes back from a point in time, and what goes on from it. */
interface Halves {
  earlier?: History;
  later?: LaterHistory;
}

async function readAround(source: AuthorizedSource, ts: string, wanted: number): Promise<Outcome<Halves>> {
  const before = Math.floor((wanted - 1) / 2);
  const [earlier, later] = await Promise.all([
    source.history({ latest: justBefore(ts) }, before),
    source.later(justBefore(ts), wanted - before),
  ]);
  if (!earlier.ok) return earlier;
  return later.ok ? ok({ earlier: earlier.value, later: later.value }) : later;
}

async function readHalves(
  source: AuthorizedSource,
  { window, around, after, wanted }: { window: Window; around?: string; after?: string; wanted: number },
): Promise<Outcome<Halves>> {
  if (around) return readAround(source, around, wanted);
  if (after) {
    const later = await source.later(after, wanted);
    return later.ok ? ok({ later: later.value }) : later;
  }
  const earlier = await source.history(window, wanted);
  return earlier.ok ? ok({ earlier: earlier.value }) : earlier;
}

/** Threads begun before `oldest` and answered since, the last answered first. A failure here costs only a note. */
async function olderThreads(source: AuthorizedSource, oldest: string): Promise<{ parents: Message[]; note: string }> {
  const before = await source.history({ oldest: lookBack(oldest), latest: justBefore(oldest) }, PAGE_MESSAGES);
  if (!before.ok)
    return { parents: [], note: `Older threads were not checked for replies.${pausedBy(before.error.fault)}` };
  const { messages, next } = before.value;
  const answered = messages
    .filter((message) => mayHaveRepliesIn(message, { oldest }))
    .sort((a, b) => (b.replies?.latestAtMs ?? 0) - (a.replies?.latestAtMs ?? 0));
  const leftOut = answered.length - MAX_OLDER_THREADS;
  const unchecked = next ? `threads begun before ${source.zone.stamp(messages.at(-1)?.sentAtMs ?? 0)}` : LOOKBACK_NOTE;
  const more = leftOut > 0 ? `${count(leftOut, "more older thread")} left out: narrow the window. ` : "";
  const how = answered.length > 0 ? "slack_thread with oldest reads an older thread's new replies. " : "";
  return { parents: answered.slice(0, MAX_OLDER_THREADS), note: `${how}${more}Not checked: ${unchecked}.` };
}

const bytesOf = (lines: MessageLine[]): number => lines.reduce((sum, { text }) => sum + byteLength(text) + 12, 0);

/** Each half keeps the messages nearest to where it starts. */
function fitHalves({ earlier, later }: Halves, ids: boolean | undefined, view: NamedView, maxBytes: number) {
  const entries = (messages: Message[] = []): Entry[] =>
    messages.toReversed().map((message) => ({ message, ids, broadcast: Boolean(message.thread) }));
  const share = earlier && later ? maxBytes / 2 : maxBytes;
  return {
    back: fit(entries(earlier?.messages), view, share),
    on: fit(entries(later?.messages), view, share).reverse(),
  };
}

export const slackHistory = agentTool({
  name: "slack_history",
  description:
    "Read a channel's newest messages, without replies. channel: an id or #name. oldest, latest, in every tool: a ts, an ISO date or time, yesterday, monday, last week, or an age such as 7d. around: a ts, for what came before and after it. ids: show each ts and author id.",
  scopes: MESSAGE_SCOPES,
  input: z.strictObject({
    channel: Channel,
    oldest: Time,
    latest: Time,
    around: Ts.optional(),
    limit: limit(50),
    cursor: Cursor,
    ids: Flag,
  }),
  async run(args, request) {
    const bounds = checkBounds(args, request.now());
    if (!bounds.ok) return bounds;
    if (args.around && (args.oldest || args.latest)) {
      return failed("invalid_arguments", "around: give either around, or oldest and latest.");
    }
    const authorized = await request.authorize(args.channel);
    if (!authorized.ok) return authorized;

    const source = authorized.value;
    const cursors = new Cursors(Position, "history", source.id);
    const position = cursors.read(args.cursor);
    if (!position.ok) return position;
    const saved = position.value;
    const window = Array.isArray(saved)
      ? ok({ latest: saved[0], oldest: saved[1] ?? undefined })
      : windowOf(args, source.zone, request.now());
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
    const view = await request.view({ messages: [...messages, ...(older?.parents ?? [])] });
    const threads = older?.parents.map((message) => lineOf({ message }, view, OLDER_THREAD_BYTES)) ?? [];
    const { back, on } = fitHalves(halves.value, args.ids || request.run.ids, view, MAX_BODY_BYTES - bytesOf(threads));
    const lines = [...back, ...on];

    const first = back[0]?.entry.message;
    const next = first && first !== earlier?.messages.at(-1) ? justBefore(first.id) : earlier?.next;
    const last = on.at(-1)?.entry.message;
    const hasLater = last && (later?.hasLater || last !== later?.messages.at(-1));
    const missed = around && later?.messages[0]?.id !== around;
    return ok(
      fence({
        header: [
          "History",
          titleOf(source.conversation),
          count(lines.length, "message") + (threads.length > 0 ? ` and ${count(threads.length, "older thread")}` : ""),
          ...windowHeader(args, window.value, view.zone, request.now()),
          source.permalink(),
        ],
        body: [
          ...underDates(lines),
          ...(threads.length > 0 ? [line`Older threads, answered since the window began`, ...underDates(threads)] : []),
        ],
        notes: [
          ...cutNotes([...lines, ...threads]),
          ...view.notes,
          ...(missed
            ? ["No top-level message has that ts. For what follows a reply, use slack_thread with oldest."]
            : []),
          ...(older ? [older.note] : []),
          ...(earlier?.limited ? [PLAN_LIMITED] : []),
          ...(next
            ? [cursors.note(`Older messages left out.${pausedBy(earlier?.fault)}`, [next, oldest ?? null])]
            : []),
          ...(hasLater ? [cursors.note(`Newer messages left out.${pausedBy(later?.fault)}`, last.id)] : []),
        ],
        zone: view.zone,
      }),
    );
  },
});
