import { randomUUID } from "node:crypto";
import { mkdtemp, rm } from "node:fs/promises";
import { type AddressInfo, connect, createServer, type Socket } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";
import Database from "libsql";
import { onTestFinished } from "vitest";

export interface TestStore {
  name: "SQLite" | "PostgreSQL" | "PgBouncer";
  /** An empty location for `openStore` or READGATE_STORE. Call it in a test or `beforeEach`: it goes with the test. */
  fresh(): Promise<string>;
  /** Runs SQL behind the store's back. */
  exec(location: string, sql: string): Promise<void>;
  rows(location: string, sql: string): Promise<Record<string, unknown>[]>;
}

function onFile<T>(file: string, use: (db: Database.Database) => T): T {
  const db = new Database(file, { timeout: 5000 });
  try {
    return use(db);
  } finally {
    db.close();
  }
}

async function onServer(url: string, sql: string) {
  const { Client } = await import("pg");
  const client = new Client(url);
  await client.connect();
  return client.query(sql).finally(() => client.end());
}

export const sqlite: TestStore = {
  name: "SQLite",
  async fresh() {
    const folder = await mkdtemp(join(tmpdir(), "readgate-"));
    onTestFinished(() => rm(folder, { recursive: true, force: true }));
    return join(folder, "store.db");
  },
  exec: async (file, sql) => void onFile(file, (db) => db.exec(sql)),
  rows: async (file, sql) => onFile(file, (db) => db.prepare(sql).all() as Record<string, unknown>[]),
};

const postgresAt = (adminUrl: string): TestStore => ({
  name: "PostgreSQL",
  async fresh() {
    const database = `readgate_${randomUUID().replaceAll("-", "")}`;
    await onServer(adminUrl, `CREATE DATABASE ${database}`);
    onTestFinished(async () => void (await onServer(adminUrl, `DROP DATABASE ${database} WITH (FORCE)`)));
    const url = new URL(adminUrl);
    url.pathname = database;
    return url.href;
  },
  exec: async (url, sql) => void (await onServer(url, sql)),
  rows: async (url, sql) => (await onServer(url, sql)).rows,
});

const adminUrl = process.env.READGATE_TEST_POSTGRES;

/** Empty unless READGATE_TEST_POSTGRES holds an admin URL, as it does under `.ci/with-postgres`. */
export const postgresStores: TestStore[] = adminUrl ? [postgresAt(adminUrl)] : [];

/** For `describe.each(stores)("$name", ...)`. */
export const stores: TestStore[] = [sqlite, ...postgresStores];

const bouncerPort = process.env.READGATE_TEST_PGBOUNCER;

/** PostgreSQL behind PgBouncer in transaction mode. Empty unless `.ci/with-postgres` has found PgBouncer. */
export const bouncedStores: TestStore[] = (bouncerPort ? postgresStores : []).map((direct) => ({
  ...direct,
  name: "PgBouncer",
  fresh: async () => Object.assign(new URL(await direct.fresh()), { port: bouncerPort }).href,
}));

export interface Relay {
  /** The same database, through the relay. */
  url: string;
  /** Drops every connection, and each new one. */
  cut(): void;
  /** Keeps connections open and passes nothing on. Those that it swallowed bytes of stay silent for good. */
  hang(): void;
  restore(): void;
}

/** A loopback TCP relay in front of a test's PostgreSQL database, to stage outages. It closes with the test. */
export async function relayTo(databaseUrl: string): Promise<Relay> {
  const url = new URL(databaseUrl);
  const target = { host: url.hostname, port: Number(url.port || 5432) };
  const sockets = new Set<Socket>();
  let state: "up" | "cut" | "hung" = "up";

  function forward(from: Socket, to: Socket) {
    let silent = false;
    sockets.add(from);
    from.setNoDelay();
    from.on("data", (bytes) => {
      silent ||= state === "hung";
      if (!silent) to.write(bytes);
    });
    from.on("error", () => to.destroy());
    from.on("close", () => {
      sockets.delete(from);
      to.end();
    });
  }

  function cut() {
    state = "cut";
    for (const socket of sockets) socket.destroy();
  }

  const server = createServer((client) => {
    if (state === "cut") return void client.destroy();
    const database = connect(target);
    forward(client, database);
    forward(database, client);
  });
  await new Promise<void>((listening) => server.listen(0, "127.0.0.1", listening));
  onTestFinished(() => {
    cut();
    server.close();
  });
  url.host = `127.0.0.1:${(server.address() as AddressInfo).port}`;
  return {
    url: url.href,
    cut,
    hang() {
      state = "hung";
    },
    restore() {
      state = "up";
    },
  };
}
