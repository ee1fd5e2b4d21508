// The entry of the process that reads one document. Its arguments are its memory and time limits.
import { once } from "node:events";
import { Worker } from "node:worker_threads";
import type { Extracted, Job, Reply } from "./job.js";
import { cutText } from "./text.js";

// A heap limit does not see decompression buffers, and a parser can hold the main thread for good. So a second thread
// watches the whole process. Its deadline matters only when the server has died and cannot enforce its own.
const WATCHDOG = `
  const { maxMemoryBytes, lifeMs } = require("node:worker_threads").workerData;
  const stop = () => process.kill(process.pid, "SIGKILL");
  setInterval(() => process.memoryUsage.rss() > maxMemoryBytes && stop(), 10);
  setTimeout(stop, lifeMs);
  require("node:worker_threads").parentPort.postMessage("watching");
`;

async function read({ format, bytes, maxTextBytes }: Job): Promise<Extracted> {
  const whole =
    format === "pdf"
      ? await (await import("./pdf.js")).readPdf(bytes, maxTextBytes)
      : await (await import("./docx.js")).readDocx(bytes);
  const text = cutText(whole.text, maxTextBytes);
  if (text === whole.text) return whole;
  return { text, omitted: [...whole.omitted, `Text after the first ${maxTextBytes / 1000} KB was left out.`] };
}

const [maxMemoryBytes, lifeMs] = process.argv.slice(2).map(Number);
const watchdog = new Worker(WATCHDOG, { eval: true, execArgv: [], workerData: { maxMemoryBytes, lifeMs } });
const [[job]] = await Promise.all([once(process, "message"), once(watchdog, "message")]);
const reply: Reply = await read(job).catch((error: unknown) => ({
  problem: error instanceof Error && error.name === "PasswordException" ? "password" : "broken",
}));
process.send?.(reply, () => process.exit());
