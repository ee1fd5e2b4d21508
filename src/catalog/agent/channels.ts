import * as z from "zod";
import { Cursor, Flag, Query } from "../fields.js";
import { FACT_SCOPES } from "../scopes.js";
import { agentTool } from "../tool.js";

export const slackChannels = agentTool({
  name: "slack_channels",
  description:
    "List the channels that you can read. query: part of a name. include_private limits where you may answer, so set it only when needed.",
  scopes: FACT_SCOPES,
  input: z.strictObject({ query: Query.optional(), include_private: Flag, cursor: Cursor }),
  run: (args, read) => read("channels", args),
});
