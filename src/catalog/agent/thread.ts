import * as z from "zod";
import { ok } from "../../domain/result.js";
import { messagesOf } from "../../domain/thread.js";
import { Cursor, Flag, limit, MESSAGE } from "../fields.js";
import { MESSAGE_SCOPES } from "../scopes.js";
import { quoteThread, threadCursors } from "../thread-block.js";
import { agentTool } from "../tool.js";

export const slackThread = agentTool({
  name: "slack_thread",
  description: "Read a thread's parent and newest replies, by link, or by channel and the ts of any message in it.",
  scopes: MESSAGE_SCOPES,
  input: z.strictObject({ ...MESSAGE, limit: limit(50), cursor: Cursor, ids: Flag }),
  async run(args, request) {
    const target = await request.authorizeMessage(args);
    if (!target.ok) return target;
    const { conversation } = target.value;
    const position = threadCursors(conversation.id).read(args.cursor);
    if (!position.ok) return position;
    const [before, shownBefore] = position.value ?? [];
    const fetched = await target.value.thread({ replies: args.limit, before });
    if (!fetched.ok) return fetched;

    // The first page has shown the linked reply.
    const thread = before ? { ...fetched.value, linked: undefined } : fetched.value;
    const view = await request.view({ messages: messagesOf(thread) });
    const style = { ids: args.ids, byLink: args.link !== undefined && !before, shownBefore };
    return ok(quoteThread(conversation, thread, view, { titles: ["Thread", "Message"], ...style }));
  },
});
