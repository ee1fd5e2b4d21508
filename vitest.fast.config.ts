import { defineConfig } from "vitest/config";
import whole from "./vitest.config.js";

/** The edit loop: the core's tests, less the long ones. `npm test` runs them all. */
export default defineConfig({
  test: {
    ...whole.test,
    include: ["test/{policy,quote,gate,catalog}/**/*.test.ts", "test/{docs,generated}.test.ts"],
    exclude: [
      "**/*-{scale,properties,slow}.test.ts",
      // The longest of the rest. test/catalog/walk.test.ts still takes every tool through the gate.
      "test/gate/{search*,file*,activity,channels,explain,faults,legitimate,names,saved-sources,types}.test.ts",
    ],
    // Each worker loads the sources once, and not once for each file.
    isolate: false,
    maxWorkers: "100%",
  },
});
