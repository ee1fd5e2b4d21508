import type { DocumentFormat } from "../../extract/job.js";
import type { SlackFile } from "./info.js";

export type Format = DocumentFormat | "text" | "image" | "clip" | "canvas" | "list";

const OFFICE = "application/vnd.openxmlformats-officedocument";
/** By Slack's filetype, which is also the usual extension, and by MIME type. */
const DOCUMENTS = new Map<string, DocumentFormat>([
  ["pdf", "pdf"],
  ["application/pdf", "pdf"],
  ["docx", "docx"],
  [`${OFFICE}.wordprocessingml.document`, "docx"],
  ["xlsx", "xlsx"],
  ["xlsm", "xlsx"],
  [`${OFFICE}.spreadsheetml.sheet`, "xlsx"],
  ["pptx", "pptx"],
  [`${OFFICE}.presentationml.presentation`, "pptx"],
  ...["zip", "gzip", "gz", "tgz", "tar"].map((type) => [type, "archive"] as const),
  ...["zip", "x-zip-compressed", "gzip", "x-gzip", "x-tar", "x-gtar", "x-compressed-tar"].map(
    (type) => [`application/${type}`, "archive"] as const,
  ),
]);
const TEXT_MIME =
  /^text\/|^message\/rfc822$|\+(json|xml)$|^application\/(x-)?(json|ndjson|jsonl|xml|yaml|toml|sql|sh|javascript|typescript)$/;
/** Uploaders give these a binary MIME type at times: Windows calls a CSV file an Excel one. */
const TEXT_FILETYPES = new Set(["text", "csv", "tsv", "markdown", "json", "yaml", "xml", "html", "diff", "sql"]);

export const mimeOf = ({ mimetype = "" }: SlackFile): string => mimetype.replace(/;.*/s, "").toLowerCase();

export function formatOf(file: SlackFile): Format | undefined {
  const { mode, filetype = "", name = "" } = file;
  const mime = mimeOf(file);
  if (mode === "quip" || mode === "canvas" || filetype === "quip" || filetype === "canvas") return "canvas";
  if (mode === "list" || filetype === "list") return "list";
  const document = DOCUMENTS.get(filetype) ?? DOCUMENTS.get(mime);
  const named = DOCUMENTS.get(name.slice(name.lastIndexOf(".") + 1).toLowerCase());
  // An Office file is a zip, and some uploaders call it one.
  if (document) return document === "archive" ? (named ?? document) : document;
  if (mime.startsWith("image/") && !TEXT_MIME.test(mime)) return "image";
  if (mode === "snippet" || TEXT_MIME.test(mime) || TEXT_FILETYPES.has(filetype)) return "text";
  if (/^(audio|video)\//.test(mime) || file.transcription) return "clip";
  // Slack calls whatever it does not recognise binary, which is often a log or a configuration file.
  if (filetype !== "binary" && !(filetype === "" && mime === "application/octet-stream")) return undefined;
  return named ?? "text";
}
