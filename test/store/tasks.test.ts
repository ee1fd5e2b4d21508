import { beforeEach, describe, expect, test } from "vitest";
import { stores } from "../support/stores.js";
import { call, NOW, open, PUBLIC, receipt, run, seen, TASK } from "./samples.js";

const PRIVATE = { ...PUBLIC, private: true };
const taskOf = (task: string) => ({ workspace: "T1", task });

describe.each(stores)("$name", ({ fresh }) => {
  let store: Awaited<ReturnType<typeof open>>;
  beforeEach(async () => {
    store = await open(await fresh());
  });

  /** A turn that has read the source `C` + its name. */
  async function turn(task: string, continues?: string) {
    const opened = run({ id: task, task, turn: { continues } });
    await store.openRun(opened, task, [seen("C1", { traits: PUBLIC })], true);
    const source = `C${task}`;
    const grants = [
      { conversation: "C1", requester: "U1" },
      { conversation: source, requester: "U1" },
    ];
    const receipts = [receipt({ id: task, source, kind: task === "a" ? "file" : "thread" })];
    await store.record(
      opened,
      call({ markers: [seen(source, { seenAs: "quoted" })], receipts, grants, urlHashes: [task] }),
    );
    return opened;
  }

  async function knowledgeOf(task: string) {
    const ref = taskOf(task);
    return {
      markers: (await store.markers(ref)).map(({ source, sightings }) => `${source} ${sightings.length}`),
      receipts: (await store.receipts(ref)).map(({ id }) => id),
      count: await store.receiptCount(ref),
      grants: (await store.grants(ref)).map(({ conversation }) => conversation),
      urls: [...(await store.knownUrls(ref, ["a", "b", "c", "d"]))].sort(),
      files: [...(await store.sourcesOfFiles(ref))],
    };
  }

  test("a turn has seen all that the turns before it have, and nothing of a sibling or a later one", async () => {
    for (const [task, continues] of [["a"], ["b", "a"], ["c", "a"], ["d", "b"]]) await turn(task, continues);
    expect(await knowledgeOf("d")).toEqual({
      markers: ["C1 1", "Ca 1", "Cb 1", "Cd 1"],
      receipts: ["a", "b", "d"],
      count: 3,
      grants: ["Cd", "C1", "Cb", "Ca"],
      urls: ["a", "b", "d"],
      files: ["Ca"],
    });
    expect(await knowledgeOf("c")).toMatchObject({ receipts: ["a", "c"] });
    expect(await knowledgeOf("a")).toMatchObject({ receipts: ["a"] });
    expect(await store.markers({ workspace: "T2", task: "d" })).toEqual([]);
  });

  test("what a sign-in has seen is pruned with its run, and what a host's task has seen never is", async () => {
    const tasks = { ended: [{ private: false }, NOW], live: [{ private: true }, NOW + 2], hosts: [undefined, NOW] };
    for (const [task, [signIn, expiresAtMs]] of Object.entries(tasks)) {
      const opened = run({ id: task, task, signIn, expiresAtMs, host: '"signIn":{' });
      await store.openRun(opened, task, [], true);
      await store.record(opened, call({ markers: [seen("C1")], receipts: [receipt({ id: task })], urlHashes: ["a"] }));
    }
    await store.prune({ nowMs: NOW + 1, beforeMs: NOW + 1 });
    expect(await knowledgeOf("ended")).toMatchObject({ markers: [], receipts: [], urls: [] });
    for (const task of ["live", "hosts"])
      expect(await knowledgeOf(task)).toMatchObject({ markers: ["C1 1"], receipts: [task], urls: ["a"] });
  });

  test("a turn that is settled without its history forgets the turns before it", async () => {
    await turn("a");
    await store.settleTurn({ ...(await turn("b", "a")), turn: { private: true } });
    expect(await knowledgeOf("b")).toMatchObject({ receipts: ["b"], files: [] });
    expect((await store.runById("T1", "b"))?.run.turn).toEqual({ private: true });
  });

  test("revoking a turn's task shows in every later turn", async () => {
    for (const [task, continues] of [["a"], ["b", "a"], ["c", "b"]]) await turn(task, continues);
    await store.setSwitch({ kind: "task", target: "b" }, { by: "ana", atMs: NOW });
    const statuses = await Promise.all(["a", "b", "c", "none"].map((task) => store.taskStatus(taskOf(task))));
    expect(statuses.map(({ revoked }) => revoked)).toEqual([false, true, true, false]);
  });

  test("a task is known once the server has named it or marked it, in its own workspace", async () => {
    await store.openRun(run(), "key", []);
    await store.openRun(run({ id: "run2", workspace: "T2" }), "key2", [], true);
    await store.knowTask({ ...TASK, workspace: "T2" });
    expect((await store.taskStatus(TASK)).known).toBe(false);
    await store.knowTask(TASK);
    expect((await store.taskStatus(TASK)).known).toBe(true);
    const states = [await store.runById("T1", "run1"), await store.runById("T2", "run2")];
    expect(states.map(({ taskElsewhere }) => taskElsewhere)).toEqual([undefined, true]);
  });

  test("each distinct sighting is kept once, and a recheck neither makes a marker nor tightens one", async () => {
    const sightings = [
      seen("C1", {
        requester: "U1",
        seenAs: "quoted",
        traits: { ...PUBLIC, shared: true, sharedWith: ["T8", "T9 invited"] },
      }),
      seen("C1", { requester: "U2", seenAs: "rechecked", traits: PRIVATE, upTo: "r1" }),
    ];
    const stray = seen("C2", { seenAs: "rechecked", traits: PRIVATE, upTo: "r2" });
    await store.record(TASK, call({ markers: [...sightings, ...sightings, stray] }));
    await store.prune({ nowMs: NOW * 2, beforeMs: NOW * 2 });
    expect(await store.markers(TASK)).toStrictEqual([{ source: "C1", traits: { ...PUBLIC, shared: true }, sightings }]);
  });

  test("a token is kept once, and until its expiry if it has one", async () => {
    const kept = await Promise.all([1, 2, 3, 4].map(() => store.keepToken("share", { guests: ["U1"] }, NOW)));
    expect(kept.filter(Boolean)).toHaveLength(1);
    await store.keepToken("memory", "task");
    const found = () => Promise.all(["share", "memory", "other"].map((hash) => store.findToken(hash)));
    await store.prune({ nowMs: NOW - 1, beforeMs: NOW * 2 });
    expect(await found()).toEqual([{ guests: ["U1"] }, "task", undefined]);
    await store.prune({ nowMs: NOW, beforeMs: NOW * 2 });
    expect(await found()).toEqual([undefined, "task", undefined]);
  });
});
