import * as z from "zod";
import { ok } from "../../domain/result.js";
import { justBefore } from "../../domain/ts.js";
import { checkBounds, describeWindow, windowOf } from "../../domain/window.js";
import { fence, MAX_BODY_BYTES } from "../../quote/fence.js";
import { titleOf } from "../../quote/message.js";
import { count } from "../../quote/text.js";
import { cutNotes, fit, underDates } from "../../quote/transcript.js";
import { Cursors, CursorTs } from "../cursor.js";
import { Channel, Cursor, Flag, limit, Time } from "../fields.js";
import { PLAN_LIMITED, pausedBy } from "../notes.js";
import { MESSAGE_SCOPES } from "../scopes.js";
import { agentTool } from "../tool.js";

/** The window that is left. An age such as `7d` must not slide between pages. */
const Position = z.tuple([CursorTs, CursorTs.nullable()]);

export const slackHistory = agentTool({
  name: "slack_history",
  description:
    "Read a channel's newest messages, without thread replies. channel: an id or #name. oldest, latest: a ts, an ISO date or time, today, yesterday, or an age such as 7d. ids: show each ts and author id.",
  scopes: MESSAGE_SCOPES,
  input: z.strictObject({ channel: Channel, oldest: Time, latest: Time, limit: limit(50), cursor: Cursor, ids: Flag }),
  async run(args, request) {
    const bounds = checkBounds(args, request.now());
    if (!bounds.ok) return bounds;
    const authorized = await request.authorize(args.channel);
    if (!authorized.ok) return authorized;

    const source = authorized.value;
    const cursors = new Cursors(Position, "history", source.id);
    const position = cursors.read(args.cursor);
    if (!position.ok) return position;
    const window = position.value
      ? ok({ latest: position.value[0], oldest: position.value[1] ?? undefined })
      : windowOf(args, source.zone, request.now());
    if (!window.ok) return window;

    const history = await source.history(window.value, args.limit);
    if (!history.ok) return history;
    const { messages, fault, limited } = history.value;
    const view = await request.view({ messages });
    const entries = messages
      .toReversed()
      .map((message) => ({ message, ids: args.ids, broadcast: Boolean(message.thread) }));
    const lines = fit(entries, view, MAX_BODY_BYTES);

    const next =
      lines[0] && lines.length < messages.length ? justBefore(lines[0].entry.message.id) : history.value.next;
    const { oldest, latest } = window.value;
    return ok(
      fence({
        header: [
          "History",
          titleOf(source.conversation),
          count(lines.length, "message"),
          ...(oldest || latest ? [describeWindow(window.value, view.zone)] : []),
          source.permalink(),
        ],
        body: underDates(lines),
        notes: [
          ...cutNotes(lines),
          ...view.notes,
          ...(limited ? [PLAN_LIMITED] : []),
          ...(next ? [cursors.note(`Older messages left out.${pausedBy(fault)}`, [next, oldest ?? null])] : []),
        ],
        zone: view.zone,
      }),
    );
  },
});
