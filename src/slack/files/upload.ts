import { createHash } from "node:crypto";
import { setImmediate } from "node:timers/promises";
import { ok } from "../../domain/result.js";
import { createExtractor } from "../../extract/extractor.js";
import { type DocumentFormat, unreadable } from "../../extract/job.js";
import { archiveKind, checkText } from "../../extract/text.js";
import { type FileDeps, type Loading, OUTSIDE_SLACK, unread } from "./content.js";
import { download } from "./download.js";
import { mimeOf } from "./formats.js";
import type { SlackFile } from "./info.js";

const NAMES = { text: "text", pdf: "PDF", docx: "Word", xlsx: "Excel", pptx: "PowerPoint", archive: "compressed" };
const HASH_STEP_BYTES = 2 ** 19;

// One for the process, however many workspaces it serves: the workers share this machine's memory.
const extract = createExtractor();

/** A large file is hashed in steps, so that other calls are served meanwhile. */
async function sha256InSteps(bytes: Uint8Array): Promise<string> {
  const hash = createHash("sha256");
  for (let from = 0; from < bytes.length; from += HASH_STEP_BYTES) {
    if (from > 0) await setImmediate();
    hash.update(bytes.subarray(from, from + HASH_STEP_BYTES));
  }
  return hash.digest("hex");
}

export async function loadUpload(deps: FileDeps, file: SlackFile, format: DocumentFormat | "text"): Loading {
  // Most of a deck is its pictures, which are never unpacked.
  const maxBytes = (format === "pptx" ? 50 : 20) * 2 ** 20;
  const tooLarge = unreadable(
    `This file is over the ${maxBytes / 2 ** 20} MB limit for ${NAMES[format]} files. Ask for the part that matters as a smaller file.`,
  );
  if ((file.size ?? 0) > maxBytes) return tooLarge;
  if (!file.url_private) return unread("Slack offers no download of this file.");

  const expected = { sizeBytes: file.size, html: file.filetype === "html" || mimeOf(file) === "text/html" };
  const downloaded = await download(deps, { url: file.url_private, maxBytes, expected });
  if (!downloaded.ok) {
    return downloaded.error.kind === "not_found"
      ? unreadable("Slack lists this file, but has no content for it.")
      : downloaded;
  }
  const bytes = downloaded.value;
  if (bytes === "too_large") return tooLarge;
  if (bytes === "foreign_host") return unread(OUTSIDE_SLACK);
  // Whether a log is compressed is told from its bytes, since its name and type often say otherwise.
  const packing = archiveKind(bytes) ? "archive" : "text";
  const actual = format === "text" || format === "archive" ? packing : format;
  return ok({
    digest: await sha256InSteps(bytes),
    content: async () => (actual === "text" ? checkText(bytes) : extract(actual, bytes)),
  });
}
