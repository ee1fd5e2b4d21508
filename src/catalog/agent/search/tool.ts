import * as z from "zod";
import { Cursor, Flag, limit, Query, Time } from "../../fields.js";
import { extend, MESSAGE_SCOPES } from "../../scopes.js";
import { agentTool } from "../../tool.js";
import { Channels } from "../../wide.js";
import { search } from "./search.js";

export const slackSearch = agentTool({
  name: "slack_search",
  description:
    'Find messages and replies, best first, with links. query: a few distinctive words or "phrases", all of which must match; OR separates alternatives. Omit channels to search widely. author, mentions: me, an id or a name; they need no query. files: match file names too. threads: on unless false.',
  scopes: extend(MESSAGE_SCOPES, { optional: ["search:read.public"] }),
  input: z.strictObject({
    query: Query.optional(),
    channels: Channels,
    author: Query.optional(),
    mentions: Query.optional(),
    oldest: Time,
    latest: Time,
    files: Flag,
    threads: Flag,
    include_private: Flag,
    limit: limit(20),
    cursor: Cursor,
  }),
  run: (args, request) => search(request, args),
});
