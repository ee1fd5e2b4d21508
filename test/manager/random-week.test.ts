import fc from "fast-check";
import { expect, onTestFinished, test } from "vitest";
import { applyRules } from "../../src/admin/rules.js";
import { tryRules } from "../../src/admin/try-rules.js";
import { openInstallation } from "../../src/app/installation.js";
import { DEFAULT_RULES } from "../../src/domain/rules.js";
import { SAMPLE } from "../../src/sandbox/index.js";
import { stopClock } from "../gate/reads.support.js";
import { inProcess } from "../support/server.js";

const FILE_LINK = `https://acme.slack.com/files/U0DANA/${SAMPLE.file.file}/notes`;
const CALLS = [
  ...[SAMPLE.thread, SAMPLE.secret, SAMPLE.general, SAMPLE.partner, SAMPLE.trio].flatMap(({ link }) => [
    (run) => run.resolve(link),
    (run) => run.read("slack_thread", { link }),
  ]),
  (run) => run.resolve(FILE_LINK),
  (run) => run.read("slack_file", { link: SAMPLE.file.link, file: SAMPLE.file.file }),
];
const requests = fc.record({
  requester: fc.constantFrom("U0DANA", "U0DANA", "U0SAM", "U0LEE"),
  origin: fc.constantFrom("direct", "C0GENERAL", "C0FRONT", "C0SECRET", "C0PARTNER", "G0TRIO"),
  call: fc.constantFrom(...CALLS),
});
const names = fc.subarray(["#front*", "#general", "C0SECRET", "#partner*"], { maxLength: 1 });
const loosening = {
  deny: names,
  confine: names,
  private_sources: fc.boolean(),
  count_guests: fc.boolean(),
  same_audience: fc.boolean(),
};
// A refusal by `requesters` or `files` comes before any lookup, so only their tightening can be replayed.
const tightening = { requesters: fc.constantFrom([], [], ["S0WEB"], ["U0SAM", "U0LEE"]), files: fc.boolean() };
const weeks = fc.record({
  week: fc.array(requests, { minLength: 24, maxLength: 24 }),
  earlier: fc.record(loosening),
  today: fc.record(loosening),
  next: fc.record({ ...loosening, ...tightening }),
});

test.each(fc.sample(weeks, { seed: 20, numRuns: 8 }))(
  "on random week %#, a trial of rules gives just the difference that a server then makes",
  async ({ week, earlier, today, next }) => {
    const { env, open, decisions } = await inProcess();
    const installation = openInstallation(env);
    onTestFinished(() => installation.close());
    const pass = stopClock();
    const rulesOf = (fields) => ({ ...DEFAULT_RULES, ...fields });
    const apply = (fields) => applyRules(installation, "T0ACME", rulesOf(fields), { by: "ana" });
    async function play() {
      const made = [];
      for (const { requester, origin, call } of week) {
        pass(5_000);
        const run = await open({ requester, origin, scope: "workspace", origin_is_source: false });
        decisions.length = 0;
        await call(run);
        // A read that names a mention makes a second decision, on the directory.
        made.push(decisions.find(({ source }) => source !== "directory"));
      }
      return made;
    }

    await apply(earlier);
    await play();
    await apply(today);
    const { changed, notReplayed } = await tryRules(installation, "T0ACME", rulesOf(next));
    const before = await play();
    await apply(next);
    const happened = (await play()).flatMap(({ destination, outcome, rule }, n) =>
      outcome === before[n].outcome ? [] : `${destination} ${before[n].rule} to ${rule}`,
    );
    const foretold = changed
      .filter(({ source }) => source !== "directory")
      .flatMap(({ destination, from, to, count }) => Array(count).fill(`${destination} ${from} to ${to}`));
    expect([foretold.sort(), notReplayed]).toEqual([happened.sort(), []]);
  },
);

test("a trial with files off counts the linked files that were read", async () => {
  const { env, open } = await inProcess();
  const installation = openInstallation(env);
  onTestFinished(() => installation.close());
  await (await open()).resolve(`${FILE_LINK} ${SAMPLE.thread.link}`);
  const { changed } = await tryRules(installation, "T0ACME", { ...DEFAULT_RULES, files: false });
  expect(changed).toMatchObject([{ to: "files-off", source: "C0GENERAL", count: 1 }]);
});
