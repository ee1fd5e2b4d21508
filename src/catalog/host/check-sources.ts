import * as z from "zod";
import { ok } from "../../domain/result.js";
import { RetryAfter, RunId } from "../fields.js";
import { MESSAGE_SCOPES } from "../scopes.js";
import { hostTool } from "../tool.js";

export const checkSources = hostTool({
  name: "check_sources",
  description:
    "Hold all that the task has seen against this run. Call it before you reuse a task's memory. It works on an expired run.",
  scopes: MESSAGE_SCOPES,
  input: z.strictObject({ run: RunId }),
  output: z.object({
    allowed: z.boolean().describe("When false, start a new task with an empty memory."),
    unchanged: z.boolean().describe("Whether every receipt is `valid`."),
    receipts: z
      .array(
        z.object({
          id: z.string().describe("One read."),
          status: z
            .enum(["valid", "changed", "revoked"])
            .describe("`changed`: edited or deleted since. `revoked`: it fails the policy, or could not be checked."),
        }),
      )
      .describe("Oldest first."),
    retry_after: RetryAfter,
  }),
  async run({ run }, host) {
    const checked = await host.checkSources(run);
    if (!checked.ok) return checked;
    const { retryAfterSeconds, ...data } = checked.value;
    return ok({ data: { ...data, retry_after: retryAfterSeconds } });
  },
});
