import { fold } from "../../domain/matching.js";
import { agentTool, answer, join, say } from "../api.js";
import { FACT_SCOPES } from "../scopes.js";
import * as z from "../shapes.js";
import { Cursors, pausedBy } from "./common/paging.js";

const Position = z.tuple([z.literal([0, 1]), z.CursorOffset, z.string().nullish()]);

export const slackChannels = agentTool({
  name: "slack_channels",
  description:
    "List the channels that you can read. query: part of a name. include_private limits where you may answer, so set it only when needed.",
  scopes: FACT_SCOPES,
  takes: { query: "optional", include_private: "optional", cursor: "optional" },
  async run(args, slack) {
    const part = fold(args.query ?? "").replace(/^#/, "");
    const includePrivate = args.include_private === true;
    const cursors = new Cursors(slack, Position, "channels", part, includePrivate);
    const position = cursors.read(args.cursor);
    if (!position.ok) return position;
    const page = await slack.listChannels({ part, includePrivate, position: position.value });
    if (!page.ok) return page;

    const { channels, next, fault } = page.value;
    const quote = await slack.quoter();
    return answer({
      header: [say.channelList, say.channels(channels.length)],
      body: channels.map((channel) => quote.channel(channel)),
      notes: [
        slack.run.scope === "linked" && say.onlyLinkedChannels,
        includePrivate && say.wherePrivateAreListed,
        next && cursors.note(join([say.listGoesOn, pausedBy(fault)], " "), [...next]),
      ],
    });
  },
});
