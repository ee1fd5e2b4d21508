import { gzipSync } from "node:zlib";
import { figure, median, ratio, SLACK_LATENCY_MS, table } from "../measure.js";
import { readgate } from "../readgate.js";
import { checkHolds, staged } from "../stage.js";
import { company, PUBLIC, REQUESTER } from "../workspace.js";
import { buildLog, LAST_LINE, LOG_BYTES } from "./log.js";

const WARM_UPS = 10;
const SAMPLES = 15;

/** The check mark makes the text take two bytes a character in memory. */
const repeated = (unit: string): string => `${unit.repeat((LOG_BYTES - 100) / unit.length)}\n✓ ${LAST_LINE}\n`;

/** A usual log, and the files that cost each step of a read the most. */
const FILES: [name: string, content: () => string | Buffer][] = [
  ["A CI log", buildLog],
  ["The same, as `.gz`", () => gzipSync(buildLog())],
  ["One line of JSON", () => repeated('{"id":4711,"token":"none","state":"error"},')],
  ["`password: `, repeated", () => repeated("password: ")],
  ["Two million secrets", () => repeated("PWD=a1b2c ")],
  ["Ten million matching lines", () => repeated("e\n")],
  ["Only line breaks", () => repeated("\n")],
  ["Only terminal codes", () => repeated("a\x1b[G")],
];

/** While one caller reads the file's end and searches it, another reads a channel again and again. */
function measure(content: string | Buffer, latencyMs: number) {
  const workspace = company();
  const file = workspace.addFile({ name: "build.log", content });
  const ts = workspace.addMessage(PUBLIC, { user: REQUESTER, files: [file] });
  return staged(workspace, latencyMs, async (stage) => {
    const server = await readgate(stage, { NODE_OPTIONS: "--max-old-space-size=256" });
    async function readsWhile(goesOn: (done: number) => boolean): Promise<number[]> {
      const timesMs: number[] = [];
      while (goesOn(timesMs.length)) {
        const startedAtMs = performance.now();
        await server.history(PUBLIC);
        timesMs.push(performance.now() - startedAtMs);
      }
      return timesMs;
    }
    const usualMs = median((await readsWhile((done) => done < WARM_UPS + SAMPLES)).slice(WARM_UPS));

    let fileMs: number | undefined;
    async function readFile(): Promise<void> {
      const startedAtMs = performance.now();
      for (const args of [{ tail: 1 }, { find: "e|no space", tail: 1 }]) {
        checkHolds((await server.call("slack_file", { channel: PUBLIC, ts, file, ...args })).text, ["device"]);
      }
      fileMs = performance.now() - startedAtMs;
    }
    const [duringMs] = await Promise.all([readsWhile(() => fileMs === undefined), readFile()]);
    return { usualMs, duringMs, fileMs, peakMegabytes: server.peakMegabytes() };
  });
}

export async function stall(): Promise<string> {
  const rows: string[][] = [];
  for (const [name, build] of FILES) {
    const content = build();
    const [instant, remote] = [await measure(content, 0), await measure(content, SLACK_LATENCY_MS)];
    rows.push([
      name,
      figure(instant.fileMs, "ms"),
      figure(instant.peakMegabytes, "MB"),
      ...[instant, remote].flatMap(({ usualMs, duringMs }) => [
        figure(usualMs, "ms"),
        `${ratio(median(duringMs), usualMs)}, ${ratio(Math.max(...duringMs), usualMs)}`,
      ]),
    ]);
  }
  const during = "During the file: median, slowest";
  const others = ["Another read, Slack instant", during, `Another read, Slack at ${SLACK_LATENCY_MS} ms`, during];
  return table(["A file of 20 MB", "`tail`, then `find`", "Peak memory", ...others], rows);
}
