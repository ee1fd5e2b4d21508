import * as z from "zod";
import { ok } from "../../domain/result.js";
import { LongText, RetryAfter, RunId } from "../fields.js";
import { MESSAGE_SCOPES } from "../scopes.js";
import { hostTool } from "../tool.js";

export const resolveReferences = hostTool({
  name: "resolve_references",
  description:
    "Quote the Slack threads that the requester linked. Call it before the model's turn. Each quoted or refused link gives one text part: append them to the user's turn, never to history or a system prompt.",
  scopes: MESSAGE_SCOPES,
  input: z.strictObject({ run: RunId, text: LongText.describe("The requester's own message, up to 200 KB.") }),
  output: z.object({
    references: z
      .array(
        z.object({
          url: z.string().describe("The link as the requester wrote it."),
          status: z.enum(["quoted", "refused", "linked"]).describe("`linked` is a channel: it only widens the scope."),
          channel: z.string().optional().describe("The conversation's id, unless refused."),
          messages: z.number().optional().describe("How many the block holds."),
          receipt: z.string().optional().describe("The id that `check_sources` reports on."),
        }),
      )
      .describe("One for each distinct link, in order."),
    retry_after: RetryAfter,
  }),
  async run({ run, text }, host) {
    const resolved = await host.resolveReferences(run, text);
    if (!resolved.ok) return resolved;
    const { references, parts, retryAfterSeconds } = resolved.value;
    return ok({ data: { references, retry_after: retryAfterSeconds }, parts });
  },
});
