import * as z from "zod";
import { Query } from "../fields.js";
import { FACT_SCOPES } from "../scopes.js";
import { agentTool } from "../tool.js";

export const slackUser = agentTool({
  name: "slack_user",
  description: "Read a person's name, title, status and time zone. user: an id, or the name of someone already quoted.",
  scopes: FACT_SCOPES,
  input: z.strictObject({ user: Query }),
  run: (args, read) => read("user", args),
});
