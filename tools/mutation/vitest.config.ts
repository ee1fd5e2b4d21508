import { defineConfig } from "vitest/config";
import { BaseSequencer, type TestSpecification } from "vitest/node";
import usual from "../../vitest.config.js";
import { part } from "./parts.mjs";

/** Neighbouring mutants tend to fail the same test file, and a mutant's run ends at its first failure. */
const lastFailed = new Map<string, number>();
const durationsMs = new Map<string, number>();
let runs = 0;

class LastFailedFirst extends BaseSequencer {
  override async sort(files: TestSpecification[]): Promise<TestSpecification[]> {
    const rank = (of: Map<string, number>, { moduleId }: TestSpecification): number => of.get(moduleId) ?? 0;
    return files.toSorted(
      (a, b) => rank(lastFailed, b) - rank(lastFailed, a) || rank(durationsMs, a) - rank(durationsMs, b),
    );
  }
}

export default defineConfig({
  plugins: [
    {
      name: "remember-failures",
      configureVitest({ vitest }) {
        vitest.config.reporters.push({
          onTestModuleEnd(file) {
            if (file.state() === "failed") lastFailed.set(file.moduleId, ++runs);
            if (!durationsMs.has(file.moduleId)) durationsMs.set(file.moduleId, file.diagnostic().duration);
          },
        });
      },
    },
  ],
  test: {
    ...usual.test,
    // Only the tests that run the source in their own process can meet a mutant.
    include: part.tests,
    exclude: ["**/*-{scale,slow}.test.ts", "test/gate/types.test.ts"],
    // Loads the source once for each mutant, instead of once for each test file.
    isolate: false,
    sequence: { sequencer: LastFailedFirst },
  },
});
