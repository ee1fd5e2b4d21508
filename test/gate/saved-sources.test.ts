import { expect, test } from "vitest";
import { SAMPLE } from "../../src/sandbox/index.js";
import { directGate } from "../manager/support.js";
import { sqlite } from "../support/stores.js";
import { disable } from "../support/switches.js";
import { LOOKUPS } from "./reads.support.js";

const { thread, reply, secret, general, file, canvas, list } = SAMPLE;

const statuses = ({ receipts }) => receipts.map(({ status }) => status);

/** Dana's run in her DM. `check` leaves only its own calls and decisions behind. */
async function saved(options = {}) {
  const world = await directGate(options);
  const run = await world.open({ task: "t", scope: "workspace" });
  const check = (on = run) => {
    world.sandbox.calls.length = 0;
    world.decisions.length = 0;
    return on.sources();
  };
  const fetches = () => world.methods().filter((method) => !LOOKUPS.includes(method));
  const refusals = () =>
    world.decisions.filter(({ outcome }) => outcome === "refused").map(({ source, rule }) => [source, rule]);
  return { ...world, run, check, fetches, refusals };
}

const readFile = (run, { link, file }) => run.read("slack_file", { link, file });

test("a thread costs one fetch, and new replies and reactions leave it valid", async () => {
  const { run, data, check, fetches } = await saved();
  for (let n = 0; n < 40; n++) data.addReply("C0FRONT", thread.ts, { user: "U0SAM", text: `Reply ${n}` });
  const [{ receipt }] = (await run.resolve(thread.link)).data.references;
  data.addReply("C0FRONT", thread.ts, { user: "U0SAM", text: "Later" });
  data.message("C0FRONT", reply.ts).reactions = [{ name: "eyes", count: 1 }];
  expect(await check()).toEqual({ allowed: true, unchanged: true, receipts: [{ id: receipt, status: "valid" }] });
  expect(fetches()).toEqual(["conversations.replies"]);
});

test.each([
  ["a reply is edited", (data) => data.editMessage("C0FRONT", reply.ts, { text: "Other" })],
  ["a reply is deleted", (data) => data.deleteMessage("C0FRONT", reply.ts)],
  ["the parent is deleted", (data) => data.deleteMessage("C0FRONT", thread.ts)],
])("a receipt is changed when %s, which blocks nothing", async (_name, change) => {
  const { run, data, check } = await saved();
  await run.resolve(thread.link);
  await run.resolve(SAMPLE.planted.link);
  change(data);
  const checked = await check();
  expect([checked.allowed, checked.unchanged, ...statuses(checked)]).toEqual([true, false, "changed", "valid"]);
  expect(await run.publish("D0DANA")).toEqual({ allowed: true });
});

test("receipts of one thread share a fetch, and each keeps its own status", async () => {
  const { run, data, check, fetches } = await saved();
  await run.read("slack_message", { link: SAMPLE.appReply.link });
  await run.resolve(thread.link);
  data.editMessage("C0FRONT", reply.ts, { text: "Other" });
  await run.read("slack_message", { link: reply.link });
  expect(statuses(await check())).toEqual(["valid", "changed", "valid"]);
  expect(fetches()).toEqual(["conversations.replies"]);
});

test("history costs one fetch a stretch", async () => {
  const { run, data, check, fetches } = await saved();
  const ids = Array.from({ length: 60 }, (_, n) => data.addMessage("C0FRONT", { user: "U0SAM", text: `Note ${n}` }));
  for (const limit of [60, 60, 2]) await run.read("slack_history", { channel: "C0FRONT", limit });
  data.deleteMessage("C0FRONT", ids[10]);
  expect(statuses(await check())).toEqual(["changed", "changed", "valid"]);
  expect(fetches()).toEqual(["conversations.history", "conversations.history"]);
});

test("the same ts in two channels is checked in each", async () => {
  const { run, data, check } = await saved();
  for (const channel of ["C0FRONT", "C0GENERAL"]) {
    const ts = data.addMessage(channel, { user: "U0SAM", text: "Twice", ts: "1789500000.000100" });
    await run.read("slack_message", { channel, ts });
  }
  data.editMessage("C0GENERAL", "1789500000.000100", { text: "Other" });
  expect(statuses(await check())).toEqual(["valid", "changed"]);
});

test("search hits are checked where they stand, in a channel or a thread", async () => {
  const { run, data, check } = await saved();
  data.addMessage("C0FRONT", { user: "U0SAM", text: "Another hotfix" });
  await run.read("slack_search", { query: "hotfix", channels: ["C0FRONT"], threads: true, oldest: "2020-01-01" });
  expect(statuses(await check())).toEqual(["valid", "valid"]);
  data.editMessage("C0FRONT", reply.ts, { text: "Other" });
  expect(statuses(await check()).sort()).toEqual(["changed", "valid"]);
});

test("pins are checked as pins, and a listing needs no fetch", async () => {
  const { run, data, check, fetches } = await saved();
  data.addPin("C0FRONT", reply.ts);
  await run.read("slack_channel_info", { channel: "C0FRONT", include: ["pins"] });
  await run.read("slack_emoji");
  expect(statuses(await check())).toEqual(["valid", "valid", "valid"]);
  expect(fetches()).toEqual(["pins.list"]);
  data.editMessage("C0FRONT", reply.ts, { text: "Other" });
  expect(statuses(await check())).toEqual(["valid", "changed", "valid"]);
});

