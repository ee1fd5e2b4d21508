// npm run proof:release -- FOLDER
// Tests the model itself: it aims each plot at the release in FOLDER, and prints the leaks that it finds there.
// FOLDER is a checkout of version 0.2.0 or later, with its node_modules.
import { resolve } from "node:path";
import { play } from "./play.js";
import { PLOTS, plotScenario } from "./scenario.js";

const SEEDS = [1, 2, 3, 4, 5, 6];
const MODULES = ["app/service", "app/settings", "store/index", "admin/rules-file"];

const [folder] = process.argv.slice(2);
if (!folder) throw new Error("Usage: npm run proof:release -- FOLDER, a checkout of a release with its node_modules.");
const modules = await Promise.all(MODULES.map((name) => import(resolve(folder, `src/${name}.ts`))));
const product = Object.assign({}, ...modules);

for (const [name, plot] of Object.entries(PLOTS)) {
  const found: string[] = [];
  for (const seed of SEEDS) {
    await play(plotScenario(plot, seed), {}, { product, leaksOnly: true }).catch(({ message }) =>
      found.push(`  seed ${seed}: ${message.split("\n")[0]}\n`),
    );
  }
  process.stdout.write(`${name}: ${found.length} of ${SEEDS.length} workspaces fail\n${found.join("")}`);
}
