import * as z from "zod";
import { Destination, LongText, RetryAfter, RunId } from "../fields.js";
import { FACT_SCOPES, MESSAGE_SCOPES, NO_SCOPES } from "../scopes.js";
import { hostTool } from "../tool.js";

const Advice = z
  .enum(["retry", "answer_privately", "new_task"])
  .optional()
  .describe(
    "With `allowed: false`. `retry`: it could not be checked, so keep the memory. `answer_privately`: the requester alone may have it. `new_task`: start afresh.",
  );

export const checkPublication = hostTool({
  name: "check_publication",
  description:
    "Ask whether all that the task has seen may go to a destination now. Call it before you send anything that the model wrote. It works on an expired run.",
  scopes: FACT_SCOPES,
  input: z.strictObject({
    run: RunId,
    destination: Destination.describe("A conversation id, `direct`, `internal` or `external`."),
    text: LongText.optional().describe("The answer, up to 200 KB, to have its links checked."),
  }),
  output: z.object({
    allowed: z.boolean().describe("Send only when this is true."),
    unknown_links: z
      .array(z.string())
      .optional()
      .describe("With `text`: its URLs that no source or requester wrote in this task. They do not affect `allowed`."),
    safe_text: z
      .string()
      .optional()
      .describe("With `text`, when allowed: the text with its unknown links made inert. Send this."),
    advice: Advice,
    retry_after: RetryAfter,
  }),
  run: ({ run, destination, text }, host) => host.checkPublication(run, destination, text),
});

export const checkLinks = hostTool({
  name: "check_links",
  description:
    "For streaming: make the unknown links in one piece of an answer inert. It makes no Slack call and allows nothing, so call `check_publication` after the first piece and before you send it, and again whenever `task_state` has changed.",
  scopes: NO_SCOPES,
  input: z.strictObject({
    run: RunId,
    text: LongText.describe("The `safe_text` that has been sent, and then the new piece. Up to 200 KB."),
  }),
  output: z.object({
    safe_text: z.string().describe("The text, with its unknown links made inert."),
    unknown_links: z.array(z.string()).describe("Its URLs that no source or requester wrote in this task."),
    task_state: z.string().describe("It changes when the task reads more, or the manager changes a rule or a switch."),
  }),
  run: ({ run, text }, host) => host.checkLinks(run, text),
});

export const checkSources = hostTool({
  name: "check_sources",
  description:
    "Hold all that the task has seen against this run. Call it before you reuse a task's memory. A task that you named, and of which the store has no record, gives `new_task`. It works on an expired run.",
  scopes: MESSAGE_SCOPES,
  input: z.strictObject({
    run: RunId,
    content: z
      .boolean()
      .default(true)
      .describe("False fetches only what would reach a new audience, so no receipt is `changed`."),
  }),
  output: z.object({
    allowed: z.boolean().describe("When false, do not show the model its memory, and follow `advice`."),
    unchanged: z.boolean().describe("Whether every receipt is `valid`."),
    receipts: z
      .array(
        z.object({
          id: z.string().describe("One read."),
          status: z
            .enum(["valid", "changed", "revoked"])
            .describe(
              "`changed`: edited or deleted since. `revoked`: it fails the policy, could not be checked, or is past the budget of 40 Slack calls.",
            ),
        }),
      )
      .describe("Oldest first."),
    advice: Advice,
    retry_after: RetryAfter,
  }),
  run: ({ run, content }, host) => host.checkSources(run, { content }),
});
