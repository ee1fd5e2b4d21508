import { describe, expect, onTestFinished, test } from "vitest";
import { applyRules, rulesHistory } from "../../src/admin/rules.js";
import { openInstallation } from "../../src/app/installation.js";
import { sha256 } from "../../src/domain/hash.js";
import { DEFAULT_RULES } from "../../src/domain/rules.js";
import { call, entry, open, run } from "../store/samples.js";
import { readgate } from "../support/command.js";
import { inProcess } from "../support/server.js";
import { sqlite, stores } from "../support/stores.js";
import { directGate, jsonLines, onStore, rulesFile } from "./support.js";

/** A store in which workspace T1 has a run. */
async function usedStore(kind = sqlite) {
  const env = { READGATE_STORE: await kind.fresh() };
  const store = await open(env.READGATE_STORE);
  await store.openRun(run(), "key", []);
  return { env, store, command: (...args) => onStore(env, ...args) };
}

test("rules are shown, applied, listed and restored with no token, and a bad file changes nothing", async () => {
  const { command, store } = await usedStore();
  expect(JSON.parse((await command("rules", "show")).stdout)).toEqual(DEFAULT_RULES);
  const file = await rulesFile({ deny: ["#HR"], files: false });
  const applied = await command("rules", "apply", file, "--by", "ana", "--reason", "Pilot");
  expect(applied.stdout).toMatch(/Applied version 1 .* T1.*\n {2}deny: added #hr\n {2}files: now false\n$/);
  expect((await command("rules", "apply", file)).stdout).toContain("Nothing changed");

  const bad = await command("rules", "apply", await rulesFile({ deny: [7] }));
  expect(bad).toMatchObject({ code: 2, stderr: expect.stringMatching(/rules\.json:3:5: deny\[0\]: expected text/) });
  const stale = await command("rules", "apply", await rulesFile({}), "--based-on", "0");
  expect(stale).toMatchObject({ code: 1, stderr: expect.stringContaining("now at version 1, applied by ana") });
  expect(await store.managerState("T1", "U1")).toMatchObject({ rules: { deny: ["#hr"] }, rulesVersion: 1 });

  expect((await command("rules", "restore", "7")).stderr).toContain("no version 7");
  await command("rules", "restore", "0", "--by", "ben");
  expect(jsonLines(await command("rules", "history", "--json"))).toMatchObject([
    { version: 1, by: "ana", reason: "Pilot", rules: { deny: ["#hr"] } },
    { version: 2, by: "ben", reason: "Restores version 0", differences: ["deny: removed #hr", "files: now true"] },
  ]);
});

test("rules go to the token's workspace; without a token, to one that is named", async () => {
  const { env, store } = await directGate();
  for (const workspace of ["T1", "T2"]) await store.openRun(run({ id: workspace, workspace }), workspace, []);
  const file = await rulesFile({ deny: ["#secrte"] });
  expect(await onStore(env, "rules", "apply", file)).toMatchObject({
    code: 2,
    stderr: expect.stringContaining("T1 or T2"),
  });
  expect(await readgate(["rules", "apply", file], env)).toEqual({
    code: 0,
    stdout: expect.stringContaining("T0ACME"),
    stderr: expect.stringContaining("#secrte matches no channel"),
  });
  expect((await onStore(env, "rules", "apply", file, "--workspace", "T22")).stderr).toContain("no runs of T22");
});

test("a running server obeys applied rules, also for what a task has read, and a real read's counts are listed", async () => {
  const { env, data, open: openRun } = await inProcess();
  data.addMessage("C0FRONT", { user: "U0SAM", text: `Use ghp_${"a1B2".repeat(9)}` });
  const task = await openRun({ scope: "workspace" });
  await task.read("slack_history", { channel: "C0FRONT" });
  expect(await task.publish("D0DANA", "See https://elsewhere.example.com/x")).toMatchObject({ allowed: true });
  const [summary] = jsonLines(await onStore(env, "audit", "--summary", "--json"));
  expect(summary).toMatchObject({ unknown_links: 1, masked_secrets: 1 });

  await onStore(env, "rules", "apply", await rulesFile({ deny: ["#Frontend"] }));
  expect((await task.read("slack_history", { channel: "C0FRONT" })).error).toBe("refused");
  expect(await task.publish("D0DANA")).toMatchObject({ allowed: false });
});

test("stored rules that cannot be read are reported, and can be replaced", async () => {
  const { env, command, store } = await usedStore();
  await store.applyRules("T1", DEFAULT_RULES, 0, { by: "ana", atMs: 1 });
  await sqlite.exec(env.READGATE_STORE, "UPDATE rules SET document = '{'");
  expect(await command("rules", "show")).toMatchObject({ code: 1, stderr: expect.stringContaining("cannot be read") });
  expect((await command("doctor")).stdout).toMatch(/failed +rules +.*T1.*cannot be read/);
  expect((await command("rules", "restore", "0")).stdout).toContain("Applied version 2");
});

describe.each(stores)("$name", (kind) => {
  test("of managers who apply at once, each is in the history or is told that nothing was applied", async () => {
    const { env } = await usedStore(kind);
    const managers = [0, 1, 2, 3].map(() => openInstallation(env));
    onTestFinished(async () => void (await Promise.all(managers.map((one) => one.close()))));
    const results = await Promise.allSettled(
      managers.map((one, n) => applyRules(one, "T1", { ...DEFAULT_RULES, deny: [`C${n}`] }, { by: `m${n}` })),
    );
    for (const { status, reason } of results) if (status === "rejected") expect(reason.field).toBe("basedOn");
    const told = results.flatMap(({ status }, n) => (status === "fulfilled" ? [`m${n}`] : []));
    expect(told).not.toEqual([]);
    expect((await rulesHistory(await managers[0].store(), "T1", 9)).map(({ by }) => by).sort()).toEqual(told);
  });
});

test("every change of a switch or key is on record with who, when and why, and no key is", async () => {
  const { command, store } = await usedStore();
  const key = (await command("keys", "add", "bot", "--by", "ana", "--reason", "New bot")).stdout.trim();
  expect(await store.keyByHash(sha256(key))).toMatchObject({ name: "bot", role: "host" });
  expect((await command("keys", "add", "bot")).code).toBe(2);
  expect((await command("keys", "list")).stdout).toMatch(/\nbot +host +\S+Z +ana +New bot\n$/);
  const mistaken = await command("keys", "remove", key);
  expect([mistaken.code, mistaken.stderr.includes(key)]).toEqual([2, false]);
  await command("keys", "remove", "bot");
  expect(await store.keyByHash(sha256(key))).toBeUndefined();

  const revoked = await command("revoke", "--task", "task", "--workspace", "T1", "--by", "ben", "--reason", "Odd");
  expect(revoked.stdout).toMatch(/Stopped +task "task" in T1 · by ben at \S+Z: Odd/);
  expect((await command("restore", "--task", "task")).stderr).toContain('Still stopped: task "task" in T1');
  expect(await store.runById("T1", "run1")).toMatchObject({ taskRevoked: true });
  expect(jsonLines(await command("audit", "--changes", "--json"))).toEqual([
    { time: expect.any(String), by: "ana", reason: "New bot", action: "add-key", target: "bot", workspace: null },
    expect.objectContaining({ by: expect.stringMatching(/./), reason: null, action: "remove-key" }),
    expect.objectContaining({ by: "ben", action: "revoke-task", target: "task", workspace: "T1" }),
  ]);
});

test("the audit trail names the host and workspace, and counts unknown links and masked secrets", async () => {
  const { command, store } = await usedStore();
  const id = `run_${"a".repeat(24)}`;
  await store.openRun(run({ id, workspace: "T2" }), "key2", []);
  await store.addKey({ name: "bot", role: "host", by: "ana", atMs: 1 }, "hash");
  const audit = [entry(), entry({ run: id, host: "bot", unknownLinks: 2, maskedSecrets: 1 })];
  await store.record({ workspace: "T2", task: "task" }, call({ audit }));
  for (const flags of [["--run", id], ["--flagged"], ["--host", "bot", "--workspace", "T2", "--rule", "public"]]) {
    expect((await command("audit", ...flags)).stdout).toMatch(
      /^.*WORKSPACE +HOST +TASK\n.* T2 +bot +task\n {4}2 unknown links\n {4}1 masked secret\n$/,
    );
  }
  expect(jsonLines(await command("audit", "--summary", "--json"))).toMatchObject([
    { unknown_links: 2, masked_secrets: 1 },
  ]);
});
