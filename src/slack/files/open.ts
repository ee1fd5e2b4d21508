import { createHash } from "node:crypto";
import type { Conversation } from "../../domain/facts.js";
import type { FileContent, FileInfo } from "../../domain/message.js";
import type { OpenedFile } from "../../domain/platform.js";
import { type Fetched, ok } from "../../domain/result.js";
import { createExtractor } from "../../extract/extractor.js";
import { decodeText } from "../../extract/text.js";
import type { Api } from "../api.js";
import { readCanvas } from "./canvas.js";
import { download } from "./download.js";
import { formatOf, imageContent, SIZE_LIMITS, type Upload } from "./formats.js";
import { fetchSharedFile, type SlackFile } from "./info.js";
import { readList } from "./list.js";

/** `api` and `token` are the credential that read the file's message. */
export interface FileDeps {
  api: Api;
  token: string;
  apiUrl: string;
  images: boolean;
}

const DOWNLOAD_TIMEOUT_MS = 20_000;

const REASONS = {
  deleted: "This file was deleted.",
  hidden: "The workspace's plan hides this file.",
  external: "This file is kept outside Slack.",
  noAddress: "Slack offers no download of this file.",
  imagesOff: "Images are turned off on this server (READGATE_IMAGES).",
  otherFormat: "This kind of file cannot be read. Text, PDF and Word (.docx) files, canvases and lists can.",
};

// One for the process, however many workspaces it serves: the workers share this machine's memory.
const extract = createExtractor();

const CONTENT: Record<Upload, (bytes: Uint8Array) => Promise<Fetched<FileContent>>> = {
  async text(bytes) {
    const text = decodeText(bytes);
    return text.ok ? ok({ kind: "text", text: text.value }) : text;
  },
  pdf: (bytes) => extract("pdf", bytes),
  docx: (bytes) => extract("docx", bytes),
  image: async (bytes) => imageContent(bytes),
};

const sha256 = (data: string | Uint8Array): string => createHash("sha256").update(data).digest("hex");

function infoOf(file: SlackFile): FileInfo {
  const format = formatOf(file);
  // The name of a canvas or list is a slug, and its size is not that of its text.
  if (format === "canvas" || format === "list") {
    return { id: file.id, name: file.title || file.name || file.id, type: format };
  }
  // An uploader can choose the filetype, so only a plain word passes.
  const type = /^[a-z0-9]{1,16}$/.exec(file.filetype ?? "")?.[0] ?? format ?? "file";
  const name = file.name || file.title || file.id;
  return { id: file.id, name, type, ...(file.size !== undefined && { sizeBytes: file.size }) };
}

function unread(info: FileInfo, reason: string): Fetched<OpenedFile> {
  return ok({ info, digest: sha256(JSON.stringify(info)), content: async () => ok({ kind: "unread", reason }) });
}

function rendered(info: FileInfo, content: Fetched<FileContent>): Fetched<OpenedFile> {
  if (!content.ok) return content;
  return ok({ info, digest: sha256(JSON.stringify(content.value)), content: async () => content });
}

async function openUpload(deps: FileDeps, file: SlackFile, format: Upload): Promise<Fetched<OpenedFile>> {
  const info = infoOf(file);
  const { maxBytes, words } = SIZE_LIMITS[format];
  const tooLarge = `This file is over the ${words}. Ask for the part that matters as a smaller file.`;
  if (format === "image" && !deps.images) return unread(info, REASONS.imagesOff);
  if ((file.size ?? 0) > maxBytes) return unread(info, tooLarge);
  if (!file.url_private) return unread(info, REASONS.noAddress);

  const downloaded = await download({
    url: file.url_private,
    token: deps.token,
    apiUrl: deps.apiUrl,
    maxBytes,
    timeoutMs: DOWNLOAD_TIMEOUT_MS,
    expected: { sizeBytes: file.size, html: file.filetype === "html" || file.mimetype === "text/html" },
  });
  if (!downloaded.ok) return downloaded;
  const bytes = downloaded.value;
  if (bytes === "too_large") return unread(info, tooLarge);
  if (bytes === "foreign_host") return unread(info, REASONS.external);
  return ok({ info, digest: sha256(bytes), content: () => CONTENT[format](bytes) });
}

/** `not_found` unless `files.info` shows the file as shared to `source`. Nothing else is fetched before that. */
export async function openFile(deps: FileDeps, source: Conversation, id: string): Promise<Fetched<OpenedFile>> {
  const shared = await fetchSharedFile(deps.api, source.id, id);
  if (!shared.ok) return shared;
  const file = shared.value;
  const info = infoOf(file);
  if (file.mode === "tombstone") return unread(info, REASONS.deleted);
  if (file.mode === "hidden_by_limit") return unread(info, REASONS.hidden);
  if (file.mode === "external" || file.is_external) return unread(info, REASONS.external);

  const format = formatOf(file);
  if (format === undefined) return unread(info, REASONS.otherFormat);
  if (format === "canvas") return rendered(info, await readCanvas(deps.api, id));
  if (format === "list") return rendered(info, await readList(deps.api, file));
  return openUpload(deps, file, format);
}
