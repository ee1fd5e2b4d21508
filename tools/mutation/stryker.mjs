import { name, part } from "./parts.mjs";

export default {
  plugins: ["./tools/mutation/plugins.mjs"],
  testRunner: "warm-vitest",
  ignorers: ["rule-wording"],
  mutate: part.mutate,
  ignorePatterns: ["examples", "tools/bench", "reports", "dist"],
  reporters: ["progress-append-only", "clear-text", "json"],
  clearTextReporter: { reportTests: false, logTests: false },
  jsonReporter: { fileName: `reports/mutation/${name}.json` },
  incremental: true,
  incrementalFile: `reports/mutation/${name}-incremental.json`,
  dryRunTimeoutMinutes: 15,
  timeoutMS: 60_000,
  thresholds: { high: 90, low: 90, break: 90 },
};
