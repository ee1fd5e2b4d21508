import { once } from "node:events";
import { createRequire } from "node:module";
import { Worker } from "node:worker_threads";
import pLimit from "p-limit";
import type { FileContent } from "../../domain/message.js";
import type { Masking } from "../text.js";
import { type CleaningJob, cleanToChunks } from "./chunks.js";
import { type Chunked, FileText } from "./file-text.js";

export type CleanContent =
  Exclude<FileContent, { kind: "text" }> | { kind: "text"; text: FileText; version: string; omitted?: string };

/** Up to this size, cleaning takes about a millisecond. Starting a thread takes far longer. */
const MAX_INLINE_LENGTH = 64_000;

// One limit for the process, however many workspaces it serves: the threads share this machine's memory.
const threads = pLimit(2);

/** Node shares smaller buffers between unrelated values, so those must be copied. */
const MIN_MOVED_BYTES = 1_000_000;

/** A large file's bytes are moved to the thread, since a copy would hold up other calls. They are empty here afterwards. */
async function cleanInThread(workerData: CleaningJob): Promise<Chunked> {
  const buffers = [workerData, ...workerData.files].flatMap(({ text }) =>
    typeof text === "string" ? [] : (text.buffer as ArrayBuffer),
  );
  const transferList = [...new Set(buffers)].filter(({ byteLength }) => byteLength >= MIN_MOVED_BYTES);
  // The package's import map finds the built worker from any bundle.
  const worker = new Worker(createRequire(import.meta.url).resolve("#clean-worker"), {
    workerData,
    transferList,
    execArgv: [],
  });
  const [cleaned] = await once(worker, "message");
  return cleaned;
}

export async function cleanContent(content: FileContent, { maskSecrets }: Masking): Promise<CleanContent> {
  if (content.kind !== "text") return content;
  const { text, files = [], omitted } = content;
  const job = { text, files, maskSecrets };
  const length = files.reduce((sum, file) => sum + file.text.length, text.length);
  const cleaned = length <= MAX_INLINE_LENGTH ? cleanToChunks(job) : await threads(cleanInThread, job);
  return { kind: "text", text: new FileText(cleaned.chunks, cleaned.sections), version: cleaned.version, omitted };
}
