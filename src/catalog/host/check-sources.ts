import * as z from "zod";
import { ok } from "../../domain/result.js";
import { Advice, RetryAfter, RunId } from "../fields.js";
import { MESSAGE_SCOPES } from "../scopes.js";
import { hostTool } from "../tool.js";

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
  async run({ run, content }, host) {
    const checked = await host.checkSources(run, { content });
    if (!checked.ok) return checked;
    const { retryAfterSeconds, ...data } = checked.value;
    return ok({ data: { ...data, retry_after: retryAfterSeconds } });
  },
});
