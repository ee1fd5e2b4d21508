import { fold } from "../../domain/matching.js";
import { agentTool, answer, MAX_BODY_BYTES, say } from "../api.js";
import { extend, FACT_SCOPES } from "../scopes.js";
import * as z from "../shapes.js";
import { Cursors, firstThatFit } from "./common/paging.js";

const PAGE = 300;

export const slackEmoji = agentTool({
  name: "slack_emoji",
  description: "List custom emoji. query: part of a name.",
  scopes: extend(FACT_SCOPES, { required: ["emoji:read"] }),
  takes: { query: "optional", cursor: "optional" },
  async run(args, slack) {
    const query = fold(args.query ?? "").replaceAll(":", "");
    const cursors = new Cursors(slack, z.CursorOffset, "emoji", query);
    const position = cursors.read(args.cursor);
    if (!position.ok) return position;
    const directory = await slack.authorizeDirectory();
    if (!directory.ok) return directory;
    const all = await directory.value.emoji();
    if (!all.ok) return all;

    const from = position.value ?? 0;
    const matches = all.value
      .filter(({ name }) => fold(name).includes(query))
      .sort((a, b) => (a.name < b.name ? -1 : 1));
    const quote = await slack.quoter();
    const lines = matches.slice(from, from + PAGE).map((emoji) => quote.emoji(emoji));
    const body = firstThatFit(lines, MAX_BODY_BYTES, (line) => [line]);
    const next = from + body.length;
    return answer({
      header: [say.emoji, say.some(body.length, matches.length)],
      body,
      notes: [next < matches.length && cursors.note(say.leftOut(matches.length - next), next)],
    });
  },
});
