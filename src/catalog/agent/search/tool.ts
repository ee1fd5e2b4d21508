import * as z from "zod";
import { Channel, Cursor, Flag, limit, Query, Time } from "../../fields.js";
import { MESSAGE_SCOPES } from "../../scopes.js";
import { agentTool } from "../../tool.js";
import { search } from "./search.js";

export const slackSearch = agentTool({
  name: "slack_search",
  description:
    "Scan channels, newest first, for messages that hold all the words and quoted phrases of query. author: an id or name. files: also match file names. threads: also scan replies. The result says what it covered.",
  scopes: MESSAGE_SCOPES,
  input: z.strictObject({
    query: Query,
    channels: z.array(Channel).min(1).max(10),
    author: Query.optional(),
    oldest: Time,
    latest: Time,
    files: Flag,
    threads: Flag,
    limit: limit(20),
    cursor: Cursor,
  }),
  run: (args, request) => search(request, args),
});
