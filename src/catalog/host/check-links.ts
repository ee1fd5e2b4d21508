import * as z from "zod";
import { ok } from "../../domain/result.js";
import { LongText, RunId } from "../fields.js";
import { NO_SCOPES } from "../scopes.js";
import { hostTool } from "../tool.js";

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
  async run({ run, text }, host) {
    const checked = await host.checkLinks(run, text);
    if (!checked.ok) return checked;
    const { safeText, unknownLinks, taskState } = checked.value;
    return ok({ data: { safe_text: safeText, unknown_links: unknownLinks, task_state: taskState } });
  },
});
