// `npm run bench [-- SECTION...]` prints the tables of docs/performance.md, which gives the method.
import { availableParallelism, cpus, loadavg, totalmem } from "node:os";
import { print } from "../../src/cli/terminal.js";
import { figure, table } from "./measure.js";
import { calls } from "./sections/calls.js";
import { start, thread } from "./sections/compare.js";
import { consolePages } from "./sections/console.js";
import { links } from "./sections/links.js";
import { log } from "./sections/log.js";
import { release } from "./sections/release.js";
import { scale } from "./sections/scale.js";
import { signIn } from "./sections/sign-in.js";
import { stall } from "./sections/stall.js";
import { store } from "./sections/store.js";
import { tokens } from "./sections/tokens.js";

const SECTIONS = new Map(
  Object.entries({
    tokens,
    thread,
    start,
    release,
    links,
    calls,
    signin: signIn,
    store,
    console: consolePages,
    scale,
    log,
    stall,
  }),
);

const chosen = process.argv.slice(2);
const unknown = chosen.find((name) => !SECTIONS.has(name));
if (unknown !== undefined || process.platform !== "linux") {
  const problem =
    unknown === undefined
      ? "The benchmark needs Linux: it reads peak memory from /proc."
      : `There is no section ${JSON.stringify(unknown)}. Choose from: ${[...SECTIONS.keys()].join(", ")}.`;
  process.stderr.write(`${problem}\n`);
  process.exit(2);
}

const machine = [cpus()[0]?.model ?? "", figure(availableParallelism()), figure(totalmem() / 2 ** 30, "GiB")];
print(
  table(
    ["Processor", "Cores", "Memory", "Node", "Load at the start"],
    [[...machine, process.version, figure(loadavg()[0])]],
  ),
);
for (const [name, section] of SECTIONS) {
  if (chosen.length === 0 || chosen.includes(name)) print("", `<!-- ${name} -->`, "", await section());
}
