import { isUtf8 } from "node:buffer";
import { getBOMEncoding, legacyHookDecode } from "@exodus/bytes/encoding-lite.js";
import type { FileContent } from "../domain/message.js";
import { type Fetched, ok } from "../domain/result.js";
import { unreadable } from "./job.js";

const SAMPLE_BYTES = 8000;

const UNDECODED =
  "Some bytes could not be decoded and show as \ufffd: the file is damaged, or in an encoding such as Windows-1252. " +
  "For those characters, ask for a copy saved as UTF-8.";
const NOT_TEXT =
  "This file holds NUL bytes: it is binary, or UTF-16 with no byte order mark. If it is text, ask for a copy saved as UTF-8.";

/** A stray NUL, or the run of them that padding or a rotated log leaves, does not make a file binary. */
function isBinary(bytes: Uint8Array): boolean {
  const sample = legacyHookDecode(bytes.subarray(0, SAMPLE_BYTES)).replace(/\0+/g, "\0");
  return sample.includes("\0") && sample.replace(/[^\0\ufffd]/g, "").length > Math.max(1, sample.length / 10);
}

/** Accepts UTF-8, and the UTF-16 that a byte order mark names. The bytes are decoded later, off the main thread. */
export function checkText(bytes: Uint8Array): Fetched<Extract<FileContent, { kind: "text" }>> {
  if (isBinary(bytes)) return unreadable(NOT_TEXT);
  const isWhole = getBOMEncoding(bytes)?.startsWith("utf-16") ? bytes.length % 2 === 0 : isUtf8(bytes);
  return ok({ kind: "text", text: bytes, ...(!isWhole && { omitted: UNDECODED }) });
}

/** The first bytes decide: Slack types many archives as `binary`, and a rotated log may be `app.log.1` or `app.log.2.gz`. */
export function archiveKind(bytes: Uint8Array): "gzip" | "zip" | "tar" | undefined {
  const start = Buffer.from(bytes.subarray(0, 263)).toString("latin1");
  if (start.startsWith("\x1f\x8b")) return "gzip";
  if (start.startsWith("PK\x03\x04") || start.startsWith("PK\x05\x06")) return "zip";
  return ["ustar\0", "ustar "].includes(start.slice(257)) && start.includes("\0") ? "tar" : undefined;
}
