// The checks on what a manager types, which the commands and the console share.
import type { Author } from "../domain/controls.js";
import { UsageError } from "../domain/result.js";

const MAX_BY_LENGTH = 100;
const MAX_REASON_LENGTH = 1_000;

/** A value that the manager gave is wrong, so nothing was changed. `field` names it, such as `reason` or `deny[2]`. */
export class BadValue extends UsageError {
  constructor(
    readonly field: string,
    message: string,
  ) {
    super(message);
  }
}

/** Narrow enough to pass names such as `edinburgh_office_announcements` and `xapp-dev-alerts`. */
const CREDENTIAL = /(?<![A-Za-z])rg[khmar]_[\w-]{20}|xox[abcdeprs]-\w+-|xapp-\d+-/;

/** A manager who deals with a leak may paste the leaked key by mistake, and what they write is stored for good. */
export const holdsCredential = (text: string): boolean => CREDENTIAL.test(text);

function checkLine(field: string, text: string, maxLength: number): void {
  if (text.length > maxLength) throw new BadValue(field, `expected at most ${maxLength} characters`);
  if (/[\p{Cc}\p{Cs}]/u.test(text)) throw new BadValue(field, "expected one line of text, with no control characters");
  if (holdsCredential(text)) throw new BadValue(field, "it holds a key or a token, which must not be stored");
}

/** Who makes a change, and why. The time is now, unless it is given. */
export type ChangeNote = Pick<Author, "by"> & Partial<Author>;

/** The note as the store records it. Throws a `BadValue` if it is unfit for the record. */
export function authorOf(note: ChangeNote): Author {
  const [by, reason = ""] = [note.by.trim(), note.reason?.trim()];
  if (by === "") throw new BadValue("by", "expected the name of whoever makes the change");
  checkLine("by", by, MAX_BY_LENGTH);
  checkLine("reason", reason, MAX_REASON_LENGTH);
  return { by, ...(reason && { reason }), atMs: note.atMs ?? Date.now() };
}
