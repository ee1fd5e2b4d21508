import * as z from "zod";
import { Cursor, MESSAGE, matching, Ts } from "../fields.js";
import { extend, MESSAGE_SCOPES } from "../scopes.js";
import { agentTool } from "../tool.js";

export const slackFile = agentTool({
  name: "slack_file",
  description:
    "Read a text, PDF or Word file, a canvas or a list. Name its message by link, or by channel and ts. file: its id.",
  scopes: extend(MESSAGE_SCOPES, { required: ["files:read"], optional: ["canvases:read", "lists:read"] }),
  input: z.strictObject({
    ...MESSAGE,
    thread_ts: Ts.optional(),
    file: matching(/^F[A-Z0-9]{1,31}$/, "a file id such as F0123ABCD"),
    cursor: Cursor,
  }),
  run: (args, read) => read("file", args),
});
