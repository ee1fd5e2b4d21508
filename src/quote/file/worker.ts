// The entry of the thread that cleans one large file.
import { parentPort, workerData } from "node:worker_threads";
import { cleanToChunks } from "./chunks.js";

const cleaned = cleanToChunks(workerData);
parentPort?.postMessage(
  cleaned,
  cleaned.chunks.map(({ bytes }) => bytes.buffer),
);
