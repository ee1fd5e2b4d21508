import * as z from "zod";
import { ok } from "../../domain/result.js";
import { RunId } from "../fields.js";
import { NO_SCOPES } from "../scopes.js";
import { hostTool } from "../tool.js";

export const closeRun = hostTool({
  name: "close_run",
  description: "End a run, so that its key stops working. The task keeps its markers.",
  scopes: NO_SCOPES,
  input: z.strictObject({ run: RunId }),
  output: z.object({ closed: z.boolean().describe("True, also for a run that had already ended.") }),
  async run({ run }, host) {
    const closed = await host.closeRun(run);
    return closed.ok ? ok({ data: { closed: true } }) : closed;
  },
});
