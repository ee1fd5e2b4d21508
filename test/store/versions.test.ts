import { readFile } from "node:fs/promises";
import { describe, expect, test } from "vitest";
import { searchTokenOf } from "../../src/app/search-grants.js";
import { DEFAULT_RULES } from "../../src/domain/rules.js";
import { openStore } from "../../src/store/index.js";
import { stores } from "../support/stores.js";
import { all, call, entry, NOW, open, PUBLIC, receipt, run, TASK } from "./samples.js";

/** What a version 1 server sends at the start of every call, and before it releases anything. */
const VERSION_1_SQL = [
  `SELECT id, revoked, (SELECT COUNT(*) FROM revoked_requesters r WHERE r.requester = runs.requester),
    (SELECT COUNT(*) FROM switches WHERE name = 'disabled') FROM runs`,
  "INSERT INTO markers (workspace, task, source, kind, private, shared) VALUES ('T1', 'other', 'C9', 'channel', 1, 0)",
];

const COLUMNS = {
  SQLite: `SELECT t.name AS t, c.name, c.type, c."notnull" FROM sqlite_schema t
    LEFT JOIN pragma_table_info(t.name) c ORDER BY 1, c.cid`,
  PostgreSQL: `SELECT table_name, column_name, data_type, is_nullable, collation_name FROM information_schema.columns
    WHERE table_schema = 'public' ORDER BY 1, ordinal_position`,
};

