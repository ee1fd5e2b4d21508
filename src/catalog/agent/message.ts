import * as z from "zod";
import { Cursor, MESSAGE, Ts } from "../fields.js";
import { MESSAGE_SCOPES } from "../scopes.js";
import { agentTool } from "../tool.js";

export const slackMessage = agentTool({
  name: "slack_message",
  description:
    "Read one message in full, with its reactions and permalink, by link, or by channel and ts. thread_ts: a reply's parent.",
  scopes: MESSAGE_SCOPES,
  input: z.strictObject({ ...MESSAGE, thread_ts: Ts.optional(), cursor: Cursor }),
  run: (args, read) => read("message", args),
});
