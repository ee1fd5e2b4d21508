import * as z from "zod";
import type { Outcome } from "../../domain/failure.js";
import { ok } from "../../domain/result.js";
import { justBefore } from "../../domain/ts.js";
import { fence, MAX_BODY_BYTES, titleOf } from "../../quote/fence.js";
import { count } from "../../quote/text.js";
import { cutNotes, fit, underDates } from "../../quote/transcript.js";
import { type Answer, type Call, digestsOf } from "../call.js";
import { Cursors, CursorTs } from "../cursor.js";
import { enterChannel } from "../enter.js";
import { nameAll, zoneOf } from "../names.js";
import { type Bounds, checkBounds, describeWindow, windowOf } from "../window.js";
import { PLAN_LIMITED, pausedBy } from "./notes.js";

export interface HistoryArguments extends Bounds {
  channel: string;
  limit: number;
  cursor?: string;
  ids?: boolean;
}

/** The window that is left. An age such as `7d` must not slide between pages. */
const Position = z.tuple([CursorTs, CursorTs.nullable()]);

export async function readHistory(call: Call, args: HistoryArguments): Promise<Outcome<Answer>> {
  const { workspace, now } = call.parts;
  const bounds = checkBounds(args, now());
  if (!bounds.ok) return bounds;
  const entered = await enterChannel(call, args.channel);
  if (!entered.ok) return entered;

  const cleared = entered.value;
  const cursors = new Cursors(Position, "history", cleared.source.id);
  const position = cursors.read(args.cursor);
  if (!position.ok) return call.releaseFailure(cleared, position);
  const window = position.value
    ? ok({ latest: position.value[0], oldest: position.value[1] ?? undefined })
    : windowOf(args, zoneOf(call, cleared), now());
  if (!window.ok) return call.releaseFailure(cleared, window);

  const history = await workspace.fetchHistory(cleared.source, window.value, args.limit);
  if (!history.ok) return call.explainFault(cleared, history.error, "channel");
  const { messages, fault, limited } = history.value;
  const named = await nameAll(call, cleared, { messages });
  const entries = messages
    .toReversed()
    .map((message) => ({ message, ids: args.ids, broadcast: Boolean(message.thread) }));
  const lines = fit(entries, named, MAX_BODY_BYTES);
  const shown = lines.map(({ entry }) => entry.message);

  const next = shown[0] && shown.length < messages.length ? justBefore(shown[0].id) : history.value.next;
  const { oldest, latest } = window.value;
  const permalink = workspace.permalink(cleared.source.id);
  const text = fence({
    header: [
      "History",
      titleOf(cleared.source),
      count(shown.length, "message"),
      ...(oldest || latest ? [describeWindow(window.value, named.zone)] : []),
      permalink,
    ],
    body: underDates(lines),
    notes: [
      ...cutNotes(lines),
      ...named.notes,
      ...(limited ? [PLAN_LIMITED] : []),
      ...(next ? [cursors.note(`Older messages left out.${pausedBy(fault)}`, [next, oldest ?? null])] : []),
    ],
    zone: named.zone,
  });
  const receipt = { kind: "history", permalink, items: digestsOf(shown) } as const;
  return call.answer([{ cleared, receipt }, ...named.readings], { text });
}
