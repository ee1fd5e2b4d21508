import * as z from "zod";
import { failed, type Outcome } from "../domain/failure.js";
import { sha256 } from "../domain/hash.js";
import { ok } from "../domain/result.js";
import { byteLength, type CleanText, pageOf } from "../quote/text.js";
import { CursorOffset, Cursors } from "./cursor.js";

/** An offset, and a mark of the text that it is an offset into. */
const Position = z.tuple([CursorOffset, z.string()]);

/** One page of a cleaned text that may not fit a result. `subject` names the text. */
export function pageLongText(
  cleaned: CleanText,
  { cursor, maxBytes, subject }: { cursor: string | undefined; maxBytes: number; subject: string },
): Outcome<{ text: CleanText; continued: boolean; notes: string[] }> {
  const cursors = new Cursors(Position, "text", subject);
  const position = cursors.read(cursor);
  if (!position.ok) return position;
  const version = sha256(cleaned).slice(0, 6);
  const [from, seenVersion] = position.value ?? [0, version];
  if (seenVersion !== version) {
    return failed("invalid_arguments", "cursor: the text has changed since that page. Start again without a cursor.");
  }
  const { text, next } = pageOf(cleaned, from, maxBytes);
  const notes =
    next === undefined ? [] : [cursors.note(`${byteLength(cleaned.slice(next))} bytes left out.`, [next, version])];
  return ok({ text, continued: from > 0, notes });
}
