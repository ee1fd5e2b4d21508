import * as z from "zod";
import { SECTIONS } from "../../gate/reads/channel-info.js";
import { Channel, Cursor } from "../fields.js";
import { extend, FACT_SCOPES } from "../scopes.js";
import { agentTool } from "../tool.js";

export const slackChannelInfo = agentTool({
  name: "slack_channel_info",
  description: "Read a channel's topic and purpose, and what include names.",
  scopes: extend(FACT_SCOPES, { optional: ["pins:read", "bookmarks:read"] }),
  input: z.strictObject({
    channel: Channel,
    include: z
      .array(z.enum(SECTIONS))
      .refine((names) => names.length <= 10, "too many.")
      .optional(),
    cursor: Cursor,
  }),
  run: (args, read) => read("channelInfo", args),
});
