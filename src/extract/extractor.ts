import { type ChildProcess, fork } from "node:child_process";
import { createRequire } from "node:module";
import { fileURLToPath } from "node:url";
import pLimit from "p-limit";
import type { FileContent } from "../domain/message.js";
import { type Fetched, fail, ok } from "../domain/result.js";
import { ARCHIVE_LIMITS, type DocumentFormat, type Job, type Problem, type Reply, unreadable } from "./job.js";

export interface Limits {
  timeoutMs: number;
  /** The worker's whole resident memory. */
  maxMemoryBytes: number;
  maxTextBytes: Record<DocumentFormat, number>;
  maxRunning: number;
  maxWaiting: number;
}

export const LIMITS: Limits = {
  timeoutMs: 20_000,
  maxMemoryBytes: 768_000_000,
  // PDF.js is slow: much more than 2 MB of text would meet the time limit, and then nothing would be read.
  maxTextBytes: { pdf: 2_000_000, docx: 20_000_000, xlsx: 20_000_000, pptx: 20_000_000, archive: 20 * 2 ** 20 },
  maxRunning: 2,
  maxWaiting: 8,
};

export type Extractor = (format: DocumentFormat, bytes: Uint8Array) => Promise<Fetched<FileContent>>;

const BUSY_RETRY_SECONDS = 5;
const ASK_FOR_LESS = "Ask for the part that matters as a smaller file.";
const NAMES: Record<DocumentFormat, string> = {
  pdf: "PDF",
  docx: "Word file",
  xlsx: "Excel file",
  pptx: "PowerPoint file",
  archive: "archive",
};

/** A process and not a thread: a thread that runs out of memory can abort the server, and it would see the tokens. */
function startWorker({ maxMemoryBytes, timeoutMs }: Limits): ChildProcess {
  const { resolve } = createRequire(import.meta.url);
  // The package's import map finds the built worker from any bundle. The sources need a TypeScript loader.
  const [entry, loader] = import.meta.url.endsWith(".ts")
    ? [fileURLToPath(new URL("worker.ts", import.meta.url)), ["--import", resolve("tsx")]]
    : [resolve("#extract-worker"), []];
  return fork(entry, [String(maxMemoryBytes), String(timeoutMs * 2)], {
    // Below the whole limit, so that V8 collects garbage before the watchdog counts it.
    execArgv: [...loader, `--max-old-space-size=${Math.floor((maxMemoryBytes * 0.7) / 2 ** 20)}`],
    env: {},
    stdio: ["ignore", "ignore", "ignore", "ipc"],
    serialization: "advanced",
  });
}

function toContent(reply: Reply, { format, maxTextBytes }: Job): Fetched<FileContent> {
  const name = NAMES[format];
  if ("problem" in reply) {
    const reasons: Record<Problem, string> = {
      password: `This ${name} needs a password. Ask for a copy without one.`,
      broken: `This ${name} is damaged, encrypted or in another format. Ask for a newly saved copy.`,
      unpacked_size: `This ${name} unpacks to more than the limit of ${maxTextBytes / 2 ** 20} MB. ${ASK_FOR_LESS}`,
      entries: `This ${name} has more than the limit of ${ARCHIVE_LIMITS.entries} files and folders. ${ASK_FOR_LESS}`,
    };
    return unreadable(reasons[reply.problem]);
  }
  const { text, files } = reply;
  const omitted = reply.omitted.join(" ");
  if (text.length === 0) return ok({ kind: "unread", reason: omitted || `This ${name} holds no text.` });
  return ok({ kind: "text", text, ...(files && { files }), ...(omitted && { omitted }) });
}

/** Office wraps a file that has a password in its older container format, under this name. */
function isEncryptedOffice(bytes: Uint8Array): boolean {
  const buffer = Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length);
  // The name is given as bytes: on Node 20, a search for a UTF-16 string can run for ever.
  return buffer.toString("hex", 0, 4) === "d0cf11e0" && buffer.includes(Buffer.from("EncryptedPackage", "utf16le"));
}

/** Settles once the worker is gone, so that the count of running workers is true. */
function runWorker(job: Job, limits: Limits): Promise<Fetched<FileContent>> {
  const name = NAMES[job.format];
  const overLimit = (limit: string): Fetched<never> =>
    unreadable(`Reading this ${name} takes more than ${limit}. ${ASK_FOR_LESS}`);

  return new Promise((resolve, reject) => {
    const worker = startWorker(limits);
    let outcome: Fetched<FileContent> | undefined;
    const finish = (result: Fetched<FileContent>): void => {
      outcome ??= result;
      worker.kill("SIGKILL");
    };
    const timer = setTimeout(() => finish(overLimit(`${limits.timeoutMs / 1000} s`)), limits.timeoutMs);
    worker.once("message", (reply: Reply) => finish(toContent(reply, job)));
    worker.on("error", (cause) => {
      clearTimeout(timer);
      reject(new Error("The document worker could not be run.", { cause }));
    });
    worker.once("close", (_code, signal) => {
      clearTimeout(timer);
      // The watchdog, V8 and the kernel all end a process that is short of memory with a signal.
      if (signal) outcome ??= overLimit(`${limits.maxMemoryBytes / 1e6} MB of memory`);
      resolve(outcome ?? toContent({ problem: "broken" }, job));
    });
    // A failed send means that the worker has ended, which `close` reports.
    worker.once("spawn", () => worker.send(job, () => {}));
  });
}

/** Reads each document in a process of its own, a few at a time. */
export function createExtractor(limits: Limits = LIMITS): Extractor {
  const workers = pLimit(limits.maxRunning);
  return async (format, bytes) => {
    const job = { format, bytes, maxTextBytes: limits.maxTextBytes[format] };
    if (isEncryptedOffice(bytes)) return toContent({ problem: "password" }, job);
    if (workers.activeCount + workers.pendingCount >= limits.maxRunning + limits.maxWaiting) {
      return fail({ kind: "rate_limited", retryAfterSeconds: BUSY_RETRY_SECONDS });
    }
    return workers(runWorker, job, limits);
  };
}
