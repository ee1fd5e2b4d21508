import { defineConfig } from "vitest/config";
import usual from "../../vitest.config.js";

// Only the tests that run the source in their own process can meet a mutant.
export default defineConfig({ test: { ...usual.test, include: ["test/{policy,quote,gate,catalog}/**/*.test.ts"] } });
