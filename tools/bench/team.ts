// Serves a team's requests in real time, on a stand-in with Slack's limits and a latency tail. Exits with 1 on a miss.
// Usage: npm run build && npm run bench:team -- --help
import { availableParallelism, cpus } from "node:os";
import { resolve } from "node:path";
import { monitorEventLoopDelay } from "node:perf_hooks";
import { fileURLToPath } from "node:url";
import { Command, InvalidArgumentError, Option } from "commander";
import { print } from "../../src/cli/terminal.js";
import { buildCompany, type Company } from "./team/company.js";
import { drive } from "./team/drive.js";
import { type CleanUp, install } from "./team/install.js";
import { meetsTarget, type Outcome, report } from "./team/report.js";
import { ROWS, type Row } from "./team/rows.js";

/** A stall of this process delays every answer of the stand-in. Past a second, it alone makes a lookup slow. */
const MAX_STALL_MS = 1000;

interface Flags {
  rows?: Row[];
  rate?: number[];
  limits?: "sliding" | "bucket";
  unjoinedChannels: "listed" | "omitted";
  factsSeconds?: number;
  cold?: boolean;
  minutes: number;
  warmUp: number;
  seed: number;
  build: string;
}

const numberIn = (least: number, most: number) => (text: string) => {
  if (text.trim() !== "" && Number(text) >= least && Number(text) <= most) return Number(text);
  throw new InvalidArgumentError(`Expected a number from ${least} to ${most}.`);
};

const ROW_NAMES = ROWS.map(({ name }) => name).join(", ");

function rowNamed(name: string): Row {
  const row = ROWS.find((row) => row.name === name);
  if (!row) throw new InvalidArgumentError(`The rows are ${ROW_NAMES}.`);
  return row;
}

const flags = new Command("bench:team")
  .option("--rows <names>", `some of ${ROW_NAMES} (default: all)`, (text) => text.split(",").map(rowNamed))
  .option("--rate <numbers>", "requests a minute, such as 14,16, for --rows or else for team", (text) =>
    text.split(",").map(numberIn(1, 600)),
  )
  .addOption(new Option("--limits <kind>", "one kind of limit (default: both)").choices(["sliding", "bucket"]))
  .addOption(
    new Option("--unjoined-channels <reading>", "of users.conversations")
      .choices(["listed", "omitted"])
      .default("listed"),
  )
  .option("--facts-seconds <number>", "sets READGATE_CHANNEL_FACTS_SECONDS", numberIn(0, 30))
  .option("--cold", "the large workspace starts unlisted: give it a --warm-up of 16")
  .option("--minutes <number>", "how long to measure", numberIn(1, 600), 10)
  .option("--warm-up <minutes>", "traffic before that, which is not counted", numberIn(0, 60), 1)
  .option("--seed <number>", "picks the workspace, the requests and the delays", numberIn(0, 2 ** 31), 1)
  .option("--build <path>", "the command's main.js", fileURLToPath(new URL("../../dist/cli/main.js", import.meta.url)))
  .parse()
  .opts<Flags>();

const { seed, minutes, unjoinedChannels, factsSeconds, cold = false } = flags;
const plans = (flags.rows ?? (flags.rate ? [rowNamed("team")] : ROWS))
  .flatMap((row) => (flags.rate ?? [row.perMinute]).map((perMinute) => ({ ...row, perMinute })))
  .flatMap((row) => {
    const kinds = row.unlimited ? [undefined] : flags.limits ? [flags.limits] : (["sliding", "bucket"] as const);
    return kinds.map((limits) => ({
      row,
      limits,
      label: `${row.name}, ${row.perMinute}/min, ${limits ?? "no limits"}`,
    }));
  });

const cleanUp: CleanUp = [];

async function exit(code: number): Promise<never> {
  for (const undo of cleanUp.splice(0).reverse()) await undo();
  process.exit(code);
}

/** The rows mostly wait, so they run side by side. They start one by one, before any clock does. */
async function measure(): Promise<Outcome[]> {
  const companies = new Map<string, Company>();
  const env: Record<string, string> = factsSeconds ? { READGATE_CHANNEL_FACTS_SECONDS: String(factsSeconds) } : {};
  const runs: (() => Promise<Outcome>)[] = [];
  for (const { row, limits, label } of plans) {
    const kind = `${row.readAccount} ${row.large}`;
    const company = companies.get(kind) ?? buildCompany(seed, row);
    companies.set(kind, company);
    const sandbox = { workspace: company.workspace, limits, seed, unjoinedChannels };
    try {
      const installed = await install({ row, build: resolve(flags.build), sandbox, env, cold }, cleanUp);
      const schedule = { seed, minutes, warmUpMinutes: flags.warmUp };
      runs.push(async () => ({ label, row, minutes, ...(await drive(row, company, installed, schedule)) }));
    } catch (error) {
      print(`Not measured: ${label}. ${String(error).replace(/\s+/g, " ")}`);
    }
  }
  stalls.enable();
  return Promise.all(runs.map((run) => run()));
}

for (const signal of ["SIGINT", "SIGTERM"]) process.once(signal, () => exit(130));
const stalls = monitorEventLoopDelay();
print(
  `${minutes} min after a warm-up of ${flags.warmUp} min that is not counted. Seed ${seed}. The host never retries.`,
  `Channel facts: ${factsSeconds ? `reused for ${factsSeconds} s` : "live"}. Unjoined public channels: ${unjoinedChannels}.`,
  `Node ${process.version}, ${availableParallelism()} × ${cpus()[0]?.model}.`,
);
const outcomes = await measure();
const stallMs = Math.round(stalls.max / 1e6);
const isVoid = stallMs > MAX_STALL_MS;
print("", ...report(outcomes), "", `The stand-in's longest stall on this machine: ${stallMs} ms.`);
if (isVoid) print("**These figures are void**: the machine delayed calls. Run fewer rows, or on a quieter machine.");
await exit(!isVoid && outcomes.length === plans.length && outcomes.every(meetsTarget) ? 0 : 1);
