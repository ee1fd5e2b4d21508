// npm run proof:model -- [OPERATIONS] [SEED]
import fc from "fast-check";
import { play } from "./play.js";
import { scenario } from "./scenario.js";
import type { Totals } from "./session.js";

const STEPS = 500;
const REPORT_EVERY = 10_000;

const [operations = 20_000, firstSeed = 1] = process.argv.slice(2).map(Number);
if (![operations, firstSeed].every((value) => Number.isSafeInteger(value) && value > 0)) {
  throw new Error("Usage: npm run proof:model -- [OPERATIONS] [SEED], both whole numbers above 0.");
}
const print = (line: string) => process.stdout.write(`${line}\n`);
const totals: Totals = { operations: 0, failures: 0 };
const startedAtMs = performance.now();
let reported = 0;

// Each workspace has a seed of its own, so that a failure can be played again alone. The steps repeat exactly, but
// the order of concurrent Slack calls does not, so a failure under a fault or a limit may take a few tries.
for (let seed = firstSeed; totals.operations < operations && totals.failures < 20; seed++) {
  const [sample] = fc.sample(scenario(STEPS), { seed, numRuns: 1, unbiased: true });
  await play(sample, totals).catch((error) => {
    totals.failures++;
    print(`FAILED (npm run proof:model -- 1 ${seed}): ${error.message}`);
  });
  if (totals.operations - reported < REPORT_EVERY) continue;
  reported = totals.operations;
  const seconds = (performance.now() - startedAtMs) / 1000;
  print(`${reported} operations, ${seconds.toFixed(0)} s, ${totals.failures} failures`);
}
for (const name of Object.keys(totals).sort()) print(`${String(totals[name]).padStart(9)}  ${name}`);
process.exitCode = totals.failures > 0 ? 1 : 0;
