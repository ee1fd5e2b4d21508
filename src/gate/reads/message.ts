import type { Outcome } from "../../domain/failure.js";
import { fence, MAX_BODY_BYTES, titleOf } from "../../quote/fence.js";
import { contentOf } from "../../quote/message.js";
import { cleanName, INDENT, shorten } from "../../quote/text.js";
import { lineOf, underDates } from "../../quote/transcript.js";
import { type Answer, type Call, digestsOf } from "../call.js";
import { enterMessage, fetchTarget, type MessageArguments } from "../enter.js";
import { nameAll } from "../names.js";
import { pageLongText } from "./long-text.js";

/** Room for the speaker, the notes on the message and its reactions. */
const FRAME_BYTES = 3_500;
const MAX_REACTIONS_BYTES = 3_000;

export async function readMessage(call: Call, args: MessageArguments & { cursor?: string }): Promise<Outcome<Answer>> {
  const target = await enterMessage(call, args);
  if (!target.ok) return target;
  const fetched = await fetchTarget(call, target.value);
  if (!fetched.ok) return fetched;

  const { cleared } = target.value;
  const message = fetched.value;
  const named = await nameAll(call, cleared, { messages: [message] });
  const maxBytes = MAX_BODY_BYTES - FRAME_BYTES;
  const page = pageLongText(contentOf(message, named), { cursor: args.cursor, maxBytes, subject: message.id });
  if (!page.ok) return call.releaseFailure(cleared, page);

  const { text: part, continued, notes } = page.value;
  const line = lineOf({ message, ids: true, excerpt: continued ? `…\n${INDENT}${part}` : part }, named);
  const reactions = message.reactions.map(({ name, count }) => `:${cleanName(name)}: ${count}`).join(", ");
  const permalink = call.parts.workspace.permalink(cleared.source.id, message);
  const { thread } = message;
  const text = fence({
    header: [thread ? `Reply in thread ${thread}` : "Message", titleOf(cleared.source), permalink],
    body: [
      ...underDates([line]),
      ...(reactions && !continued ? [`Reactions ${shorten(reactions, MAX_REACTIONS_BYTES)}`] : []),
    ],
    notes: [...named.notes, ...notes],
    zone: named.zone,
  });
  const receipt = { kind: thread ? "thread" : "history", thread, permalink, items: digestsOf([message]) } as const;
  return call.answer([{ cleared, receipt }, ...named.readings], { text });
}
