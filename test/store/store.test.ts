import fc from "fast-check";
import { beforeEach, describe, expect, test } from "vitest";
import { DEFAULT_RULES } from "../../src/domain/rules.js";
import { bouncedStores, stores } from "../support/stores.js";
import { revokeRequester } from "../support/switches.js";
import { all, call, entry, NOW, open, PUBLIC, receipt, run, seen, TASK, times, unnumbered } from "./samples.js";

describe.each([...stores, ...bouncedStores])("$name", ({ fresh, rows }) => {
  let location: string;
  let store: Awaited<ReturnType<typeof open>>;
  beforeEach(async () => {
    location = await fresh();
    store = await open(location);
  });

  test("a run is found by its id or its key, in its own workspace only", async () => {
    await store.openRun(run(), "key", [seen("C1")]);
    const switches = { runRevoked: false, taskRevoked: false, requesterRevoked: false, disabled: false };
    const state = { run: run(), ...switches, rules: DEFAULT_RULES, rulesVersion: 0, bindings: [] };
    expect(await store.runById("T1", "run1")).toStrictEqual(state);
    expect(await store.runByKey("T1", "key")).toStrictEqual(state);
    expect(await store.runById("T2", "run1")).toBeUndefined();
    expect(await store.runByKey("T2", "key")).toBeUndefined();
    expect(await store.markers(TASK)).toMatchObject([{ source: "C1" }]);
    await store.setExpiry("run1", NOW + 1);
    expect((await store.runById("T1", "run1"))?.run.expiresAtMs).toBe(NOW + 1);
  });

  test("a marker only ever tightens, within a record and across them", async () => {
    const traits = fc.record({ kind: fc.constant("channel" as const), private: fc.boolean(), shared: fc.boolean() });
    const records = fc.array(fc.array(fc.option(traits, { nil: undefined }), { minLength: 1, maxLength: 3 }), {
      minLength: 1,
      maxLength: 3,
    });
    let tasks = 0;
    const property = fc.asyncProperty(records, async (lists) => {
      const task = { workspace: "T1", task: `task${tasks++}` };
      for (const list of lists) {
        await store.record(task, call({ markers: list.map((traits) => seen("C1", { traits })) }));
      }
      const known = lists.flat().filter((one) => one !== undefined);
      const merged = { ...PUBLIC, private: known.some((one) => one.private), shared: known.some((one) => one.shared) };
      const markers = await store.markers(task);
      expect(markers.map(({ traits }) => traits)).toEqual([known.length > 0 ? merged : undefined]);
    });
    await fc.assert(property, { seed: 1, numRuns: 60 });
  });

  test("known traits replace unknown ones, and then stay", async () => {
    const traits = { kind: "group_dm", private: true, shared: false } as const;
    for (const marker of [{}, { traits }, {}, { traits: PUBLIC }]) {
      await store.record(TASK, call({ markers: [seen("G1", marker)] }));
    }
    expect(await store.markers(TASK)).toMatchObject([{ source: "G1", traits }]);
  });

  test("receipts come back whole and oldest first", async () => {
    const file = receipt({ id: "b", source: "C3", kind: "file", thread: "1.10", message: "2.20", permalink: "p" });
    const receipts = [receipt({ id: "c" }), file, receipt({ id: "a", kind: "listing", items: {} })];
    await store.record(TASK, call({ receipts }));
    expect(await store.receipts(TASK)).toStrictEqual(receipts);
    expect(await store.receipts(TASK, "C3")).toStrictEqual([file]);
    expect(await store.receiptsById(["b", "missing"])).toStrictEqual([file]);
  });

  test("grants come back once each, the last given first", async () => {
    const thread = { conversation: "C1", thread: "1700000000.000100" };
    const channel = { conversation: "C2", requester: "U1" };
    await store.record(TASK, call({ grants: [thread, thread, channel] }));
    expect(await store.grants(TASK)).toStrictEqual([channel, thread]);
    await store.record(TASK, call({ grants: [thread] }));
    expect(await store.grants(TASK)).toStrictEqual([thread, channel]);
    expect(await store.grants(TASK, "C2")).toStrictEqual([channel]);
  });

  test("a record may hold more URLs than a statement has parameters", async () => {
    const hashes = times(70_000, (index) => `hash${index}`);
    await store.record(TASK, call({ urlHashes: [...hashes, "hash0"] }));
    expect(await store.knownUrls(TASK, ["hash69999", "other"])).toEqual(new Set(["hash69999"]));
  });

  test("a task is not seen from another task or workspace", async () => {
    const grants = [{ conversation: "C1", requester: "U1" }];
    await store.record(TASK, call({ markers: [seen("C1")], receipts: [receipt()], grants, urlHashes: ["h"] }));
    for (const other of [{ workspace: "T2" }, { task: "TASK" }, { task: "task " }]) {
      const task = { ...TASK, ...other };
      const found = [store.markers(task), store.receipts(task), store.grants(task), store.knownUrls(task, ["h"])];
      expect(await Promise.all(found)).toEqual([[], [], [], new Set()]);
    }
  });

  test.each(["会議 👩‍👩‍👧 שלום", `'"; DROP TABLE runs; -- $1 ?1 \\u0000 %`, "007", "1e3", "null", '["a"]'])(
    "the task id %j stays the same text",
    async (id) => {
      const task = { workspace: "T1", task: id };
      await store.openRun(run(task), "key", []);
      await store.record(task, call({ markers: [seen("C1")], audit: [entry({ task: id })] }));
      expect((await store.runById("T1", "run1"))?.run.task).toBe(id);
      expect(await store.markers(task)).toHaveLength(1);
      expect(unnumbered(await all(store.audit({ task: id })))).toStrictEqual([entry({ task: id })]);
    },
  );

  test("a record that fails leaves nothing, and the next one works", async () => {
    const markers = [seen("C1")];
    const twice = call({ markers, receipts: [receipt(), receipt()], audit: [entry()] });
    await expect(store.record(TASK, twice)).rejects.toThrow(/unique/i);
    expect(await store.markers(TASK)).toEqual([]);
    await store.record(TASK, call({ markers, receipts: [receipt()], audit: [entry()] }));
    expect(await all(store.audit({}))).toHaveLength(1);
  });

  test("writers that touch the same rows in opposite order all succeed", async () => {
    const ids = times(200, (index) => `C${index}`);
    const writes = times(16, (index) => {
      const order = index % 2 ? ids : ids.toReversed();
      const markers = order.map((source) => seen(source, { traits: { ...PUBLIC, private: index === 7 } }));
      const grants = order.map((conversation) => ({ conversation, requester: "U1" }));
      const names = order.map((id) => ({ kind: "channel" as const, id, name: id, seenAtMs: NOW }));
      return [store.record(TASK, call({ markers, grants, urlHashes: order })), store.saveNames("T1", names)];
    });
    await Promise.all(writes.flat());
    expect((await store.markers(TASK)).filter(({ traits }) => traits?.private)).toHaveLength(200);
  });

  test("a quota is a sliding minute that grants what is left and names the wait", async () => {
    const step = fc.record({
      gapMs: fc.constantFrom(0, 1, 999, 20_000, 59_999, 60_000),
      wanted: fc.nat(4),
      perMinute: fc.constantFrom(5, 5, 5, 2),
    });
    let buckets = 0;
    const property = fc.asyncProperty(fc.array(step, { maxLength: 20, size: "max" }), async (steps) => {
      const bucket = `bucket${buckets++}`;
      let nowMs = NOW;
      let used: number[] = [];
      for (const { gapMs, wanted, perMinute } of steps) {
        nowMs += gapMs;
        used = used.filter((atMs) => atMs > nowMs - 60_000);
        const granted = Math.max(0, Math.min(wanted, perMinute - used.length));
        used.push(...times(granted, () => nowMs));
        const retryAfterSeconds =
          granted < wanted ? Math.ceil((Number(used.at(-perMinute)) + 60_000 - nowMs) / 1000) : 0;
        expect(await store.takeQuota({ bucket, wanted, perMinute, nowMs })).toEqual({ granted, retryAfterSeconds });
        if (wanted === 4) await store.prune({ nowMs, beforeMs: 0 });
      }
    });
    await fc.assert(property, { seed: 1, numRuns: 40 });
  });

  test("a caller whose clock is behind gets no extra quota", async () => {
    const take = (nowMs: number) => store.takeQuota({ bucket: "b", wanted: 2, perMinute: 5, nowMs });
    const grants = [await take(NOW), await take(NOW - 500), await take(NOW - 900), await take(NOW + 1)];
    expect(grants.map(({ granted }) => granted)).toEqual([2, 2, 1, 0]);
  });

  test("the later end of a pause wins", async () => {
    await store.pause("T1", "users.info", NOW + 20);
    await store.pause("T1", "users.info", NOW + 10);
    expect(await store.pauses("T1", NOW)).toEqual(new Map([["users.info", NOW + 20]]));
    expect(await store.pauses("T1", NOW + 20)).toEqual(new Map());
    expect(await store.pauses("T2", NOW)).toEqual(new Map());
  });

  test("a later name replaces the earlier one", async () => {
    const renamed = { kind: "person", id: "U1", name: "Lee", seenAtMs: NOW + 1 } as const;
    const guest = { ...renamed, name: "Dana", label: "guest", seenAtMs: NOW } as const;
    await store.saveNames("T1", [guest]);
    expect(await store.namesById("T1", ["U1", "U2"])).toStrictEqual([guest]);
    await store.saveNames("T1", [guest, renamed]);
    expect(await store.namesById("T1", ["U1"])).toStrictEqual([renamed]);
    expect(await store.namesByName("T1", "person", "Dana")).toEqual([]);
    expect(await store.namesById("T2", ["U1"])).toEqual([]);
  });

  test("a name matches in any case and script: ten at most, the newest first", async () => {
    const people = times(12, (age) => ({ kind: "person" as const, id: `U${age}`, name: "Éва", seenAtMs: NOW - age }));
    await store.saveNames("T1", people);
    expect(await store.namesByName("T1", "person", "éВА")).toEqual(people.slice(0, 10));
    expect(await store.namesByName("T1", "channel", "éВА")).toEqual([]);
  });

  test("a name with NUL or half an emoji is still saved", async () => {
    await store.saveNames("T1", [{ kind: "app", id: "B1", name: "a\0b\ud83d", seenAtMs: NOW }]);
    expect(await store.namesByName("T1", "app", "a\0b\ud83d")).toMatchObject([{ name: "ab\ufffd" }]);
  });

  test("a name that only spells out the escape for half an emoji is saved as it was typed", async () => {
    const name = String.raw`\ud83d \\ud83d 😀`;
    await store.saveNames("T1", [{ kind: "app", id: "B1", name: `${name}\\\ud83d`, seenAtMs: NOW }]);
    expect(await store.namesById("T1", ["B1"])).toMatchObject([{ name: `${name}\\\ufffd` }]);
  });

  test("the audit trail is filtered and counted", async () => {
    const refusal = { outcome: "refused", rule: "no-access" } as const;
    const entries = [
      entry({ source: "C2", receipt: "receipt1" }),
      entry({ ...refusal, atMs: NOW + 1, requester: "U2", source: "C3" }),
      entry({ ...refusal, atMs: NOW + 2, task: "other", source: "C3", destination: "C2" }),
      entry({ ...refusal, atMs: NOW + 3, source: "C4" }),
      entry({ ...refusal, atMs: NOW + 4 }),
    ];
    await store.record(TASK, call({ audit: entries.toReversed() }));
    for (const [filter, indexes] of [
      [{}, [0, 1, 2, 3, 4]],
      [{ requester: "U2" }, [1]],
      [{ task: "other" }, [2]],
      [{ channel: "C2" }, [0, 2]],
      [{ channel: "C2", outcome: "refused" }, [2]],
      [{ sinceMs: NOW + 1, untilMs: NOW + 2 }, [1, 2]],
    ] as const) {
      expect(unnumbered(await all(store.audit(filter)))).toStrictEqual(indexes.map((index) => entries[index]));
    }
    expect(await store.auditByRule({})).toEqual([
      { ...refusal, count: 4 },
      { rule: "public", outcome: "allowed", count: 1 },
    ]);
    expect(await store.auditBySource({}, "no-access", 1)).toEqual([{ source: "C3", count: 2 }]);
    expect(await store.auditBySource({ task: "task" }, "no-access", 5)).toHaveLength(2);
  });

  test("paging the audit trail loses and repeats nothing, even within one millisecond", async () => {
    const entries = times(2500, (messages) => entry({ messages }));
    await store.record(TASK, call({ audit: entries }));
    expect(unnumbered(await all(store.audit({ sinceMs: NOW })))).toEqual(entries);
    for (const last of [0, 1, 1000, 1001, 9999]) {
      expect(unnumbered(await all(store.audit({}, last)))).toEqual(entries.slice(Math.max(0, 2500 - last)));
    }
  });

  test("pruning drops what has ended, and never what a task has seen", async () => {
    const grants = [{ conversation: "C1", requester: "U1" }];
    const audit = [...times(1200, () => entry({ atMs: NOW - 1 })), entry()];
    await store.openRun(run({ expiresAtMs: NOW - 1 }), "old", [seen("C1")]);
    await store.openRun(run({ id: "run2", expiresAtMs: NOW }), "new", []);
    await store.record(TASK, call({ receipts: [receipt({ atMs: 1 })], grants, urlHashes: ["h"], audit }));
    await revokeRequester(store, "U1");
    for (const age of [0, 1]) {
      await store.saveNames("T1", [{ kind: "person", id: `U${age}`, name: "Dana", seenAtMs: NOW - age }]);
      await store.takeQuota({ bucket: `b${age}`, wanted: 1, perMinute: 1, nowMs: NOW - 59_999 - age });
      await store.pause("T1", `method${age}`, NOW + 1 - age);
    }
    await store.prune({ nowMs: NOW, beforeMs: NOW });
    for (const table of ["runs", "audit", "names", "quota", "pauses", "markers", "receipts", "grants", "urls"]) {
      expect(await rows(location, `SELECT * FROM ${table}`), table).toHaveLength(1);
    }
    expect(await store.runByKey("T1", "new")).toMatchObject({ requesterRevoked: true });
  });

  test("closing ends a prune quietly, and later calls reject", async () => {
    await store.record(TASK, call({ audit: times(3000, () => entry()) }));
    const pruning = store.prune({ nowMs: NOW, beforeMs: NOW + 1 });
    await store.close();
    await pruning;
    await expect(store.markers(TASK)).rejects.toThrow();
    await expect(store.record(TASK, call())).rejects.toThrow();
  });
});
