import { beforeEach, describe, expect, test } from "vitest";
import { DEFAULT_RULES } from "../../src/domain/rules.js";
import { stores } from "../support/stores.js";
import { all, call, entry, NOW, open, run, TASK, times, unnumbered } from "./samples.js";

const ANA = { by: "ana", reason: "pilot", atMs: NOW };
const BEN = { by: "ben", atMs: NOW + 1 };

describe.each(stores)("$name", ({ fresh, rows, exec }) => {
  let location: string;
  let store: Awaited<ReturnType<typeof open>>;
  beforeEach(async () => {
    location = await fresh();
    store = await open(location);
  });

  test("a run keeps its options, and its action token only until it has ended", async () => {
    const options = { priority: "background" as const, waitSeconds: 0, channels: ["C7"], ids: true, host: "bot" };
    await store.openRun(run({ ...options, sealedActionToken: "sealed1" }), "key", []);
    await store.openRun(run({ id: "run2", expiresAtMs: NOW + 5, sealedActionToken: "sealed2" }), "key2", []);
    expect((await store.runByKey(["T2", "T1"], "key"))?.run).toEqual(run({ ...options, sealedActionToken: "sealed1" }));
    expect(await store.runByKey(["T2", "T11"], "key")).toBeUndefined();
    expect(await store.findRun("run1")).toStrictEqual(run(options));
    await store.setExpiry("run1", NOW + 1);
    await store.prune({ nowMs: NOW + 4, beforeMs: 0 });
    expect(await rows(location, "SELECT sealed FROM action_tokens")).toEqual([{ sealed: "sealed2" }]);
    await store.prune({ nowMs: NOW + 5, beforeMs: 0 });
    expect(await rows(location, "SELECT sealed FROM action_tokens")).toEqual([]);
  });

  test("a run is bound by its task's other runs that have destinations and are live", async () => {
    const others = [
      { expiresAtMs: NOW + 10 },
      { expiresAtMs: NOW + 20 },
      { requester: "U2", destinations: ["C8", "C9"], expiresAtMs: NOW + 5 },
      { destinations: [] },
      { destinations: ["C3"], expiresAtMs: NOW },
      { destinations: ["C4"], task: "other" },
      { destinations: ["C5"], workspace: "T2" },
      { destinations: ["C6"], id: "revoked" },
    ];
    await store.openRun(run({ destinations: ["C2"] }), "key", []);
    for (const [index, other] of others.entries())
      await store.openRun(run({ id: `r${index}`, ...other }), `${index}`, []);
    await store.setSwitch({ kind: "run", target: "revoked", workspace: "T1" }, ANA);
    const longest = { requester: "U1", destinations: ["internal"], expiresAtMs: NOW + 20 };
    expect(new Set((await store.runById("T1", "run1"))?.bindings)).toEqual(new Set([longest, others[2]]));
    expect((await store.runById("T1", "run1", NOW + 5))?.bindings).toEqual([longest]);
  });

  test.each([
    ["disabled", undefined, "disabled", "disable", "enable"],
    ["requester", "U1", "requesterRevoked", "revoke-requester", "restore-requester"],
    ["task", "task", "taskRevoked", "revoke-task", "restore-task"],
  ] as const)(
    "the %s switch binds one workspace or all, and each change is recorded once",
    async (kind, target, flag, set, cleared) => {
      await store.openRun(run(), "key", []);
      await store.openRun(run({ id: "run2", workspace: "T2" }), "key2", []);
      const flags = async () => [
        (await store.runById("T1", "run1"))?.[flag],
        (await store.runById("T2", "run2"))?.[flag],
      ];
      const [one, every] = [
        { kind, target, workspace: "T2" },
        { kind, target },
      ];
      expect((await Promise.all([store.setSwitch(one, ANA), store.setSwitch(one, ANA)])).sort()).toEqual([false, true]);
      expect(await flags()).toEqual([false, true]);
      await store.setSwitch(every, BEN);
      expect(await flags()).toEqual([true, true]);
      expect(await store.switches()).toEqual([
        { ...every, ...BEN },
        { ...one, ...ANA },
      ]);
      expect([await store.clearSwitch(every, BEN), await store.clearSwitch(every, BEN)]).toEqual([true, false]);
      expect(await flags()).toEqual([false, true]);
      const changes = [
        { action: set, target, workspace: "T2", ...ANA },
        { action: set, target, ...BEN },
        { action: cleared, target, ...BEN },
      ];
      expect(await store.changes({})).toEqual(changes);
      expect(await store.changes({ workspace: "T1" })).toEqual(changes.slice(1));
      expect(await store.changes({ untilMs: NOW })).toEqual(changes.slice(0, 1));
      expect(await store.changes({}, 1)).toEqual(changes.slice(2));
    },
  );

  test("a run's switch reaches another connection, stops that run alone, and is pruned with it", async () => {
    const manager = await open(location);
    await store.openRun(run({ expiresAtMs: NOW }), "key", []);
    await store.openRun(run({ id: "run2" }), "key2", []);
    await manager.setSwitch({ kind: "run", target: "run1", workspace: "T1" }, ANA);
    await store.prune({ nowMs: NOW, beforeMs: NOW });
    expect(await store.runById("T1", "run1")).toMatchObject({ runRevoked: true });
    expect(await store.runById("T1", "run2")).toMatchObject({ runRevoked: false });
    await store.prune({ nowMs: NOW + 1, beforeMs: NOW + 1 });
    expect([await store.switches(), (await store.changes({})).length]).toEqual([[], 1]);
  });

  test("a change that cannot be recorded is not made", async () => {
    await exec(location, "ALTER TABLE changes RENAME TO gone");
    await expect(store.setSwitch({ kind: "disabled" }, ANA)).rejects.toThrow();
    await expect(store.applyRules("T1", DEFAULT_RULES, 0, ANA)).rejects.toThrow();
    expect(await store.managerState("T1", "U1")).toMatchObject({ disabled: false, rulesVersion: 0 });
  });

  test("of two managers who apply rules at once, one is told that the rules have moved on", async () => {
    const other = await open(location);
    await store.openRun(run(), "key", []);
    const documents = times(6, (index) => ({ ...DEFAULT_RULES, deny: [`C${index}`] }));
    const applied = await Promise.all(
      documents.map((rules, i) => (i % 2 ? store : other).applyRules("T1", rules, 0, ANA)),
    );
    expect(applied.filter(Boolean)).toHaveLength(1);
    const first = documents[applied.indexOf(true)];
    expect(await store.runById("T1", "run1")).toMatchObject({ rules: first, rulesVersion: 1 });
    expect(await other.applyRules("T1", DEFAULT_RULES, 5, BEN)).toBe(false);
    expect(await other.applyRules("T1", DEFAULT_RULES, 1, BEN)).toBe(true);
    expect(await store.runById("T1", "run1")).toMatchObject({ rules: DEFAULT_RULES, rulesVersion: 2 });
    expect(await store.rulesHistory("T1", 9)).toStrictEqual([
      { version: 2, rules: DEFAULT_RULES, ...BEN },
      { version: 1, rules: first, ...ANA },
    ]);
    expect(await store.rulesHistory("T1", 1, 1)).toMatchObject([{ version: 1 }]);
    expect((await store.changes({})).map(({ target }) => target)).toEqual(["1", "2"]);
    expect(await store.managerState("T2", "U1")).toMatchObject({ rules: DEFAULT_RULES, rulesVersion: 0 });
  });

  test.each(["{", '{"deny":"C1"}', '{"newer_rule":true}', ""])(
    "the stored rules %j are unreadable",
    async (document) => {
      await store.applyRules("T1", DEFAULT_RULES, 0, ANA);
      expect((await store.managerState("T1", "U1")).rules).toEqual(DEFAULT_RULES);
      await exec(location, `UPDATE rules SET document = '${document}'`);
      expect(await store.managerState("T1", "U1")).toMatchObject({ rules: "unreadable", rulesVersion: 1 });
    },
  );

  test("a named key is found by its hash until it is removed", async () => {
    const key = { name: "bot", role: "host", ...ANA } as const;
    expect([await store.addKey(key, "hash"), await store.addKey(key, "other")]).toEqual([true, false]);
    expect([await store.keyByHash("hash"), await store.keyByHash("other")]).toEqual([key, undefined]);
    expect(await store.keys()).toEqual([key]);
    expect([await store.removeKey("bot", BEN), await store.removeKey("bot", BEN)]).toEqual([true, false]);
    expect(await store.keyByHash("hash")).toBeUndefined();
    expect((await store.changes({})).map(({ action }) => action)).toEqual(["add-key", "remove-key"]);
  });

  test("the use of Slack adds up by slot and by bucket, and is kept for a day", async () => {
    const use = (afterMs: number, calls = 2) => ({
      method: "users.info",
      atMs: NOW + afterMs,
      calls,
      limited: calls / 2,
    });
    await store.addSlackUse("T1", [use(0), use(0), use(55_000), use(60_000)]);
    await store.addSlackUse("T1", [use(0)]);
    await store.addSlackUse("T2", [use(0)]);
    expect(await store.slackUse("T1", NOW)).toEqual([use(0, 6), use(55_000), use(60_000)]);
    expect(await store.slackUse("T1", NOW, 60_000)).toEqual([use(0, 8), use(60_000)]);
    expect(await store.slackUse("T1", NOW + 55_001)).toEqual([use(60_000)]);
    await store.prune({ nowMs: NOW + 86_460_000, beforeMs: 0 });
    expect(await store.slackUse("T1", 0)).toEqual([use(60_000)]);
  });

  test("names are found by how they start, and a task's runs newest first", async () => {
    const names = ["Zoë", "zoo", "z%", "Ana"].map((name) => ({
      kind: "person" as const,
      id: name,
      name,
      seenAtMs: NOW,
    }));
    await store.saveNames("T1", names);
    expect(await store.namesByPrefix("T1", "person", "ZO", 9)).toEqual([names[1], names[0]]);
    expect(await store.namesByPrefix("T1", "person", "z%", 9)).toEqual([names[2]]);
    const runs = [run({ id: "run2", workspace: "T2", openedAtMs: NOW + 1 }), run()];
    for (const one of runs) await store.openRun(one, one.id, []);
    expect([await store.runsOfTask("task", 9), await store.runsOfTask("other", 9)]).toEqual([runs, []]);
    expect(await store.workspaces()).toEqual(["T1", "T2"]);
  });

  test("the audit trail keeps the host, counts and facts, and is filtered, paged and summed by them", async () => {
    const entries = [
      entry({ host: "bot", unknownLinks: 2, facts: { source: [1, true, null, "C1"] } }),
      entry({ run: "run2", maskedSecrets: 3, facts: "007" }),
      entry({ atMs: NOW + 1000, tool: "slack_file", rule: "denied", outcome: "refused", unknownLinks: 0 }),
    ];
    await store.record(TASK, call({ audit: entries }));
    for (const [filter, indexes] of [
      [{ workspace: "T1" }, [0, 1, 2]],
      [{ workspace: "T2" }, []],
      [{ run: "run2" }, [1]],
      [{ host: "bot" }, [0]],
      [{ tool: "slack_file" }, [2]],
      [{ rules: ["denied", "other"] as string[] }, [2]],
      [{ rules: [] as string[] }, []],
      [{ flagged: true }, [0, 1]],
    ] as const) {
      expect(unnumbered(await all(store.audit(filter)))).toStrictEqual(indexes.map((index) => entries[index]));
    }
    const newest = await store.auditPage({ untilMs: NOW + 1000 }, 2);
    expect(unnumbered(newest.entries)).toEqual([entries[2], entries[1]]);
    expect(await store.auditPage({ untilMs: NOW + 1000 }, 1, newest.next)).toEqual({
      entries: [{ ...entries[0], seq: 1 }],
    });
    expect(await store.auditTotals({})).toEqual({ unknownLinks: 2, maskedSecrets: 3 });
    expect(await store.auditTotals({ sinceMs: NOW + 1 })).toEqual({ unknownLinks: 0, maskedSecrets: 0 });
    const rulesOfRuns = async (filter, most = 10) => (await store.auditOfRuns(filter, most)).map(({ rule }) => rule);
    expect(await rulesOfRuns({ rules: ["denied"] })).toEqual(["public", "denied"]);
    expect(await rulesOfRuns({}, 2)).toEqual(["public", "denied"]);
    expect(await rulesOfRuns({ channel: "C0NONE" })).toEqual([]);
  });

  test("once a newer release has migrated the store, a running one stops and says why", async () => {
    await store.openRun(run(), "key", []);
    await store.probeWrite();
    await exec(location, "INSERT INTO readgate_schema VALUES (4)");
    const calls = () => [
      store.runByKey("T1", "key"),
      store.managerState("T1", "U1"),
      store.record(TASK, call()),
      store.probeWrite(),
    ];
    const allStop = () => Promise.all(calls().map((one) => expect(one).rejects.toThrow(/version 4.*Upgrade readgate/)));
    await allStop();
    await exec(location, "DROP TABLE switches");
    await allStop();
  });
});
