import type { Author } from "../domain/controls.js";
import { ok } from "../domain/result.js";
import { type Checked, problem } from "./problem.js";

const MAX_BY_LENGTH = 100;
const MAX_REASON_LENGTH = 1_000;

/** Who makes a change, and why. */
export interface ChangeNote {
  by: string;
  reason?: string;
  /** Now, unless it is given. */
  atMs?: number;
}

/** Narrow enough to pass names such as `edinburgh_office_announcements` and `xapp-dev-alerts`. */
const CREDENTIAL = /(?<![A-Za-z])rg[khmar]_[\w-]{20}|xox[abcdeprs]-\w+-|xapp-\d+-/;

/** A manager who deals with a leak may paste the leaked key by mistake, and what they write is stored for good. */
export const holdsCredential = (text: string): boolean => CREDENTIAL.test(text);

function faultIn(text: string, maxLength: number): string | undefined {
  if (text.length > maxLength) return `expected at most ${maxLength} characters`;
  if (/[\p{Cc}\p{Cs}]/u.test(text)) return "expected one line of text, with no control characters";
  return holdsCredential(text) ? "it holds a key or a token, which must not be stored" : undefined;
}

export function authorOf(note: ChangeNote): Checked<Author> {
  const [by, reason = ""] = [note.by.trim(), note.reason?.trim()];
  const badBy = by === "" ? "expected the name of whoever makes the change" : faultIn(by, MAX_BY_LENGTH);
  if (badBy) return problem("by", badBy);
  const badReason = faultIn(reason, MAX_REASON_LENGTH);
  if (badReason) return problem("reason", badReason);
  return ok({ by, ...(reason && { reason }), atMs: note.atMs ?? Date.now() });
}
