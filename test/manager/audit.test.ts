import { describe, expect, test } from "vitest";
import { SAMPLE } from "../../src/sandbox/index.js";
import { inProcess } from "../support/server.js";
import { stores } from "../support/stores.js";
import { directGate, jsonLines, onStore } from "./support.js";

const { thread, appReply, reply, planted, file, general } = SAMPLE;

/** Records decisions that differ from a plain one by `changes`. */
async function trailOf(changes, options = {}) {
  const { env, store } = await directGate(options);
  const plain = {
    run: "run_1",
    task: "t",
    requester: "U0DANA",
    tool: "slack_history",
    destination: "direct",
    outcome: "allowed",
    rule: "direct",
  };
  const audit = changes.map((change, n) => ({ ...plain, atMs: Date.now(), messages: n, durationMs: 1, ...change }));
  await store.record(
    { workspace: "T0ACME", task: "t" },
    { markers: [], receipts: [], grants: [], urlHashes: [], audit },
  );
  return (...args) => onStore(env, "audit", ...args);
}

test("every decision is listed, as a table or as JSON lines", async () => {
  const { env, open } = await inProcess();
  const run = await open({ task: "ticket 1" });
  const [{ receipt }] = (await run.resolve(thread.link)).data.references;
  await run.read("slack_history", { channel: "#hr" });
  const { stdout } = await onStore(env, "audit");
  const [time, ms] = [expect.stringMatching(/^[\d-]+T[\d:.]+Z$/), expect.stringMatching(/^\d+$/)];
  expect(
    stdout
      .trimEnd()
      .split("\n")
      .map((line) => line.split(/ {2,}/)),
  ).toEqual([
    ["TIME", "RUN", "REQUESTER", "TOOL", "SOURCE", "DESTINATION", "OUTCOME", "RULE", "MESSAGES", "MS", "TASK"],
    [time, run.run, "U0DANA", "resolve_references", "C0FRONT", "D0DANA", "allowed", "own-dm", "3", ms, "ticket 1"],
    [time, run.run, "U0DANA", "slack_history", "-", "D0DANA", "refused", "out-of-scope", "0", ms, "ticket 1"],
  ]);
  expect(jsonLines(await onStore(env, "audit", "--json"))[0]).toEqual({
    time,
    run: run.run,
    task: "ticket 1",
    requester: "U0DANA",
    tool: "resolve_references",
    source: "C0FRONT",
    destination: "D0DANA",
    outcome: "allowed",
    rule: "own-dm",
    messages: 3,
    duration_ms: expect.any(Number),
    receipt,
    workspace: "T0ACME",
    host: null,
    unknown_links: 0,
    masked_secrets: 0,
    id: expect.stringMatching(/^\d+-\d+$/),
  });
});

describe.each(stores)("$name", (kind) => {
  test("each filter picks its decisions", async () => {
    const audit = await trailOf(
      [
        { atMs: Date.parse("2020-03-01T23:59:59.999Z"), requester: "U0SAM" },
        { atMs: Date.parse("2020-03-02T00:00:00Z"), task: "' OR 1=1 --" },
        { source: "C0HR", outcome: "refused" },
        { destination: "C0HR" },
      ],
      { env: { READGATE_STORE: await kind.fresh() } },
    );
    for (const [args, picked] of [
      [["--requester", "U0SAM"], [0]],
      [["--task", "' OR 1=1 --"], [1]],
      [
        ["--channel", "C0HR"],
        [2, 3],
      ],
      [["--channel", "C0HR", "--outcome", "refused"], [2]],
      [["--until", "2020-03-01"], [0]],
      [["--since", "2020-03-02T01:00+01:00", "--until", "1h"], [1]],
      [["--last", "1"], [3]],
    ]) {
      expect(
        jsonLines(await audit("--json", ...args)).map(({ messages }) => messages),
        args.join(" "),
      ).toEqual(picked);
    }
    expect(await audit("--task", "none")).toEqual({
      code: 0,
      stdout: "",
      stderr: expect.stringContaining("No decision matches"),
    });
  });

  test("--task traces an answer to the permalinks that it was given", async () => {
    const { env, open } = await inProcess({ env: { READGATE_STORE: await kind.fresh() } });
    await (await open()).resolve(SAMPLE.secret.link);
    const run = await open({ task: "t", scope: "workspace" });
    await run.resolve(reply.link);
    await run.read("slack_history", { channel: "C0FRONT" });
    await run.read("slack_file", { link: file.link, file: file.file });
    await run.read("slack_channel_info", { channel: "C0GENERAL", include: ["pins"] });
    const channel = (id) => `${SAMPLE.url}archives/${id}`;
    expect((await onStore(env, "audit", "--task", "t")).stdout.match(/(?<=^ {4}).*/gm)).toEqual([
      reply.link,
      channel("C0FRONT"),
      thread.link,
      planted.link,
      `${file.link} (file F0NOTES)`,
      channel("C0GENERAL"),
      general.link,
    ]);
    const [quoted] = jsonLines(await onStore(env, "audit", "--task", "t", "--json"));
    expect(quoted).toMatchObject({ permalink: reply.link, message_links: [thread.link, appReply.link, reply.link] });
  });
});

test("--summary counts by rule, and lists the channels that lacked an invitation", async () => {
  const { env, open } = await inProcess();
  const run = await open();
  for (const { link } of [SAMPLE.design, SAMPLE.design, SAMPLE.hr, thread]) await run.resolve(link);
  expect((await onStore(env, "audit", "--summary")).stdout).toMatch(
    /^2 +refused +not-invited$.*lacked an invitation[^\n]*\n2 +C0DESIGN\n.*\n1 +C0HR\n$/ms,
  );
  expect(jsonLines(await onStore(env, "audit", "--summary", "--json", "--outcome", "refused"))).toEqual([
    {
      rules: [
        { rule: "not-invited", outcome: "refused", count: 2 },
        { rule: "source-unseen", outcome: "refused", count: 1 },
      ],
      not_invited: [{ source: "C0DESIGN", count: 2 }],
      unknown_links: 0,
      masked_secrets: 0,
      unseen: [{ source: "C0HR", count: 1 }],
    },
  ]);
});

test("a task id stays text in a terminal, and whole in JSON", async () => {
  const task = "会議\u001b[2J\n\u009b\u202e\u2028end";
  const audit = await trailOf([{ task }]);
  expect((await audit()).stdout).toContain("会議\ufffd[2J\ufffd\ufffd\ufffd\ufffdend\n");
  const json = await audit("--json");
  expect(json.stdout).not.toMatch(/[\u009b\u202e\u2028]/);
  expect(jsonLines(json)[0].task).toBe(task);
});

test("a long trail comes out whole and in order, under one header", async () => {
  const audit = await trailOf(Array(2_500).fill({}));
  const lines = (await audit()).stdout.trimEnd().split("\n");
  expect(lines.map((line) => line.split(/ +/)[8])).toEqual([
    "MESSAGES",
    ...Array.from({ length: 2_500 }, (_, n) => `${n}`),
  ]);
});
