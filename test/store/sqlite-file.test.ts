import { copyFileSync, existsSync, renameSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import Database from "libsql";
import { expect, onTestFinished, test, vi } from "vitest";
import { SAMPLE } from "../../src/sandbox/index.js";
import { overStdio, world } from "../support/server.js";
import { sqlite } from "../support/stores.js";
import { call, open, run, seen, TASK } from "./samples.js";

const marking = (source: string) => call({ markers: [seen(source)] });
const checkpoint = (file: string) => sqlite.exec(file, "PRAGMA wal_checkpoint(TRUNCATE)");

test("while another connection holds the lock, reads go on, the probe says so, and a write waits its turn", async () => {
  const file = await sqlite.fresh();
  const store = await open(file);
  await store.openRun(run(), "key", []);
  const other = new Database(file);
  onTestFinished(() => void other.close());
  other.exec("BEGIN IMMEDIATE");
  const written = store.record(TASK, marking("C1"));
  expect(await store.runByKey("T1", "key")).toMatchObject({ run: run() });
  await expect(store.probeWrite()).rejects.toThrow(/locked by another process/);
  // This thread holds the lock, so a write that blocked it could never succeed.
  other.exec("COMMIT");
  await written;
  expect(await store.markers(TASK)).toMatchObject([{ source: "C1" }]);
});

test.each<[string, (file: string, files: { backup: string; another: string }) => unknown]>([
  ["deleted", (file) => rmSync(file)],
  ["robbed of its log", (file) => rmSync(`${file}-wal`)],
  ["replaced by a rename", (file, { backup }) => renameSync(backup, file)],
  ["copied over with a backup", (file, { backup }) => copyFileSync(backup, file)],
  ["copied over with another store", (file, { another }) => copyFileSync(another, file)],
  ["emptied", (file) => writeFileSync(file, "")],
  ["restored through SQLite", (file) => sqlite.exec(file, "UPDATE probe SET writes = 1")],
])("a store that is %s records nothing more, and says why", async (_how, replace) => {
  const [file, backup, another] = [await sqlite.fresh(), await sqlite.fresh(), await sqlite.fresh()];
  const [store, busier] = [await open(file), await open(another)];
  await store.record(TASK, marking("C1"));
  await sqlite.exec(file, `VACUUM INTO '${backup}'`);
  await store.record(TASK, marking("C2"));
  for (let n = 0; n < 9; n++) await busier.probeWrite();
  await Promise.all([checkpoint(file), checkpoint(another)]);
  await store.record(TASK, marking("C3"));

  await replace(file, { backup, another });
  await expect(store.record(TASK, marking("C4"))).rejects.toThrow(/deleted or replaced/);
  await expect(store.markers(TASK)).rejects.toThrow(/deleted or replaced/);
  await expect(store.probeWrite()).rejects.toThrow(/deleted or replaced/);
});

test("checkpoints, a vacuum and a symbolic link are not taken for a replacement", async () => {
  const [file, link] = [await sqlite.fresh(), await sqlite.fresh()];
  const direct = await open(file);
  symlinkSync(file, link);
  const linked = await open(link);
  for (const [n, sql] of ["PRAGMA wal_checkpoint", "VACUUM", "PRAGMA wal_checkpoint(TRUNCATE)", "SELECT 1"].entries()) {
    await direct.record(TASK, marking(`C${n}`));
    await sqlite.exec(file, sql);
    await linked.record(TASK, marking(`D${n}`));
  }
  expect(await direct.markers(TASK)).toHaveLength(8);
});

test.each([
  ["deleted", (file) => rmSync(file), "deleted or replaced"],
  [
    "migrated by a newer release",
    (file) => sqlite.exec(file, "INSERT INTO readgate_schema VALUES (4)"),
    "Upgrade readgate",
  ],
])("a server whose store is %s releases nothing, and logs why", async (_how, change, logged) => {
  const { env } = await world();
  const server = await overStdio(env);
  const opened = await server.open({ origin: "C0FRONT" });
  await change(env.READGATE_STORE);
  expect((await opened.read("slack_thread", { link: SAMPLE.thread.link })).error).toBe("retry_later");
  await expect.poll(() => server.stderr()).toContain(logged);
});

test("a path that begins with ~/ is in the home folder", async () => {
  const home = dirname(await sqlite.fresh());
  vi.stubEnv("HOME", home);
  onTestFinished(() => void vi.unstubAllEnvs());
  expect(await (await open("~/state/store.db")).locate()).toBe(join(home, "state", "store.db"));
  expect(existsSync(join(home, "state", "store.db"))).toBe(true);
});
