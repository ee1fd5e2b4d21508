import { messagesOf } from "../../domain/thread.js";
import { compareTs, justBefore } from "../../domain/ts.js";
import { agentTool, say } from "../api.js";
import { MESSAGE_SCOPES } from "../scopes.js";
import { threadAnswer, threadCursors } from "./thread-answer.js";

/** Slack reads a bound of 0 as none, and may then start at the thread's end. */
const FIRST_TS = "1.000000";

const startAt = (oldest: string): string => (compareTs(oldest, FIRST_TS) > 0 ? justBefore(oldest) : FIRST_TS);

export const slackThread = agentTool({
  name: "slack_thread",
  description:
    "Read a thread's parent and newest replies, by link, or by channel and any ts in it. oldest: read on from there (0: the start).",
  scopes: MESSAGE_SCOPES,
  takes: {
    link: "optional",
    channel: "optional",
    ts: "optional",
    oldest: "optional",
    limit: 50,
    cursor: "optional",
    ids: "optional",
  },
  async run(args, slack) {
    const bounds = slack.checkBounds(args);
    if (!bounds.ok) return bounds;
    const target = await slack.authorizeMessage();
    if (!target.ok) return target;
    const { conversation, zone } = target.value;
    const position = threadCursors(slack, conversation).read(args.cursor);
    if (!position.ok) return position;
    const saved = position.value;
    const window = slack.windowOf(saved ? {} : args, zone);
    if (!window.ok) return window;

    const [before, shownBefore] = Array.isArray(saved) ? saved : [];
    const after = typeof saved === "string" ? saved : window.value.oldest && startAt(window.value.oldest);
    const fetched = await target.value.thread({ replies: args.limit, before, after });
    if (!fetched.ok) return fetched;

    // The linked reply is pinned only to a first page of the newest replies.
    const thread = before || after ? { ...fetched.value, linked: undefined } : fetched.value;
    const quote = await slack.quoter({ messages: messagesOf(thread) });
    return threadAnswer(slack, quote, thread, {
      conversation,
      fetched: fetched.value,
      titles: [say.thread, say.message],
      ids: args.ids || slack.run.ids,
      byLink: args.link !== undefined && !before && !after,
      shownBefore,
      after,
      window: after === FIRST_TS ? [] : quote.window(args, window.value),
    });
  },
});
