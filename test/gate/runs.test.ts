import { expect, onTestFinished, test, vi } from "vitest";
import { SAMPLE } from "../../src/sandbox/index.js";
import { openStore } from "../../src/store/index.js";
import { inProcess } from "../support/server.js";
import { sqlite } from "../support/stores.js";
import { disable, revokeRequester, revokeRun } from "../support/switches.js";

const NOW = Date.parse("2026-12-01T10:00:00Z");
const { link } = SAMPLE.thread;
const history = ["slack_history", { channel: "D0DANA" }] as const;

async function withControls(options = {}) {
  const server = await inProcess(options);
  const controls = await openStore(server.env.READGATE_STORE);
  onTestFinished(() => controls.close());
  return { ...server, controls };
}

test("opening a run in a DM calls no Slack method, and stores no key", async () => {
  const { host, sandbox, env } = await inProcess();
  vi.spyOn(Date, "now").mockReturnValue(NOW);
  const { data, text } = await host("open_run", { requester: "U0DANA", origin: "D0DANA", task: "t" });
  expect(data).toEqual({
    run: expect.stringMatching(/^run_[0-9a-f]{24}$/),
    key: expect.stringMatching(/^rgk_[\w-]{43}$/),
    task: "t",
    expires_at: "2026-12-01T11:00:00.000Z",
  });
  expect([JSON.parse(text), sandbox.calls]).toEqual([data, []]);
  expect(JSON.stringify(await sqlite.rows(env.READGATE_STORE, "SELECT * FROM runs"))).not.toContain(data.key.slice(4));
});

test("the bot cannot be a run's requester, but the read account's own user can", async () => {
  const { host } = await inProcess({ withAccount: true });
  const open = (requester) => host("open_run", { requester, origin: "direct" });
  expect(await open("U0BOT")).toMatchObject({
    error: "invalid_arguments",
    text: "requester: that is the bot's own id. Pass the id of the person who asked.",
  });
  expect((await open("U0READER")).error).toBeUndefined();
});

test("a run ends at its expiry, but both checks still answer", async () => {
  const { open, rule, sandbox } = await inProcess();
  const clock = vi.spyOn(Date, "now").mockReturnValue(NOW);
  const run = await open({ ttl_seconds: 60 });
  clock.mockReturnValue(NOW + 59_999);
  expect((await run.resolve(link)).error).toBeUndefined();
  clock.mockReturnValue(NOW + 60_000);
  sandbox.calls.length = 0;
  expect([(await run.resolve(link)).error, (await run.read(...history)).error, rule()]).toEqual([
    "run_ended",
    "run_ended",
    "run-expired",
  ]);
  expect(sandbox.calls).toEqual([]);
  expect(await run.publish("D0DANA")).toEqual({ allowed: true });
  expect(await run.sources()).toMatchObject({ allowed: true, unchanged: true });
});

test("closing ends the run at once, and closing again changes nothing", async () => {
  const { open, controls } = await withControls();
  const clock = vi.spyOn(Date, "now").mockReturnValue(NOW);
  const run = await open();
  expect((await run.close()).data).toEqual({ closed: true });
  expect((await run.read(...history)).error).toBe("run_ended");
  clock.mockReturnValue(NOW + 5_000);
  expect((await run.close()).data).toEqual({ closed: true });
  expect((await controls.runById("T0ACME", run.run)).run.expiresAtMs).toBe(NOW);
});

test("an unknown run or key has ended", async () => {
  const { host, call, open } = await inProcess();
  const { run } = await open();
  for (const [tool, args] of [
    ["resolve_references", { text: link }],
    ["check_publication", { destination: "direct" }],
    ["check_sources", {}],
    ["close_run", {}],
  ]) {
    expect((await host(tool, { run: "run_0", ...args })).error).toBe("run_ended");
  }
  for (const key of ["", "rgk_x", run])
    expect((await call({ role: "agent", key }, ...history)).error).toBe("run_ended");
});

test.each([
  ["disabled", (controls) => disable(controls), "refused"],
  ["requester-revoked", (controls) => revokeRequester(controls, "U0DANA"), "refused"],
  ["run-revoked", (controls, run) => revokeRun(controls, run), "run_ended"],
])("%s stops reads and publication, before any Slack call", async (wanted, pull, error) => {
  const { open, controls, sandbox, decisions } = await withControls();
  const [run, empty] = [await open(), await open({ origin: "direct" })];
  for (const each of [run, empty]) await pull(controls, each.run);
  expect((await run.read(...history)).error).toBe(error);
  expect((await run.resolve(link)).text).not.toContain("cache");
  for (const each of [run, empty]) expect(await each.publish("D0DANA")).toEqual({ allowed: false, advice: "new_task" });
  expect(sandbox.calls).toEqual([]);
  expect(decisions).toMatchObject(Array(4).fill({ rule: wanted, outcome: "refused" }));
  expect(decisions.slice(2).map((entry) => entry.run)).toEqual([run.run, empty.run]);
});

