import * as z from "zod";
import { ok } from "../../domain/result.js";
import { count } from "../../domain/words.js";
import { fence } from "../../quote/fence.js";
import { channelLine } from "../../quote/message.js";
import { CursorOffset, Cursors } from "../cursor.js";
import { Cursor, Flag, Query } from "../fields.js";
import { pausedBy } from "../notes.js";
import { FACT_SCOPES } from "../scopes.js";
import { agentTool } from "../tool.js";
import { fold } from "../words.js";

const Position = z.tuple([z.enum(["linked", "private", "public"]), CursorOffset, z.string().optional()]);

export const slackChannels = agentTool({
  name: "slack_channels",
  description:
    "List the channels that you can read. query: part of a name. include_private limits where you may answer, so set it only when needed.",
  scopes: FACT_SCOPES,
  input: z.strictObject({ query: Query.optional(), include_private: Flag, cursor: Cursor }),
  async run(args, request) {
    const query = fold(args.query ?? "").replace(/^#/, "");
    const includePrivate = args.include_private === true;
    const cursors = new Cursors(Position, "channels", query, includePrivate);
    const position = cursors.read(args.cursor);
    if (!position.ok) return position;
    const page = await request.listChannels({
      wanted: ({ name = "" }) => fold(name).includes(query),
      includePrivate,
      position: position.value,
    });
    if (!page.ok) return page;

    const { channels, next, fault } = page.value;
    const linked = request.run.scope === "linked";
    const notes = [
      ...(linked ? ["Only this request's own and linked channels can be read. Ask for a link to any other."] : []),
      ...(includePrivate ? ["Private channels are listed only where their names may go, such as a DM."] : []),
      ...(next ? [cursors.note(`The list goes on.${pausedBy(fault)}`, next)] : []),
    ];
    return ok(
      fence({ header: ["Channels", count(channels.length, "channel")], body: channels.map(channelLine), notes }),
    );
  },
});
