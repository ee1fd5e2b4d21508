// The entry of the process that reads one document. Its arguments are its memory and time limits.
import { once } from "node:events";
import { Worker } from "node:worker_threads";
import { cutText, type DocumentFormat, type Extracted, type Job, ReadError, type Reply } from "./job.js";

type ReadDocument = (bytes: Uint8Array, maxTextBytes: number) => Extracted | Promise<Extracted>;

// A heap limit does not see decompression buffers, and a parser can hold the main thread for good. So a second thread
// watches the whole process. Its deadline matters only when the server has died and cannot enforce its own.
const WATCHDOG = `
  const { maxMemoryBytes, lifeMs } = require("node:worker_threads").workerData;
  const stop = () => process.kill(process.pid, "SIGKILL");
  setInterval(() => process.memoryUsage.rss() > maxMemoryBytes && stop(), 10);
  setTimeout(stop, lifeMs);
  require("node:worker_threads").parentPort.postMessage("watching");
`;

/** Each parser is loaded only for its own format, since loading one can take longer than reading a file. */
const READERS: Record<Exclude<DocumentFormat, "archive">, () => Promise<ReadDocument>> = {
  pdf: async () => (await import("./pdf.js")).readPdf,
  docx: async () => (await import("./docx.js")).readDocx,
  xlsx: async () => (await import("./xlsx.js")).readXlsx,
  pptx: async () => (await import("./pptx.js")).readPptx,
};

async function read({ format, bytes, maxTextBytes }: Job): Promise<Reply> {
  if (format === "archive") return (await import("./archive.js")).readArchive(bytes, maxTextBytes);
  const reader = await READERS[format]();
  const { text, omitted } = cutText(await reader(bytes, maxTextBytes), maxTextBytes);
  return { text: Buffer.from(text), omitted };
}

const [maxMemoryBytes, lifeMs] = process.argv.slice(2).map(Number);
const watchdog = new Worker(WATCHDOG, { eval: true, execArgv: [], workerData: { maxMemoryBytes, lifeMs } });
const [[job]] = await Promise.all([once(process, "message"), once(watchdog, "message")]);
const reply: Reply = await read(job).catch((error: unknown) => ({
  problem: error instanceof ReadError ? error.problem : "broken",
}));
process.send?.(reply, () => process.exit());