test("a switch pulled during a slow fetch keeps the content back", async () => {
  const { open, controls, sandbox, rule } = await withControls();
  const clock = vi.spyOn(Date, "now").mockReturnValue(NOW);
  const run = await open();
  sandbox.inject({
    method: "conversations.history",
    after: () => disable(controls).then(() => clock.mockReturnValue(NOW + 4_000)),
  });
  expect([(await run.read(...history)).error, rule()]).toEqual(["refused", "disabled"]);
});

test("a requester's reads are counted across runs, and the excess costs no Slack call", async () => {
  const { open, sandbox, rule } = await inProcess({ env: { READGATE_READS_PER_MINUTE: "2" } });
  const clock = vi.spyOn(Date, "now").mockReturnValue(NOW);
  for (let n = 0; n < 2; n++) expect((await (await open()).read(...history)).error).toBeUndefined();
  const run = await open();
  sandbox.calls.length = 0;
  clock.mockReturnValue(NOW + 20_000);
  expect([await run.read(...history), rule(), sandbox.calls]).toMatchObject([
    { error: "retry_later", retryAfter: 40 },
    "quota",
    [],
  ]);
  const sam = await open({ requester: "U0SAM", origin: "D0SAM" });
  expect((await sam.read("slack_history", { channel: "D0SAM" })).error).toBeUndefined();
  clock.mockReturnValue(NOW + 60_001);
  expect((await run.read(...history)).error).toBeUndefined();
});

test("a decision is audited with who, what, where and how long", async () => {
  const { open, sandbox, controls } = await withControls();
  const clock = vi.spyOn(Date, "now").mockReturnValue(NOW);
  const run = await open({ task: "t1", origin: "C0GENERAL" });
  sandbox.inject({ method: "conversations.replies", after: () => clock.mockReturnValue(NOW + 250) });
  const [{ receipt }] = (await run.resolve(link)).data.references;
  const entries = [];
  for await (const entry of controls.audit({})) entries.push(entry);
  expect(entries).toEqual([
    {
      seq: expect.any(Number),
      atMs: NOW,
      run: run.run,
      task: "t1",
      requester: "U0DANA",
      tool: "resolve_references",
      workspace: "T0ACME",
      source: "C0FRONT",
      destination: "C0GENERAL",
      outcome: "allowed",
      rule: "public-source",
      messages: 3,
      durationMs: 250,
      facts: {
        action: "read",
        audience: { guestsInSource: true },
        requester: { id: "U0DANA", standing: "member" },
        origin: "C0GENERAL",
        source: { id: "C0FRONT", kind: "channel", private: false, shared: false, reader: "bot", hasRequester: true },
        destination: expect.not.objectContaining({ name: "general" }),
      },
      receipt,
    },
  ]);
  const digest = expect.stringMatching(/^[0-9a-f]{64}$/);
  expect(await controls.receiptsById([receipt])).toEqual([
    {
      id: expect.stringMatching(/^rcpt_/),
      run: run.run,
      requester: "U0DANA",
      atMs: NOW + 250,
      source: "C0FRONT",
      traits: { kind: "channel", private: false, shared: false },
      kind: "thread",
      thread: SAMPLE.thread.ts,
      permalink: link,
      items: { [SAMPLE.thread.ts]: digest, [SAMPLE.appReply.ts]: digest, [SAMPLE.reply.ts]: digest },
      extras: { name: digest },
    },
  ]);
});

test("a run that is closed during a slow fetch gets no content, though its checks still answer", async () => {
  const { open, sandbox, rule } = await inProcess();
  const clock = vi.spyOn(Date, "now").mockReturnValue(NOW);
  const run = await open();
  await run.read(...history);
  sandbox.inject({
    method: "conversations.history",
    after: () => run.close().then(() => clock.mockReturnValue(Date.now() + 4_000)),
  });
  expect([(await run.read(...history)).error, rule()]).toEqual(["run_ended", "run-expired"]);
  expect((await run.sources()).allowed).toBe(true);
});
