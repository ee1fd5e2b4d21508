import * as z from "zod";
import { Cursor, Flag, limit, MESSAGE } from "../fields.js";
import { MESSAGE_SCOPES } from "../scopes.js";
import { agentTool } from "../tool.js";

export const slackThread = agentTool({
  name: "slack_thread",
  description: "Read a thread's parent and newest replies, by link, or by channel and the ts of any message in it.",
  scopes: MESSAGE_SCOPES,
  input: z.strictObject({ ...MESSAGE, limit: limit(50), cursor: Cursor, ids: Flag }),
  run: (args, read) => read("thread", args),
});
