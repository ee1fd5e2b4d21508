import * as z from "zod";
import { Cursor, Query } from "../fields.js";
import { extend, FACT_SCOPES } from "../scopes.js";
import { agentTool } from "../tool.js";

export const slackEmoji = agentTool({
  name: "slack_emoji",
  description: "List custom emoji. query: part of a name.",
  scopes: extend(FACT_SCOPES, { required: ["emoji:read"] }),
  input: z.strictObject({ query: Query.optional(), cursor: Cursor }),
  run: (args, read) => read("emoji", args),
});
