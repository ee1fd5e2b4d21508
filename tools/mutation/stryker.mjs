import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { name, part } from "./parts.mjs";

// With `--incremental`, only the kills of the last run are kept. Stryker would keep some survivors too, even against new tests.
const incrementalFile = `reports/mutation/${name}-incremental.json`;
if (existsSync(incrementalFile)) {
  const report = JSON.parse(readFileSync(incrementalFile, "utf8"));
  for (const file of Object.values(report.files))
    file.mutants = file.mutants.filter(({ status }) => status === "Killed");
  writeFileSync(incrementalFile, JSON.stringify(report));
}

export default {
  plugins: ["./tools/mutation/plugins.mjs"],
  testRunner: "warm-vitest",
  ignorers: ["rule-wording"],
  mutate: part.mutate,
  ignorePatterns: ["examples", "tools/bench", "reports", "dist"],
  reporters: ["progress-append-only", "clear-text", "json"],
  clearTextReporter: { reportTests: false, logTests: false },
  jsonReporter: { fileName: `reports/mutation/${name}.json` },
  incrementalFile,
  dryRunTimeoutMinutes: 15,
  timeoutMS: 60_000,
  thresholds: { high: 90, low: 90, break: 90 },
};
