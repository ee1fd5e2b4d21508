import { expect, onTestFinished, test } from "vitest";
import { applyRules } from "../../src/admin/rules.js";
import { tryRules } from "../../src/admin/try-rules.js";
import { openInstallation } from "../../src/app/installation.js";
import { DEFAULT_RULES } from "../../src/domain/rules.js";
import { SAMPLE } from "../../src/sandbox/index.js";
import { call, entry } from "../store/samples.js";
import { readgate } from "../support/command.js";
import { inProcess } from "../support/server.js";
import { onStore, rulesFile } from "./support.js";

/** Requester, origin and the channel that is read. */
const READS = [
  ["U0DANA", "D0DANA", "C0FRONT"],
  ["U0DANA", "D0DANA", "C0LOUNGE"],
  ["U0SAM", "D0SAM", "C0LOUNGE"],
  ["U0SAM", "C0FRONT", "C0GENERAL"],
  ["U0SAM", "C0GENERAL", "C0FRONT"],
  ["U0DANA", "D0DANA", "C0SECRET"],
  ["U0DANA", "C0SECRET", "C0SECRET"],
  ["U0DANA", "C0TWIN", "C0SECRET"],
  ["U0DANA", "G0TRIO", "C0SECRET"],
];

async function workspace() {
  const server = await inProcess();
  const bot = server.data.token(server.sandbox.botToken).user;
  server.data.addChannel({ id: "C0LOUNGE", name: "Lounge-2", members: ["U0DANA", bot] });
  server.data.addChannel({ id: "C0TWIN", name: "twin", members: ["U0DANA", bot], private: true });
  const installation = openInstallation(server.env);
  onTestFinished(() => installation.close());
  const rulesOf = (fields) => ({ ...DEFAULT_RULES, ...fields });
  return {
    ...server,
    installation,
    apply: (fields) => applyRules(installation, "T0ACME", rulesOf(fields), { by: "ana" }),
    trial: (fields) => tryRules(installation, "T0ACME", rulesOf(fields)),
    /** Makes every read, and gives the decision on each. */
    async readAll() {
      const made = [];
      for (const [requester, origin, channel] of READS) {
        await (await server.open({ requester, origin, scope: "workspace" })).read("slack_history", { channel });
        made.push({ ...server.decisions.at(-1), source: channel });
      }
      return made;
    },
  };
}

test.each([
  [{}, { requesters: ["S0WEB"] }],
  [{}, { deny: ["#front*", "C0SECRET"] }],
  [{}, { confine: ["#lounge-*", "#frontend"] }],
  [{}, { private_sources: false }],
  [{ count_guests: false }, {}],
  [{}, { same_audience: true }],
  [{ deny: ["#frontend", "#secret"], count_guests: true }, { count_guests: false }],
  [{ same_audience: true, confine: ["#frontend"] }, {}],
])("from %j to %j, a trial foretells just what then happens", async (before, after) => {
  const { apply, trial, readAll } = await workspace();
  await apply(before);
  const then = await readAll();
  const { changed, notReplayed, warnings } = await trial(after);
  await apply(after);
  const happened = (await readAll()).flatMap(({ requester, source, outcome, rule }, n) =>
    outcome === then[n].outcome ? [] : `${requester} ${source} ${outcome} ${rule}`,
  );
  // A read that names a mention makes a second decision, on the directory.
  const foretold = changed
    .filter(({ source }) => source !== "directory")
    .flatMap(({ requesters, source, outcome, to }) =>
      requesters.map((requester) => `${requester} ${source} ${outcome} ${to}`),
    );
  expect(happened).not.toEqual([]);
  expect([foretold.sort(), notReplayed, warnings]).toEqual([happened.sort(), [], []]);
});

test("the command changes nothing, fetches nothing, and warns of names that match nothing", async () => {
  const { env, readAll, methods, sandbox, open, installation } = await workspace();
  await readAll();
  await (await open({ scope: "workspace" })).read("slack_file", { link: SAMPLE.file.link, file: SAMPLE.file.file });
  const store = await installation.store();
  const trail = async () => [await store.auditByRule({}), await store.changes({})];
  const before = await trail();
  sandbox.calls.length = 0;
  const file = await rulesFile({
    deny: ["#SECRET", "#secrte", "C0NONE"],
    requesters: ["S0NONE", "U0DANA", "U0SAM", "U0NONE"],
    files: false,
  });
  const { code, stdout } = await readgate(["rules", "try", file], env);
  expect(code).toBe(0);
  expect(stdout).toMatch(/^1 +refused +denied-source +C0SECRET #secret +D0DANA +U0DANA$/m);
  expect(stdout).toMatch(/^1 +refused +files-off +C0GENERAL #general/m);
  expect(stdout.match(/(?<=^Warning: \w+: )\S+/gm)).toEqual(["S0NONE", "U0NONE", "#secrte", "C0NONE"]);
  expect(methods().filter((method) => /history|replies|files/.test(method))).toEqual([]);
  expect(await trail()).toEqual(before);
});

test("what cannot be replayed is said, and many sources cost few calls", async () => {
  const { env, trial, installation, sandbox } = await workspace();
  const store = await installation.store();
  const atMs = Date.now();
  const audit = [
    ...Array.from({ length: 300 }, (_, n) => entry({ atMs, source: `C0GONE${n}` })),
    entry({ atMs, source: "C0FRONT" }),
    entry({ atMs, outcome: "refused", rule: "requester-not-listed" }),
    entry({ atMs: atMs - 8 * 86_400_000, source: "C0FRONT" }),
  ];
  await store.record({ workspace: "T0ACME", task: "task" }, call({ audit }));
  sandbox.calls.length = 0;
  expect(await trial({ deny: ["#frontend"] })).toMatchObject({
    replayed: 1,
    changed: [{ to: "denied-source", name: "frontend", count: 1 }],
    notReplayed: [
      { why: expect.stringContaining("name could not be looked up"), count: 300 },
      { why: expect.stringContaining("requester-not-listed would no longer"), count: 1 },
    ],
  });
  expect(sandbox.calls.length).toBeLessThan(40);

  const offline = await onStore(env, "rules", "try", await rulesFile({ deny: ["C0FRONT"] }), "--workspace", "T0ACME");
  expect(offline.stdout).toMatch(/1 more would be refused.*Warning: Slack could not be asked/s);
});
