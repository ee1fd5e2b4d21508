import { figure, median, table } from "../measure.js";
import { readgate } from "../readgate.js";
import { checkHolds, staged } from "../stage.js";
import { company, PUBLIC, REQUESTER } from "../workspace.js";

export const LOG_BYTES = 20_000_000;
const SAMPLES = 5;
export const LAST_LINE = "ERROR deploy failed: no space left on device";

/** A CI log: times, colour codes, URLs, some text beyond ASCII, and words that the masking of secrets must look at. */
export function buildLog(): string {
  const lines: string[] = [];
  for (let n = 0, bytes = 0; bytes < LOG_BYTES - 200; n++) {
    const time = new Date(1_789_000_000_000 + n * 37).toISOString();
    const said = [
      `\x1b[32mINFO\x1b[0m GET https://api.example.com/v1/orders/${n * 7919}?page=${n % 40} 200 in ${n % 900} ms`,
      `DEBUG cache miss for key orders:${n.toString(36)}, token refresh in ${n % 3600} s`,
      `  ✓ src/billing/invoice-${n % 977}.test.ts (${n % 31} tests)`,
      `WARN retrying upload of artifact-${n}.tar.gz to s3://builds/main/${n % 5003}`,
    ][n % 4];
    bytes += Buffer.byteLength(`${time} ${said}\n`);
    lines.push(`${time} ${said}`);
  }
  return `${lines.join("\n")}\n${LAST_LINE}\n`;
}

export function log(): Promise<string> {
  const workspace = company();
  const file = workspace.addFile({ name: "build.log", content: buildLog() });
  const ts = workspace.addMessage(PUBLIC, { user: REQUESTER, files: [file] });
  return staged(workspace, 0, async (stage) => {
    const server = await readgate(stage);
    await server.history(PUBLIC);
    const rows = [["Before", "", "", figure(server.peakMegabytes(), "MB")]];
    const reads = [
      { name: "The first read, with `tail`", args: { tail: 20 }, samples: 1, holds: LAST_LINE },
      { name: "`tail` again", args: { tail: 20 }, samples: SAMPLES, holds: LAST_LINE },
      { name: "`find`", args: { find: "no space" }, samples: SAMPLES, holds: LAST_LINE },
      { name: "A page", args: {}, samples: SAMPLES, holds: "cache miss" },
    ];
    for (const { name, args, samples, holds } of reads) {
      stage.sandbox.calls.length = 0;
      const timesMs: number[] = [];
      for (let sample = 0; sample < samples; sample++) {
        const startedAtMs = performance.now();
        const { text } = await server.call("slack_file", { channel: PUBLIC, ts, file, ...args });
        timesMs.push(performance.now() - startedAtMs);
        checkHolds(text, [holds]);
      }
      const downloads = stage.sandbox.calls.filter(({ method }) => method === "download").length;
      rows.push([name, String(downloads), figure(median(timesMs), "ms"), figure(server.peakMegabytes(), "MB")]);
    }
    return table(["A log of 20 MB", "Downloads", "Time", "Peak memory so far"], rows);
  });
}
