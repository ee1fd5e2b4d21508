import * as z from "zod";
import { CONVERSATION_ID } from "../../domain/facts.js";
import { ok } from "../../domain/result.js";
import { QUOTING } from "../agent/linked.js";
import { LongText, RetryAfter, RunId, UserId } from "../fields.js";
import { FACT_SCOPES, MESSAGE_SCOPES } from "../scopes.js";
import { hostTool } from "../tool.js";
import { References, resolutionOf } from "./resolve-references.js";
import { OPENED_RUN, RUN_OPTIONS } from "./runs.js";

const Origin = z
  .string()
  .refine(
    (text) => text === "direct" || CONVERSATION_ID.test(text),
    "expected a conversation id such as C0123ABCD, or direct.",
  );

const SlackMessages: z.ZodType<{ text: string }[]> = z.array(z.looseObject({ text: z.string() }));
const Messages = SlackMessages.describe(
  "Arguments for `chat.postMessage`, to post in order. Empty unless `deliver` is `origin`.",
);
const PrivateMessages = SlackMessages.describe("Arguments for `chat.postEphemeral`, for the requester alone.");

export const beginTurn = hostTool({
  name: "begin_turn",
  description:
    "Begin one turn of a conversation. It says whether the model may have its history, and quotes the Slack links in the request: append the text parts to the user's turn. End it with `finish_turn`.",
  scopes: MESSAGE_SCOPES,
  input: z.strictObject({
    requester: UserId.describe("The Slack user who asked."),
    origin: Origin.describe("Where they asked: a conversation id, or `direct` when only they see the answer."),
    text: LongText.describe("The requester's own message, up to 200 KB."),
    memory: LongText.optional().describe("The string that `finish_turn` gave with the history that you hold."),
    private_answers: z
      .boolean()
      .default(false)
      .describe(
        "True if you can show an answer to the requester alone. A link that may not be quoted in the origin then makes the turn private.",
      ),
    ...RUN_OPTIONS,
  }),
  output: z.object({
    ...OPENED_RUN,
    history: z.enum(["keep", "drop"]).describe("With `drop`, the model must start with an empty history."),
    private: z.boolean().describe("When true, show nothing of this turn in the origin, not even progress."),
    references: References,
    instructions: z.string().describe("For the model's system prompt."),
  }),
  async run(request, host, keyName) {
    const begun = await host.beginTurn({ ...request, host: keyName }, QUOTING);
    return begun.ok ? ok({ ...begun.value, ...resolutionOf(begun.value.links) }) : begun;
  },
});

export const finishTurn = hostTool({
  name: "finish_turn",
  description:
    "End a turn, and get the model's answer as Slack messages for whoever may see it. It closes the run, and may be called again.",
  scopes: MESSAGE_SCOPES,
  input: z.strictObject({ run: RunId, text: LongText.describe("The model's answer in Markdown, up to 200 KB.") }),
  output: z.object({
    deliver: z
      .enum(["origin", "requester", "later", "nowhere"])
      .describe(
        "`origin`: post `messages`, and keep the new history with `memory`. `requester` or `nowhere`: show `private_messages`, and keep the old history. `later`: wait, and call again.",
      ),
    messages: Messages,
    text: z.string().optional().describe("With `origin`: the answer, with its unknown links made inert."),
    private_messages: PrivateMessages,
    private_text: z.string().optional().describe("With `requester`: the answer. Keep it for `share_answer`."),
    memory: z.string().optional().describe("With `origin`: keep it and the new history as one value."),
    share: z
      .string()
      .optional()
      .describe("With `requester`, if they may share the answer: a token of at most 200 characters."),
    audience: z.string().optional().describe("With `share`: who would see the answer. Show it as plain text."),
    retry_after: RetryAfter,
  }),
  run: ({ run, text }, host) => host.finishTurn(run, text),
});

export const shareAnswer = hostTool({
  name: "share_answer",
  description:
    "Let the requester post a private answer in its origin. Call it only when they ask for that. It works once, within an hour.",
  scopes: FACT_SCOPES,
  input: z.strictObject({
    share: LongText.describe("From `finish_turn`."),
    requester: UserId.describe("The person who asked to share, from Slack's event."),
    origin: Origin.describe("Where they asked to share, from Slack's event."),
    text: LongText.describe("The `private_text` that came with the token."),
  }),
  output: z.object({
    deliver: z
      .enum(["origin", "later", "nowhere"])
      .describe("`origin`: post `messages`. `later`: wait, and call again. `nowhere`: show `private_messages`."),
    messages: Messages,
    private_messages: PrivateMessages,
    retry_after: RetryAfter,
  }),
  run: (request, host) => host.shareAnswer(request),
});
