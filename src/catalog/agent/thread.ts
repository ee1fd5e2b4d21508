import * as z from "zod";
import { ok } from "../../domain/result.js";
import { messagesOf } from "../../domain/thread.js";
import { compareTs, justBefore } from "../../domain/ts.js";
import { checkBounds, windowHeader, windowOf } from "../../domain/window.js";
import { Cursor, Flag, limit, MESSAGE, Time } from "../fields.js";
import { MESSAGE_SCOPES } from "../scopes.js";
import { quoteThread, threadCursors } from "../thread-block.js";
import { agentTool } from "../tool.js";

/** Slack reads a bound of 0 as none, and may then start at the thread's end. */
const FIRST_TS = "1.000000";

const startAt = (oldest: string): string => (compareTs(oldest, FIRST_TS) > 0 ? justBefore(oldest) : FIRST_TS);

export const slackThread = agentTool({
  name: "slack_thread",
  description:
    "Read a thread's parent and newest replies, by link, or by channel and any ts in it. oldest: read on from there (0: the start).",
  scopes: MESSAGE_SCOPES,
  input: z.strictObject({ ...MESSAGE, oldest: Time, limit: limit(50), cursor: Cursor, ids: Flag }),
  async run(args, request) {
    const bounds = checkBounds(args, request.now());
    if (!bounds.ok) return bounds;
    const target = await request.authorizeMessage(args);
    if (!target.ok) return target;
    const { conversation, zone } = target.value;
    const position = threadCursors(conversation.id).read(args.cursor);
    if (!position.ok) return position;
    const saved = position.value;
    const window = windowOf(saved ? {} : args, zone, request.now());
    if (!window.ok) return window;

    const [before, shownBefore] = Array.isArray(saved) ? saved : [];
    const after = typeof saved === "string" ? saved : window.value.oldest && startAt(window.value.oldest);
    const fetched = await target.value.thread({ replies: args.limit, before, after });
    if (!fetched.ok) return fetched;

    // The linked reply is pinned only to a first page of the newest replies.
    const thread = before || after ? { ...fetched.value, linked: undefined } : fetched.value;
    const view = await request.view({ messages: messagesOf(thread) });
    return ok(
      quoteThread(conversation, thread, view, {
        titles: ["Thread", "Message"],
        ids: args.ids || request.run.ids,
        byLink: args.link !== undefined && !before && !after,
        shownBefore,
        after,
        window: after === FIRST_TS ? [] : windowHeader(args, window.value, zone, request.now()),
      }),
    );
  },
});
