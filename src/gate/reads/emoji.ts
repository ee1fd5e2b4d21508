import { DIRECTORY } from "../../domain/facts.js";
import type { Outcome } from "../../domain/failure.js";
import { fence, MAX_BODY_BYTES } from "../../quote/fence.js";
import { cleanName, fitLines } from "../../quote/text.js";
import { type Answer, type Call, LISTING } from "../call.js";
import { CursorOffset, Cursors } from "../cursor.js";
import { fold } from "./words.js";

const PAGE = 300;

export async function listEmoji(call: Call, args: { query?: string; cursor?: string }): Promise<Outcome<Answer>> {
  const query = fold(args.query ?? "").replaceAll(":", "");
  const cursors = new Cursors(CursorOffset, "emoji", query);
  const position = cursors.read(args.cursor);
  if (!position.ok) return position;
  const entered = await call.clear(DIRECTORY);
  if (!entered.ok) return entered;
  const cleared = entered.value;
  const all = await call.parts.workspace.emoji();
  if (!all.ok) return call.explainFault(cleared, all.error, "emoji list");

  const from = position.value ?? 0;
  const matches = all.value.filter(({ name }) => fold(name).includes(query)).sort((a, b) => (a.name < b.name ? -1 : 1));
  const page = matches.slice(from, from + PAGE);
  const body = fitLines(
    page.map(({ name, alias }) => `:${cleanName(name)}:${alias ? ` = :${cleanName(alias)}:` : ""}`),
    MAX_BODY_BYTES,
  );
  const next = from + body.length;
  const text = fence({
    header: ["Custom emoji", `${body.length} of ${matches.length}`],
    body,
    notes: next < matches.length ? [cursors.note(`${matches.length - next} left out.`, next)] : [],
  });
  return call.answer([{ cleared, receipt: LISTING }], { text });
}