describe.each(stores)("$name", ({ name, fresh, exec, rows }) => {
  async function storeOfVersion(version: number) {
    const location = await fresh();
    for (const part of [name.toLowerCase(), "rows"]) {
      await exec(location, await readFile(new URL(`version-${version}/${part}.sql`, import.meta.url), "utf8"));
    }
    return location;
  }

  async function expectWhole(store: Awaited<ReturnType<typeof open>>, ofReceipt = {}) {
    const switches = { runRevoked: true, requesterRevoked: true, disabled: true };
    expect(await store.runByKey("T1", "key")).toMatchObject({ run: run(), ...switches });
    const traits = { ...PUBLIC, private: true };
    expect(await store.markers(TASK)).toEqual([
      { source: "C1", sightings: [{ source: "C1", seenAs: "origin" }] },
      { source: "C2", traits, sightings: [{ source: "C2", requester: "U1", traits, seenAs: "quoted" }] },
    ]);
    expect((await store.taskStatus(TASK)).known).toBe(true);
    expect(await store.receipts(TASK)).toEqual([receipt({ traits, ...ofReceipt })]);
    expect(await store.grants(TASK)).toEqual([
      { conversation: "C3", requester: "U1" },
      { conversation: "C2", thread: "1700000000.000100" },
    ]);
    expect(await store.knownUrls(TASK, ["cd"])).toEqual(new Set(["cd"]));
    expect(await store.namesByName("T1", "person", "ZOË")).toMatchObject([{ id: "U1", name: "Zoë", label: "guest" }]);
    expect(await store.pauses("T1", NOW)).toEqual(new Map([["users.info", NOW + 5000]]));
    expect(await store.takeQuota({ bucket: "b", wanted: 5, perMinute: 5, nowMs: NOW })).toMatchObject({ granted: 3 });
    await store.record(TASK, call({ audit: [entry()] }));
    expect(await all(store.audit({}))).toMatchObject([entry({ source: "C2", receipt: "receipt1" }), entry()]);
  }

  test("a store of version 1 opens whole, with no rules, and its switches can be undone", async () => {
    const store = await open(await storeOfVersion(1));
    await expectWhole(store);
    for (const one of await store.switches()) await store.clearSwitch(one, { by: "ana", atMs: NOW });
    const switches = { runRevoked: false, taskRevoked: false, requesterRevoked: false, disabled: false };
    const state = { run: run(), ...switches, rules: DEFAULT_RULES, rulesVersion: 0, bindings: [] };
    expect(await store.runByKey("T1", "key")).toStrictEqual(state);
  });

  test("a store of version 3 keeps its turns, sign-ins, guests and renamed channels", async () => {
    const store = await open(await storeOfVersion(3));
    const second = { workspace: "T1", task: "second" };
    const traits = { ...PUBLIC, shared: true, sharedWith: ["T8", "T9 invited"] };
    expect((await store.runByKey("T1", "key4")).run.turn).toEqual({ continues: "first", private: true });
    expect((await store.markers(second))[0].sightings).toEqual([
      { source: "C5", requester: "U2", seenAs: "origin", traits },
      { source: "C5", requester: "U3", seenAs: "rechecked", upTo: "receipt2", traits },
    ]);
    expect(await store.receipts(second)).toMatchObject([{ id: "receipt2", requester: "U2", traits }]);
    expect([await store.findToken("memory"), await store.findToken("share")]).toEqual([
      "first",
      { private: false, guests: ["U9"], named: ["U1"] },
    ]);
    expect((await store.managerState("T2", "U1")).rules).toMatchObject({ deny: ["#hr", "C6"], sharing: false });
    expect(Object.fromEntries(await store.guestFlags("T1", ["U2", "U9"], NOW - 1, NOW + 1))).toEqual({
      U2: false,
      U9: true,
    });
    expect(await store.accountListing("T1")).toMatchObject({ cursor: "next", listed: 2, total: 5 });
    expect((await store.runByKey("T1", "key5")).run.signIn).toEqual({ private: true });
    expect(await store.signIns.list({}, NOW)).toMatchObject([{ person: "U2", client: "Claude", private: true }]);
    expect(await store.signIns.findRecord("record", NOW)).toMatchObject({ sealed: "sealed record", signIn: "signed" });
    const account = { workspace: "T1", person: "U2" };
    expect(await searchTokenOf(store.signIns, "the secret of the version 3 fixture", account)).toMatchObject({
      token: "a person's token",
    });
  });

  test.each([2, 3])("a store of version %i opens whole", async (version) => {
    const store = await open(await storeOfVersion(version));
    await expectWhole(store, { extras: { name: "cd" } });
    expect(await store.runByKey("T1", "key")).toMatchObject({
      run: {
        priority: "background",
        waitSeconds: 60,
        channels: ["C7"],
        ids: true,
        host: "bot",
        sealedActionToken: "sealed",
      },
      taskRevoked: true,
      rules: { requesters: ["S1"], deny: ["#hr-*"], mask_secrets: false, trusted_links: ["example.com"] },
      bindings: [{ requester: "U2", destinations: ["C9"], expiresAtMs: NOW + 60_000 }],
    });
    expect(await store.keyByHash("ef")).toEqual({ name: "bot", role: "host", by: "ana", atMs: NOW });
    expect(await store.changes({ workspace: "T1" })).toMatchObject([{ action: "apply-rules", reason: "Pilot" }]);
    expect(await store.slackUse("T1", NOW)).toMatchObject([{ calls: 9, limited: 1 }]);
    expect((await all(store.audit({})))[0]).toMatchObject({
      host: "bot",
      unknownLinks: 2,
      maskedSecrets: 3,
      facts: [1],
    });
  });

  test("rules in force that do not count guests get a new version that does, and the history says why", async () => {
    const location = await storeOfVersion(2);
    const off = JSON.stringify({ ...DEFAULT_RULES, deny: ["#hr"], count_guests: false });
    const on = JSON.stringify(DEFAULT_RULES);
    await exec(
      location,
      `INSERT INTO rules VALUES ('T2', 1, 'ana', NULL, 1, '${on}'), ('T2', 2, 'ana', NULL, 2, '${off}'),
        ('T3', 1, 'ana', NULL, 1, '${off}'), ('T3', 2, 'ana', NULL, 2, '${on}')`,
    );
    const store = await open(location);
    const upgrade = { by: "readgate upgrade", reason: expect.stringContaining("counts guests by default") };
    expect(await store.rulesHistory("T2", 2)).toMatchObject([
      { version: 3, rules: { ...DEFAULT_RULES, deny: ["#hr"] }, ...upgrade },
      { version: 2, rules: { count_guests: false }, by: "ana" },
    ]);
    expect(await store.changes({ workspace: "T2" })).toMatchObject([
      { action: "apply-rules", target: "3", ...upgrade },
    ]);
    expect([(await store.rulesHistory("T1", 9)).length, (await store.rulesHistory("T3", 9)).length]).toEqual([1, 2]);
  });

  test("the newest fixture has the columns of a new store", async () => {
    const [fixture, created] = [await storeOfVersion(3), await fresh()];
    await open(created);
    expect(await rows(fixture, COLUMNS[name])).toEqual(await rows(created, COLUMNS[name]));
  });

  test("a version 1 server can neither start a call nor record one once the store is migrated", async () => {
    const location = await storeOfVersion(1);
    for (const sql of VERSION_1_SQL) await exec(location, sql);
    await open(location);
    for (const sql of VERSION_1_SQL)
      await expect(exec(location, sql)).rejects.toThrow(/no such|no column|does not exist/);
  });

  test("a migration that fails at its last step loses nothing, and the next start completes it", async () => {
    const location = await storeOfVersion(1);
    await exec(location, "ALTER TABLE receipts RENAME COLUMN detail TO hidden");
    await expect(openStore(location)).rejects.toThrow(/detail/);
    await exec(location, "ALTER TABLE receipts RENAME COLUMN hidden TO detail");
    expect(await rows(location, VERSION_1_SQL[0])).toHaveLength(1);
    await expectWhole(await open(location));
  });

  test("an older task belongs to the workspace that it read in, to none if it read in two, or else to its first", async () => {
    const location = await storeOfVersion(2);
    const runs = ["one T2 1", "one T1 2", "two T1 1", "two T2 2", "none T1 2", "none T2 1"].map((run) =>
      run.split(" "),
    );
    await exec(
      location,
      `INSERT INTO runs VALUES ${runs.map(([task, at, ms]) => `('${task}${at}', '${task}${at}', '${at}', '${task}', 'U1', 'direct', 'linked', '[]', 1, ${ms}, 9, '{}')`)};
      INSERT INTO markers VALUES ${["'T1', 'one'", "'T1', 'two'", "'T2', 'two'"].map((task) => `(${task}, 'C1', 'channel', 1, 0)`)}`,
    );
    const store = await open(location);
    const states = await Promise.all(runs.map(([task, at]) => store.runById(at, task + at)));
    expect(states.filter(({ taskElsewhere }) => !taskElsewhere).map(({ run }) => run.id)).toEqual(["oneT1", "noneT2"]);
  });

  test("what a version 1 task saw becomes sightings, which count as quoted only where a receipt covers it", async () => {
    const location = await storeOfVersion(1);
    const markers = {
      ORIGIN: "1, 1",
      MARKED: "1, 0",
      LISTED: "0, 0",
      PRUNED: "1, 0",
      WENT_PRIVATE: "1, 0",
      READ: "0, 1",
    };
    const read = (
      source: string,
      { run = "old", isPrivate = false, shared = false, items = { 1: "ab" } as object },
    ) => {
      const detail = JSON.stringify({
        traits: { kind: "channel", private: isPrivate, shared },
        kind: "history",
        items,
      });
      return `('${source}${run}', 'T1', 'old', '${source}', '${run}', 1, '${detail}')`;
    };
    await exec(
      location,
      `INSERT INTO runs VALUES ('old', 'k1', 'T1', 'old', 'U1', 'ORIGIN', 'linked', '[]', 1, 1, 2, 0),
        ('other', 'k2', 'T1', 'old', 'U2', 'READ', 'linked', '[]', 0, 1, 2, 0);
      INSERT INTO markers VALUES ${Object.entries(markers).map(([id, flags]) => `('T1', 'old', '${id}', 'channel', ${flags})`)};
      INSERT INTO receipts (id, workspace, task, source, run, at_ms, detail) VALUES ${[
        read("ORIGIN", { isPrivate: true }),
        read("LISTED", { items: {} }),
        read("PRUNED", { run: "gone", isPrivate: true }),
        read("WENT_PRIVATE", {}),
        read("READ", {}),
        read("READ", { run: "other", shared: true }),
      ]}`,
    );
    const migrated = await (await open(location)).markers({ workspace: "T1", task: "old" });
    expect(
      Object.fromEntries(migrated.map(({ source, traits }) => [source, `${+traits.private}, ${+traits.shared}`])),
    ).toEqual(markers);
    const inWords = ({ source, requester = "nobody", traits, seenAs }) =>
      [source, requester, ...["private", "shared"].filter((flag) => traits[flag]), seenAs].join(" ");
    expect(migrated.flatMap(({ sightings }) => sightings.map(inWords))).toEqual([
      "LISTED U1 unquoted",
      "MARKED nobody private unquoted",
      "ORIGIN nobody private shared unquoted",
      "ORIGIN U1 private quoted",
      "ORIGIN U1 private unquoted",
      "PRUNED nobody private quoted",
      "PRUNED nobody private unquoted",
      "READ U1 quoted",
      "READ U2 shared quoted",
      "WENT_PRIVATE nobody private unquoted",
      "WENT_PRIVATE U1 quoted",
    ]);
  });
});
