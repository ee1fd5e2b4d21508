import { name, part } from "./parts.mjs";

export default {
  testRunner: "vitest",
  vitest: { configFile: "tools/mutation/vitest.config.ts", related: false },
  mutate: part.mutate,
  ignorePatterns: ["examples", "tools/bench", "reports"],
  reporters: ["progress-append-only", "clear-text", "json"],
  clearTextReporter: { reportTests: false, logTests: false },
  jsonReporter: { fileName: `reports/mutation/${name}.json` },
  incremental: true,
  incrementalFile: `reports/mutation/${name}-incremental.json`,
  dryRunTimeoutMinutes: 15,
  timeoutMS: 30_000,
  thresholds: { high: 90, low: 90, break: 90 },
};
