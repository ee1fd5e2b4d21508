// tsx test/proof/model/first-release.ts CHECKOUT
// Tests the model itself: the first release had three leaks, and the model must find each in a checkout of it.
import { resolve } from "node:path";
import fc from "fast-check";
import { play } from "./play.js";
import { scenario } from "./scenario.js";

const SEEDS = [1, 2, 3, 4, 5, 6];
const STEPS = 200;
const LEAKS = ["destinations", "scrubbing", "embedding"];

const [checkout] = process.argv.slice(2);
if (!checkout) throw new Error("Give the folder of a checkout of the first release, with its node_modules.");
const modules = ["cli/service", "cli/settings", "store/index"].map((name) => resolve(checkout, `src/${name}.ts`));
// It calls Slack with `fetch`, whose open requests the mocked clock cannot see.
const product = Object.assign({ realTimers: true }, ...(await Promise.all(modules.map((path) => import(path)))));

/** Without what that release lacks, and without the ways to any leak but one. */
function narrowed({ workspace, steps }, leak: string) {
  const scrubs = (step) => step.do === "openUp" || ["edit", "deletion", "topic"].includes(step.what);
  const plain = {
    grid: false,
    withAccount: false,
    ruled: false,
    mentions: false,
    allowance: "ample",
    embeds: leak === "embedding",
  };
  const unused = { channels: undefined, actionToken: false, urgency: undefined, accessOnly: false, fault: undefined };
  return {
    workspace: { ...workspace, ...plain },
    steps: steps
      .filter(
        (step) =>
          step.do !== "strayHit" && !step.what?.includes("revocation") && (leak === "scrubbing" || !scrubs(step)),
      )
      .map((step) => ({ ...step, ...unused, destinations: leak === "destinations" ? step.destinations : undefined })),
  };
}

for (const leak of ["none", ...LEAKS]) {
  const found = [];
  for (const seed of SEEDS) {
    const [sample] = fc.sample(scenario(STEPS), { seed, numRuns: 1, unbiased: true });
    await play(narrowed(sample, leak), {}, { product, leaksOnly: true }).catch(({ message }) =>
      found.push(`  seed ${seed}: ${message.split("\n")[0]}\n`),
    );
  }
  process.stdout.write(`${leak}: ${found.length} of ${SEEDS.length} workspaces fail\n${found.join("")}`);
  if (found.length > 0 !== LEAKS.includes(leak)) process.exitCode = 1;
}
