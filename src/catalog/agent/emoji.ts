import * as z from "zod";
import { ok } from "../../domain/result.js";
import { fence, MAX_BODY_BYTES } from "../../quote/fence.js";
import { cleanName, fitLines, line } from "../../quote/text.js";
import { CursorOffset, Cursors } from "../cursor.js";
import { Cursor, Query } from "../fields.js";
import { extend, FACT_SCOPES } from "../scopes.js";
import { agentTool } from "../tool.js";
import { fold } from "../words.js";

const PAGE = 300;

export const slackEmoji = agentTool({
  name: "slack_emoji",
  description: "List custom emoji. query: part of a name.",
  scopes: extend(FACT_SCOPES, { required: ["emoji:read"] }),
  input: z.strictObject({ query: Query.optional(), cursor: Cursor }),
  async run(args, request) {
    const query = fold(args.query ?? "").replaceAll(":", "");
    const cursors = new Cursors(CursorOffset, "emoji", query);
    const position = cursors.read(args.cursor);
    if (!position.ok) return position;
    const directory = await request.authorizeDirectory();
    if (!directory.ok) return directory;
    const all = await directory.value.emoji();
    if (!all.ok) return all;

    const from = position.value ?? 0;
    const matches = all.value
      .filter(({ name }) => fold(name).includes(query))
      .sort((a, b) => (a.name < b.name ? -1 : 1));
    const lines = matches
      .slice(from, from + PAGE)
      .map(({ name, alias }) =>
        alias ? line`:${cleanName(name)}: = :${cleanName(alias)}:` : line`:${cleanName(name)}:`,
      );
    const body = fitLines(lines, MAX_BODY_BYTES);
    const next = from + body.length;
    const notes = next < matches.length ? [cursors.note(`${matches.length - next} left out.`, next)] : [];
    return ok(fence({ header: ["Custom emoji", `${body.length} of ${matches.length}`], body, notes }));
  },
});
