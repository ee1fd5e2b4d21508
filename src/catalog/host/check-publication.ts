import * as z from "zod";
import { ok } from "../../domain/result.js";
import { Advice, Destination, LongText, RetryAfter, RunId } from "../fields.js";
import { FACT_SCOPES } from "../scopes.js";
import { hostTool } from "../tool.js";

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
  async run({ run, destination, text }, host) {
    const checked = await host.checkPublication(run, { destination, text });
    if (!checked.ok) return checked;
    const { allowed, advice, unknownLinks, safeText, retryAfterSeconds } = checked.value;
    return ok({
      data: {
        allowed,
        unknown_links: unknownLinks,
        safe_text: allowed ? safeText : undefined,
        advice,
        retry_after: retryAfterSeconds,
      },
    });
  },
});
