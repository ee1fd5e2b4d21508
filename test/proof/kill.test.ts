import { readFileSync, writeFileSync } from "node:fs";
import { setImmediate as tick } from "node:timers/promises";
import { fileURLToPath } from "node:url";
import fc from "fast-check";
import { expect, test } from "vitest";
import { overStdio, world } from "../support/server.js";
import { sqlite } from "../support/stores.js";
import { CANARY, privateReads, traceOf, UNMARKED_RUN } from "./private-reads.js";

const KILLS = Number(process.env.READGATE_TEST_KILLS ?? 5);
const PROBE = fileURLToPath(new URL("commit-probe.cjs", import.meta.url));
const WARM_READS = 5;
/** Some kills should come just after the answer. */
const OVERSHOOT = 1.3;

const median = (values: number[]) => values.toSorted((a, b) => a - b)[values.length >> 1];

/** A timer is too coarse: a commit takes about a millisecond. */
async function until(atMs: number) {
  while (performance.now() < atMs) await tick();
}

test("after a SIGKILL the store opens, and content that arrived has its marker", {
  timeout: KILLS * 20_000,
}, async () => {
  const { sandbox, data, env } = await world();
  const notes = `${env.READGATE_STORE}.commits`;
  const start = () => overStdio({ ...env, NODE_OPTIONS: `--require ${JSON.stringify(PROBE)}`, COMMIT_NOTES: notes });
  const reads = privateReads(data);
  const plans = fc.sample(fc.record({ permille: fc.nat(1000), late: fc.boolean() }), {
    seed: 1,
    numRuns: KILLS,
    unbiased: true,
  });
  const landed: Record<string, number> = {};

  let server = await start();
  for (const [index, { permille, late }] of plans.entries()) {
    const { fetch, read } = reads[index % reads.length];
    // Half the kills are timed from Slack's answer, to fall closer to the commit.
    const origin = () =>
      new Promise<number>((resolve) => {
        if (late) sandbox.inject({ method: fetch, times: 1, after: () => resolve(performance.now()) });
        else resolve(performance.now());
      });

    const spansMs = [];
    while (spansMs.length < WARM_READS) {
      // A run downloads a file only once, so each read needs its own.
      const warm = await server.open(UNMARKED_RUN);
      writeFileSync(notes, "");
      const from = origin();
      expect((await read(warm)).text).toContain(CANARY);
      spansMs.push(performance.now() - (await from));
      expect(readFileSync(notes, "utf8")).toBe("BC");
    }

    const run = await server.open(UNMARKED_RUN);
    writeFileSync(notes, "");
    const closed = new Promise((resolve) => {
      server.client.onclose = resolve;
    });
    const from = origin();
    const answer = read(run).catch(() => undefined);
    await until((await from) + (median(spansMs) * OVERSHOOT * permille) / 1000);
    process.kill(server.pid, "SIGKILL");
    await closed;
    const arrived = (await answer)?.text.includes(CANARY) ?? false;
    const phase = { "": "before", B: "during", BC: "after" }[readFileSync(notes, "utf8")];

    server = await start();
    const { marked, receipts } = await traceOf(server, run.run);
    expect(receipts).toBe(marked ? 1 : 0);
    const outcome = `${phase} the commit, ${marked ? "marked" : "unmarked"}, content ${arrived ? "arrived" : "lost"}`;
    expect([
      "before the commit, unmarked, content lost",
      "during the commit, unmarked, content lost",
      "during the commit, marked, content lost",
      "after the commit, marked, content lost",
      "after the commit, marked, content arrived",
    ]).toContain(outcome);
    landed[outcome] = (landed[outcome] ?? 0) + 1;
  }

  expect(await sqlite.rows(env.READGATE_STORE, "PRAGMA integrity_check")).toEqual([{ integrity_check: "ok" }]);
  if (process.env.READGATE_TEST_KILLS) process.stdout.write(`${JSON.stringify(landed, undefined, 2)}\n`);
});
