import * as z from "zod";
import { ok } from "../../domain/result.js";
import { fence, MAX_BODY_BYTES } from "../../quote/fence.js";
import { contentOf, reactionsWithPeople, titleOf } from "../../quote/message.js";
import { INDENT, line, shorten } from "../../quote/text.js";
import { lineOf, underDates } from "../../quote/transcript.js";
import { Cursor, MESSAGE, Ts } from "../fields.js";
import { pageLongText } from "../long-text.js";
import { MESSAGE_SCOPES } from "../scopes.js";
import { agentTool } from "../tool.js";

/** Room for the speaker, the notes on the message and its reactions. */
const FRAME_BYTES = 3_500;
const MAX_REACTIONS_BYTES = 3_000;

export const slackMessage = agentTool({
  name: "slack_message",
  description:
    "Read one message in full, with whole link previews, who reacted and its permalink, by link, or by channel and ts. thread_ts: a reply's parent.",
  scopes: MESSAGE_SCOPES,
  input: z.strictObject({ ...MESSAGE, thread_ts: Ts.optional(), cursor: Cursor }),
  async run(args, request) {
    const target = await request.authorizeMessage(args);
    if (!target.ok) return target;
    const fetched = await target.value.message();
    if (!fetched.ok) return fetched;

    const message = fetched.value;
    // Those who reacted are named as people who are mentioned are.
    const reactors = message.reactions.flatMap(({ people = [] }) => people.map((person) => ({ person })));
    const view = await request.view({ messages: [message], spans: reactors });
    const maxBytes = MAX_BODY_BYTES - FRAME_BYTES;
    const page = pageLongText(contentOf(message, view), { cursor: args.cursor, maxBytes, subject: message.id });
    if (!page.ok) return page;

    const { text, continued, notes } = page.value;
    const excerpt = continued ? line`…\n${INDENT}${text}` : text;
    const shown = lineOf({ message, ids: true, excerpt, withoutReactions: true }, view);
    const reactions = reactionsWithPeople(message, view);
    const title = message.thread ? `Reply in thread ${message.thread}` : "Message";
    return ok(
      fence({
        header: [title, titleOf(target.value.conversation), target.value.permalink(message)],
        body: [
          ...underDates([shown]),
          ...(reactions && !continued ? [line`Reactions ${shorten(reactions, MAX_REACTIONS_BYTES)}`] : []),
        ],
        notes: [...view.notes, ...notes],
        zone: view.zone,
      }),
    );
  },
});
