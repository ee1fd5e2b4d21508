import type { FileContent } from "../../domain/message.js";
import { type Fetched, fail, ok } from "../../domain/result.js";
import type { SlackFile } from "./info.js";

export type Upload = "text" | "pdf" | "docx" | "image";

export const SIZE_LIMITS: Record<Upload, { maxBytes: number; words: string }> = {
  text: { maxBytes: 256 * 1024, words: "256 KiB limit for text files" },
  pdf: { maxBytes: 10_000_000, words: "10 MB limit for PDF files" },
  docx: { maxBytes: 10_000_000, words: "10 MB limit for Word files" },
  // 5 MB once in base64, which is as much as models commonly accept.
  image: { maxBytes: 3_750_000, words: "3.75 MB limit for images" },
};

const DOCX = "application/vnd.openxmlformats-officedocument.wordprocessingml.document";
const TEXT_MIME =
  /^text\/|^message\/rfc822$|\+(json|xml)$|^application\/(x-)?(json|ndjson|jsonl|xml|yaml|toml|sql|sh|javascript|typescript)$/;
/** Uploaders give these a binary MIME type at times: Windows calls a CSV file an Excel one. */
const TEXT_FILETYPES = new Set(["text", "csv", "tsv", "markdown", "json", "yaml", "xml", "html", "diff", "sql"]);

const IMAGE_SIGNATURES = new Map([
  ["image/png", /^89504e470d0a1a0a/],
  ["image/jpeg", /^ffd8ff/],
  ["image/gif", /^474946383[79]61/],
  ["image/webp", /^52494646.{8}57454250/],
]);

export function formatOf({ mode, filetype = "", mimetype = "" }: SlackFile): Upload | "canvas" | "list" | undefined {
  const mime = mimetype.replace(/;.*/s, "").toLowerCase();
  if (mode === "quip" || mode === "canvas" || filetype === "quip" || filetype === "canvas") return "canvas";
  if (mode === "list" || filetype === "list") return "list";
  if (filetype === "pdf" || mime === "application/pdf") return "pdf";
  if (filetype === "docx" || mime === DOCX) return "docx";
  if (IMAGE_SIGNATURES.has(mime)) return "image";
  return mode === "snippet" || TEXT_MIME.test(mime) || TEXT_FILETYPES.has(filetype) ? "text" : undefined;
}

/** The type comes from the bytes: a model's API rejects the whole conversation over one mislabelled image. */
export function imageContent(bytes: Uint8Array): Fetched<FileContent> {
  const start = Buffer.from(bytes.subarray(0, 12)).toString("hex");
  for (const [mimeType, signature] of IMAGE_SIGNATURES) {
    if (signature.test(start)) return ok({ kind: "image", mimeType, bytes });
  }
  return fail({ kind: "unreadable", reason: "This file is not a PNG, JPEG, GIF or WebP image. Ask for it as one." });
}
