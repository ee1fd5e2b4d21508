import fc from "fast-check";
import { expect, test } from "vitest";
import { TOOLS } from "../../src/catalog/catalog.js";
import { play, type Totals } from "./model/play.js";
import { scenario } from "./model/scenario.js";

const ALWAYS_ALLOWED = ["open_run", "close_run"];

test("no canary reaches anyone who may not see it, and what may be read is read", { timeout: 120_000 }, async () => {
  const totals: Totals = {};
  await fc.assert(
    fc.asyncProperty(scenario(300), (sample) => play(sample, totals)),
    // A step picks among what earlier steps made, so shrinking is slow and tells little.
    { seed: 1, numRuns: 10, unbiased: true, endOnFailure: true },
  );

  const wanted = [
    ...TOOLS.flatMap(({ name }) => [`${name} allowed`, ...(ALWAYS_ALLOWED.includes(name) ? [] : [`${name} refused`])]),
    ...["canaries checked", "liveness held", "follow-ups", "changes", "faults met", "races", "restarts"],
    ...["cursors followed", "cursors reused by another run", "foreign cursors", "forged cursors", "edits noticed"],
  ];
  expect(wanted.filter((name) => !totals[name])).toEqual([]);
  expect(totals["liveness excused by a real timeout"] ?? 0).toBeLessThan(totals["liveness held"] / 100);
});
