// Puts `readgate serve` under load on each store, and exits with 1 on any wrong or lost answer.
// Usage: npm run build && npm run bench:load -- [--seconds 30] [--clients 200]
import { spawn } from "node:child_process";
import { randomBytes } from "node:crypto";
import { once } from "node:events";
import { mkdtemp, rm } from "node:fs/promises";
import { availableParallelism, cpus, tmpdir } from "node:os";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { fileURLToPath } from "node:url";
import { parseArgs } from "node:util";
import pg from "pg";
import { print } from "../../src/cli/terminal.js";
import { startSandbox } from "../../src/sandbox/index.js";
import { type Person, populate, runClient, type Tally } from "./load-client.js";

const MAIN = fileURLToPath(new URL("../../dist/cli/main.js", import.meta.url));
const SAMPLES = 10;
/** Clients join one by one before the clock starts. Their answers are checked then too, but not timed. */
const WARM_UP_MS = 5_000;

const { values } = parseArgs({
  options: { seconds: { type: "string", default: "30" }, clients: { type: "string", default: "200" } },
});
const [seconds, clients] = [Number(values.seconds), Number(values.clients)];
if (!(seconds > 0 && Number.isInteger(clients) && clients >= 2 && clients <= 10_000)) {
  throw new RangeError("--seconds is above 0, and --clients a whole number from 2 to 10000.");
}

const hostKey = randomBytes(32).toString("hex");

/** A metric's value, summed over the series whose labels hold `label`. */
async function scrape(url: string): Promise<(name: string, label?: string) => number> {
  const text = await (await fetch(`${url}/metrics`, { headers: { authorization: `Bearer ${hostKey}` } })).text();
  return (name, label = "") =>
    [...text.matchAll(new RegExp(`^${name}(?:{.*})? (.*)$`, "gm"))]
      .filter(([line]) => line.includes(label))
      .reduce((sum, [, value]) => sum + Number(value), 0);
}

async function memoryOverTime(url: string, startedAtMs: number): Promise<string[]> {
  const [resident, heap]: [number[], number[]] = [[], []];
  for (let sample = 0; sample <= SAMPLES; sample++) {
    await sleep(Math.max(0, startedAtMs + (sample * seconds * 1000) / SAMPLES - performance.now()));
    const metric = await scrape(url);
    resident.push(Math.round(metric("process_resident_memory_bytes") / 1e6));
    heap.push(Math.round(metric("nodejs_heap_size_used_bytes") / 1e6));
  }
  return [`resident MB, every ${seconds / SAMPLES} s: ${resident.join(" ")}`, `heap MB: ${heap.join(" ")}`];
}

async function drive(name: string, url: string, people: Person[]): Promise<void> {
  const tally: Tally = { latenciesMs: [], wrong: new Map(), lost: new Map() };
  const startedAtMs = performance.now() + WARM_UP_MS;
  const untilMs = startedAtMs + seconds * 1000;
  const memory = memoryOverTime(url, startedAtMs);
  const warmUpCalls = sleep(WARM_UP_MS).then(() => tally.latenciesMs.length);
  await Promise.all(
    people.map(async (me, n) => {
      await sleep((n * WARM_UP_MS) / people.length);
      await runClient({ url, hostKey, me, neighbour: people.at(n - 1) as Person, untilMs }, tally);
    }),
  );
  const elapsed = (performance.now() - startedAtMs) / 1000;
  const metric = await scrape(url);
  const sorted = tally.latenciesMs.slice(await warmUpCalls).sort((a, b) => a - b);
  const percentile = (share: number): string => `${sorted[Math.ceil(share * sorted.length) - 1]?.toFixed(0)} ms`;
  const problems = (counts: Tally["wrong"]): string =>
    [...counts].map(([what, n]) => `${n} × ${what}`).join("; ") || "0";
  const served = metric("readgate_tool_calls_total");
  const lines = [
    `${sorted.length} calls in ${elapsed.toFixed(1)} s: ${Math.round(sorted.length / elapsed)} a second`,
    `p50 ${percentile(0.5)}, p99 ${percentile(0.99)}, slowest ${percentile(1)}`,
    `wrong: ${problems(tally.wrong)}`,
    `lost: ${problems(tally.lost)}`,
    `with the warm-up: ${tally.latenciesMs.length} answers; the server counted ${served} tool calls and ${metric("readgate_slack_calls_total")} Slack calls`,
    // A lookup past its deadline refuses, so an overloaded machine shows here and under "wrong".
    `Slack calls that timed out: ${metric("readgate_slack_calls_total", 'outcome="timeout"')}`,
    `the server's CPU time: ${((metric("process_cpu_seconds_total") * 1000) / served).toFixed(2)} ms a call`,
    ...(await memory),
  ];
  print("", name, ...lines.map((line) => `  ${line}`));
  if (tally.wrong.size + tally.lost.size > 0 || served !== tally.latenciesMs.length) process.exitCode = 1;
}

async function measure(name: string, store: string): Promise<void> {
  const { workspace, people } = populate(clients);
  const sandbox = await startSandbox({ workspace, maxCalls: 0 });
  const env = {
    SLACK_BOT_TOKEN: sandbox.botToken,
    READGATE_SLACK_API_URL: sandbox.apiUrl,
    READGATE_STORE: store,
    READGATE_HOST_KEY: hostKey,
    READGATE_READS_PER_MINUTE: "1000000",
    READGATE_REFERENCES_PER_MINUTE: "1000000",
  };
  const server = spawn(process.execPath, [MAIN, "serve", "--port", "0"], { env, stdio: ["ignore", "pipe", "inherit"] });
  const exited = once(server, "exit");
  try {
    const url = /http:\S+/.exec(String(await Promise.race([once(server.stdout, "data"), exited])))?.[0];
    if (!url) throw new Error("The server did not start. Has `npm run build` been run?");
    await drive(name, url, people);
  } finally {
    server.kill();
    await exited;
    await sandbox.close();
  }
}

async function onSqlite(): Promise<void> {
  const folder = await mkdtemp(join(tmpdir(), "readgate-load-"));
  await measure("SQLite", join(folder, "store.db")).finally(() => rm(folder, { recursive: true, force: true }));
}

async function onPostgres(adminUrl: string): Promise<void> {
  const admin = new pg.Client(adminUrl);
  const database = `readgate_load_${randomBytes(8).toString("hex")}`;
  await admin.connect();
  try {
    await admin.query(`CREATE DATABASE ${database}`);
    await measure("PostgreSQL", Object.assign(new URL(adminUrl), { pathname: database }).href);
  } finally {
    await admin.query(`DROP DATABASE IF EXISTS ${database} WITH (FORCE)`).finally(() => admin.end());
  }
}

print(`${clients} clients for ${seconds} s. Node ${process.version}, ${availableParallelism()} × ${cpus()[0]?.model}.`);
await onSqlite();
if (process.env.READGATE_TEST_POSTGRES) await onPostgres(process.env.READGATE_TEST_POSTGRES);
else print("", "PostgreSQL was not measured: READGATE_TEST_POSTGRES is not set.");
