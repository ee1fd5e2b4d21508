import * as z from "zod";
import { Channel, Cursor, Flag, limit, Time } from "../fields.js";
import { MESSAGE_SCOPES } from "../scopes.js";
import { agentTool } from "../tool.js";

export const slackHistory = agentTool({
  name: "slack_history",
  description:
    "Read a channel's newest messages, without thread replies. channel: an id or #name. oldest, latest: a ts, an ISO date or time, today, yesterday, or an age such as 7d. ids: show each ts and author id.",
  scopes: MESSAGE_SCOPES,
  input: z.strictObject({ channel: Channel, oldest: Time, latest: Time, limit: limit(50), cursor: Cursor, ids: Flag }),
  run: (args, read) => read("history", args),
});
