// A cursor holds a position and nothing else. The source always comes from the call's own arguments, and passes the
// scope and the policy again, so a forged cursor gains nothing. The checksum only catches changed arguments.
import { deflateRawSync, inflateRawSync } from "node:zlib";
import { sha256 } from "../../domain/hash.js";
import { isTs } from "../../domain/ts.js";

const MAX_POSITION_BYTES = 100_000;

const checksumOf = (subject: unknown): string => sha256(JSON.stringify(subject)).slice(0, 6);

/** A position is made of lists, numbers, timestamps, and cursors that Slack gave or accepted during this call. */
function holdsNoText(position: unknown, slackCursors: unknown[]): boolean {
  if (Array.isArray(position)) return position.every((part) => holdsNoText(part, slackCursors));
  if (typeof position === "string") return isTs(position) || slackCursors.includes(position);
  return typeof position === "number" || position === null || position === undefined;
}

/** The cursor is compressed, since a position in many channels repeats itself, and a model both reads and writes it. */
export function writeCursor(subject: unknown, position: unknown, slackCursors: unknown[]): string {
  if (!holdsNoText(position, slackCursors)) throw new TypeError("A tool put text in a cursor.");
  return deflateRawSync(checksumOf(subject) + JSON.stringify(position)).toString("base64url");
}

/** Returns undefined for a cursor that is damaged, or was written for another subject. */
export function readCursor(subject: unknown, cursor: string): unknown {
  const checksum = checksumOf(subject);
  try {
    const text = inflateRawSync(Buffer.from(cursor, "base64url"), { maxOutputLength: MAX_POSITION_BYTES }).toString();
    // No position holds an object. One that came out of here would count as a value that the gate had handed out.
    return text.startsWith(checksum) && !text.includes("{") ? JSON.parse(text.slice(checksum.length)) : undefined;
  } catch {
    return undefined;
  }
}
