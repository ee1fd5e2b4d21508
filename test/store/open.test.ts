import { once } from "node:events";
import { mkdir, readFile, stat, writeFile } from "node:fs/promises";
import { createServer } from "node:net";
import { dirname, join } from "node:path";
import { TLSSocket } from "node:tls";
import { inspect } from "node:util";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { SetupError } from "../../src/domain/result.js";
import { openStore } from "../../src/store/index.js";
import { selfSigned } from "../support/proxy.js";
import { postgresStores, relayTo, sqlite, stores } from "../support/stores.js";
import { call, open, run, seen, TASK, times } from "./samples.js";

async function expectUnusable(location: string, cause: RegExp) {
  const error = await openStore(location).catch((thrown) => thrown);
  expect(error).toBeInstanceOf(SetupError);
  expect(error.message).toMatch(cause);
  expect(error.message).not.toContain("\n");
  expect(inspect(error)).not.toContain("hunter2");
}

describe.each(stores)("$name", ({ fresh, exec }) => {
  test("a newer schema is refused", async () => {
    const location = await fresh();
    await open(location);
    await exec(location, "INSERT INTO readgate_schema VALUES (4)");
    await expectUnusable(location, /version 4.*Upgrade readgate/);
  });

  test("another program's database is refused", async () => {
    const location = await fresh();
    await exec(location, "CREATE TABLE orders (id INTEGER)");
    await expectUnusable(location, /another program's tables.*READGATE_STORE/);
  });
});

test.each(["mysql://user:hunter2@127.0.0.1/db", "postgres:/user:hunter2@127.0.0.1/db"])(
  "%s is not taken for a file",
  (location) => expectUnusable(location, /file path or a postgres:\/\/ URL/),
);

test("PostgreSQL with sslmode=require and a certificate of its own gets the remedy, and no warning", async () => {
  const { key, cert } = selfSigned();
  const server = createServer((socket) =>
    socket.once("data", () => {
      socket.write("S");
      new TLSSocket(socket, { isServer: true, key, cert }).on("error", () => {});
    }),
  );
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => void server.close());
  const warn = vi.spyOn(process, "emitWarning");
  const url = `postgres://user:hunter2@127.0.0.1:${server.address().port}/db?sslmode=require`;
  await expectUnusable(url, /certificate is not trusted.*sslrootcert=FILE.*sslmode=no-verify/);
  expect(warn).not.toHaveBeenCalled();
});

describe("a SQLite file", () => {
  test("is for its owner alone, as are its folder and its log", async () => {
    const folder = join(dirname(await sqlite.fresh()), "state");
    await open(join(folder, "store.db"));
    const modes = ["", "store.db", "store.db-wal"].map(async (name) => (await stat(join(folder, name))).mode & 0o777);
    expect(await Promise.all(modes)).toEqual([0o700, 0o600, 0o600]);
  });

  test("that is not ours is left as it was", async () => {
    const [text, database] = [await sqlite.fresh(), await sqlite.fresh()];
    await writeFile(text, "Someone's notes.\n".repeat(100));
    await sqlite.exec(database, "CREATE TABLE orders (id INTEGER)");
    const before = [await readFile(text), await readFile(database)];
    await expectUnusable(text, /not a database.*READGATE_STORE/);
    await expectUnusable(database, /another program/);
    expect([await readFile(text), await readFile(database)]).toEqual(before);
  });

  test("cannot be a folder, or lie under a file", async () => {
    const [folder, file] = [await sqlite.fresh(), await sqlite.fresh()];
    await mkdir(folder);
    await writeFile(file, "");
    await expectUnusable(folder, /store\.db.*not a regular file/);
    await expectUnusable(join(file, "state", "store.db"), /not a directory/);
  });
});

describe.each(postgresStores)("a $name server", ({ fresh, exec }) => {
  test("that cannot be used is explained without the password", async () => {
    const location = await fresh();
    const changed = (parts: Partial<URL>) => Object.assign(new URL(location), parts).href;
    await expectUnusable(changed({ password: "hunter2" }), /refused the login/);
    await expectUnusable(changed({ pathname: "hunter2" }), /does not exist/);
    await expectUnusable("postgres://user:hunter2@127.0.0.1:port/db", /not a valid URL/);
    await expectUnusable(`${location}?sslmode=require`, /does not offer TLS.*sslmode/);
    await expectUnusable(`${location}?sslmode=require&sslrootcert=hunter2.pem`, /does not exist. Check sslrootcert/);
    const relay = await relayTo(changed({ password: "hunter2" }));
    relay.cut();
    await expectUnusable(relay.url, /Check the server/);
    relay.hang();
    await expectUnusable(relay.url, /did not answer in time/);
  });

  test.each([
    ["default_transaction_read_only=on", /read-only/],
    ["role=pg_monitor", /lacks a privilege/],
  ])("is refused at the start with %s", async (setting, cause) => {
    const location = await fresh();
    await open(location);
    await expectUnusable(`${location}?options=${encodeURIComponent(`-c ${setting}`)}`, cause);
  });

  test("can keep the store in a schema of its own, beside other tables", async () => {
    const location = await fresh();
    await exec(location, "CREATE TABLE runs (id INTEGER); CREATE SCHEMA readgate");
    const store = await open(`${location}?options=-c%20search_path%3Dreadgate`);
    await store.openRun(run(), "key", []);
    expect(await store.runById("T1", "run1")).toMatchObject({ run: run() });
  });

  test.each(["cut", "hang"] as const)("behind a %s rejects calls, and serves again once it is back", async (outage) => {
    const relay = await relayTo(await fresh());
    const store = await open(relay.url);
    await Promise.all(times(10, () => store.markers(TASK)));
    const marking = call({ markers: [seen("C1")] });
    relay[outage]();
    const calls = times(15, () => [store.record(TASK, marking), store.runById("T1", "run1")]).flat();
    expect(new Set((await Promise.allSettled(calls)).map(({ status }) => status))).toEqual(new Set(["rejected"]));
    relay.restore();
    await vi.waitFor(() => store.record(TASK, marking), 15_000);
    expect(await store.markers(TASK)).toMatchObject([{ source: "C1" }]);
  });

  test("that drops its connections is reported without the password", async () => {
    const relay = await relayTo(await fresh());
    const observer = { decision: vi.fn(), toolCall: vi.fn(), slackCall: vi.fn(), error: vi.fn(), storeFailed: vi.fn() };
    const store = await openStore(relay.url, observer);
    onTestFinished(() => store.close());
    relay.cut();
    await expect(store.markers(TASK)).rejects.toThrow();
    expect(observer.storeFailed).toHaveBeenCalledOnce();
    const reported = inspect(observer.storeFailed.mock.calls, { depth: null, showHidden: true });
    expect(reported).not.toContain(new URL(relay.url).password);
  });
});