test("files are checked by their content", async () => {
  const { run, data, check } = await saved();
  for (const carried of [file, canvas, list]) await readFile(run, carried);
  expect(statuses(await check())).toEqual(["valid", "valid", "valid"]);
  data.editFile(file.file, "Release 4.3\nThe cache is on by default.\n");
  expect(statuses(await check())).toEqual(["changed", "valid", "valid"]);
  data.deleteFile(canvas.file);
  const checked = await check();
  expect([checked.allowed, ...statuses(checked)]).toEqual([true, "changed", "changed", "valid"]);
});

test("private membership lost between a read and its reuse revokes it, without a fetch", async () => {
  const { run, open, data, check, fetches, refusals } = await saved();
  await run.resolve(`${secret.link} ${thread.link}`);
  data.leave("C0SECRET", "U0DANA");
  data.editMessage("C0SECRET", secret.ts, { text: "Other" });
  const checked = await check(await open({ task: "t" }));
  expect([checked.allowed, checked.unchanged, ...statuses(checked).sort()]).toEqual([false, false, "revoked", "valid"]);
  expect(fetches()).toEqual(["conversations.replies"]);
  expect(refusals()).toEqual([["C0SECRET", "not-in-source"]]);
});

test("what was private when it was read is not reused in a channel, though it is public now", async () => {
  const { run, open, data, check } = await saved();
  await run.resolve(secret.link);
  data.updateChannel("C0SECRET", { private: false });
  expect(statuses(await check(await open({ task: "t", origin: "C0GENERAL" })))).toEqual(["revoked"]);
});

test("a source without a receipt counts too", async () => {
  const { open, check } = await saved();
  await (await open({ task: "t", origin: "C0SECRET" })).publish("direct");
  expect(await check(await open({ task: "t", origin: "C0GENERAL" }))).toEqual({
    allowed: false,
    advice: "answer_privately",
    unchanged: true,
    receipts: [],
  });
});

test("a receipt whose marker was removed by hand is revoked", async () => {
  const { run, env, check } = await saved();
  await run.resolve(thread.link);
  await sqlite.exec(env.READGATE_STORE, "DELETE FROM markers");
  expect(await check()).toMatchObject({ allowed: false, receipts: [{ status: "revoked" }] });
});

test.each([
  ["conversations.replies", { status: 500 }, "fetch-failed", 5],
  ["conversations.replies", { reset: true }, "fetch-failed", 5],
  ["conversations.replies", { drop: "messages" }, "fetch-failed", 5],
  ["conversations.replies", { error: "missing_scope" }, "missing-scope", undefined],
  ["conversations.replies", { retryAfterSeconds: 9 }, "rate-limited", 9],
  ["users.info", { status: 500 }, "lookup-failed", 5],
  ["users.info", { retryAfterSeconds: 4 }, "rate-limited", 4],
])("a receipt is never valid when %s meets %o", async (method, fault, rule, wait) => {
  const { run, sandbox, check, refusals } = await saved();
  await run.resolve(thread.link);
  sandbox.inject({ method, ...fault });
  const { receipts, ...rest } = await check();
  expect(rest).toEqual({ allowed: false, unchanged: false, advice: wait ? "retry" : "new_task", retry_after: wait });
  expect(statuses({ receipts })).toEqual(["revoked"]);
  expect(refusals()).toContainEqual(["C0FRONT", rule]);
});

test("a failed download revokes that file alone", async () => {
  const { run, sandbox, check } = await saved();
  await readFile(run, file);
  await readFile(run, canvas);
  sandbox.inject({ method: "download", status: 500 });
  expect(statuses(await check())).toEqual(["revoked", "valid"]);
});

test("membership lost during a slow check revokes the receipt", async () => {
  const { run, sandbox, data, skip, check, refusals } = await saved();
  await run.resolve(secret.link);
  const leave = () => {
    data.leave("C0SECRET", "U0DANA");
    skip(3_001);
  };
  sandbox.inject({ method: "conversations.replies", after: leave });
  expect(await check()).toMatchObject({ allowed: false, receipts: [{ status: "revoked" }] });
  expect(refusals()).toEqual([["C0SECRET", "not-in-source"]]);
});

test("it works on an expired run, and not past the manager's switch", async () => {
  const { run, store, check, methods } = await saved();
  await run.resolve(thread.link);
  await run.close();
  expect(statuses(await check())).toEqual(["valid"]);
  await disable(store);
  expect(await check()).toMatchObject({ allowed: false, receipts: [{ status: "revoked" }] });
  expect(methods()).toEqual([]);
});

test("eight fetches run at a time", async () => {
  const { run, data, sandbox, check } = await saved();
  for (let n = 0; n < 12; n++) {
    await run.read("slack_message", {
      channel: general.channel,
      ts: data.addMessage(general.channel, { user: "U0SAM", text: `${n}` }),
    });
  }
  const held = [];
  const heal = sandbox.inject({ method: "conversations.history", before: () => new Promise((go) => held.push(go)) });
  const checking = check();
  await expect.poll(() => held.length).toBe(8);
  heal();
  for (const go of held) go();
  expect(statuses(await checking)).toEqual(Array(12).fill("valid"));
});
