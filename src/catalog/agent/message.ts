import { keyOf } from "../../domain/matching.js";
import { agentTool, answer, byteLength, join, MAX_BODY_BYTES, say } from "../api.js";
import { MESSAGE_SCOPES } from "../scopes.js";
import * as z from "../shapes.js";
import { Cursors, pageEnd, underDates } from "./common/paging.js";

/** Room for the speaker, the notes on the message and its reactions. */
const FRAME_BYTES = 3_500;
const MAX_REACTIONS_BYTES = 3_000;

export const slackMessage = agentTool({
  name: "slack_message",
  description:
    "Read one message in full, with whole link previews, who reacted and its permalink, by link, or by channel and ts. thread_ts: a reply's parent.",
  scopes: MESSAGE_SCOPES,
  takes: { link: "optional", channel: "optional", ts: "optional", thread_ts: "optional", cursor: "optional" },
  async run(args, slack) {
    const target = await slack.authorizeMessage();
    if (!target.ok) return target;
    const fetched = await target.value.message();
    if (!fetched.ok) return fetched;

    const message = fetched.value;
    const quote = await slack.quoter({ messages: [message], reactionsOf: [message] });
    const cursors = new Cursors(slack, z.TextPosition, "message", message.id);
    const position = cursors.read(args.cursor);
    if (!position.ok) return position;
    const content = quote.content(message);
    const version = keyOf(content);
    const [from, seenVersion] = position.value ?? [0, version];
    if (seenVersion !== version) return slack.fail("textChanged");

    const { to, next } = pageEnd(content, from, MAX_BODY_BYTES - FRAME_BYTES);
    const shown = quote.message(message, { ids: true, part: { from, to }, withoutReactions: true });
    const hasReactions = from === 0 && message.reactions.length > 0;
    return answer({
      header: [
        message.thread ? say.replyInThread(say.ts(message.thread)) : say.message,
        quote.link(target.value, message),
      ],
      body: [
        quote.title(target.value.conversation),
        ...underDates([shown]),
        hasReactions && join([say.reactions, quote.reactions(message, MAX_REACTIONS_BYTES)], " "),
      ],
      notes: [
        ...quote.notes,
        next !== undefined && cursors.note(say.leftOut(say.bytes(byteLength(content.slice(next)))), [next, version]),
      ],
      zone: quote.zone,
    });
  },
});
