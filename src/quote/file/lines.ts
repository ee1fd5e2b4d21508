// The lines in which a file is shown.
import type { FileInfo } from "../../domain/message.js";
import { fileLine } from "../message.js";
import { type CleanText, cleanName, INDENT, joined, line, type Masking } from "../text.js";
import type { FileText } from "./file-text.js";

export function fileHeading(info: FileInfo, masking: Masking): CleanText {
  const size = info.sizeBytes === undefined ? [] : [line`${info.sizeBytes} bytes`];
  return joined([fileLine(info, masking), cleanName(info.type), ...size], " · ");
}

/** A stretch of a file's text. A numbered one lies within one line. */
export interface Excerpt {
  from: number;
  to: number;
  isNumbered?: boolean;
}

/** Each file of an archive has its own line numbers. */
export function excerptLines(text: FileText, { from, to, isNumbered }: Excerpt): CleanText {
  if (!isNumbered) return line`${INDENT}${text.slice(from, to)}`;
  const number = text.lineNumber(from) - text.lineNumber(text.sectionAt(from)?.start ?? 0) + 1;
  const before = text.lineStart(from) < from ? line`…` : line``;
  const after = text.lineEnd(to) > to ? line`…` : line``;
  return line`${INDENT}${number}: ${before}${text.slice(from, to)}${after}`;
}
