// The jobs that people give an agent, on a generated workspace under Slack's published limits. Exits with 1 on a miss.
// Usage: npm run bench:jobs [-- --trials 50 --seed 1 --only 5,6]
import { availableParallelism, cpus } from "node:os";
import { parseArgs } from "node:util";
import { countTokens } from "gpt-tokenizer/encoding/o200k_base";
import { toolsFor } from "../../src/catalog/all-tools.js";
import { listed } from "../../src/catalog/listing.js";
import { print } from "../../src/cli/terminal.js";
import { type Attempt, openDesk } from "./jobs/desk.js";
import { JOBS } from "./jobs/jobs.js";
import { buildOffice } from "./jobs/office.js";
import { figure, median, table } from "./measure.js";

const MAX_TOOL_LIST_TOKENS = 1_250;

const { values } = parseArgs({
  options: {
    trials: { type: "string", default: "50" },
    seed: { type: "string", default: "1" },
    only: { type: "string" },
  },
});
const [trials, seed] = [Number(values.trials), Number(values.seed)];
if (!Number.isInteger(trials) || trials < 1 || !Number.isInteger(seed)) {
  print("--trials and --seed take whole numbers, and there must be at least one trial.");
  process.exit(2);
}

function spread(attempts: Attempt[], measure: "toolCalls" | "tokens" | "slackCalls"): string {
  const all = attempts.map((attempt) => attempt[measure]);
  return attempts.length > 1 ? `${figure(median(all))} (${figure(Math.max(...all))})` : figure(all[0]);
}

const office = buildOffice(seed);
const desk = await openDesk(office.workspace);
const rows: string[][] = [];
try {
  for (const job of JOBS.filter((_, at) => values.only?.split(",").includes(String(at + 1)) ?? true)) {
    const { name, tasks } = job.plan(office, trials);
    const attempts: Attempt[] = [];
    for (const task of tasks) attempts.push(await desk.attempt(task, job));
    const found = attempts.filter((attempt) => attempt.found).length;
    const passed = attempts.filter((attempt) => attempt.passed).length;
    const measures = (["toolCalls", "tokens", "slackCalls"] as const).map((measure) => spread(attempts, measure));
    const met = 100 * passed >= job.percent * tasks.length;
    rows.push([name, job.target, `${found} of ${tasks.length}`, String(passed), ...measures, met ? "met" : "missed"]);
    process.stderr.write(`${rows.at(-1)?.join(" | ")}\n`);
  }
  const tokens = countTokens(JSON.stringify(toolsFor("agent").map(listed)));
  const target = `${figure(MAX_TOOL_LIST_TOKENS)} tokens`;
  rows.push([
    "The agent's tool list",
    target,
    "",
    "",
    "",
    figure(tokens),
    "",
    tokens <= MAX_TOOL_LIST_TOKENS ? "met" : "missed",
  ]);
} finally {
  await desk.close();
}

print(
  `Seed ${seed}. Medians, with the most in brackets. Node ${process.version}, ${availableParallelism()} × ${cpus()[0]?.model}.`,
  "",
  ...table(["Job", "Target", "Found", "Within the limits", "Tool calls", "Tokens", "Slack calls", ""], rows).split(
    "\n",
  ),
);
process.exitCode = rows.every((row) => row.at(-1) === "met") ? 0 : 1;
