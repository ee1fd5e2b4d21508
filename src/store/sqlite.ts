import { accessSync, constants, mkdirSync, statSync, writeFileSync } from "node:fs";
import { dirname, resolve } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import Database from "libsql";
import { SetupError } from "../domain/result.js";
import type { Dialect, Driver, IfAbsent, Statement, WriteOptions } from "./driver.js";
import { migrate, NoStoreError, schemaVersion } from "./schema.js";

const BUSY_TIMEOUT_MS = 5000;
const WAL_RETRY_MS = 20;

const dialect: Dialect = {
  text: "TEXT",
  serial: "INTEGER PRIMARY KEY",
  keyed: " WITHOUT ROWID",
  least: "MIN",
  greatest: "MAX",
  elements: (param) => `json_each(${param})`,
  among: (param) => `IN (SELECT value FROM json_each(${param}))`,
  deleteSome: ({ table, key, age, test, most }) =>
    `DELETE FROM ${table} WHERE (${key}) IN (SELECT ${key} FROM ${table} WHERE ${age} ${test} LIMIT ${most}) RETURNING 1`,
  tables: "SELECT name FROM sqlite_schema WHERE type = 'table'",
};

const codeOf = (cause: unknown): string => (cause instanceof Error && "code" in cause ? String(cause.code) : "");

function driverOver(db: Database.Database, file: string): Driver {
  const prepared = new Map<string, (params: unknown[]) => unknown[]>();
  let synchronous: string | undefined;

  function prepare(sql: string): (params: unknown[]) => unknown[] {
    // SQLite takes `$2` for a name, and numbers it by its first appearance.
    const statement = db.prepare(sql.replaceAll("$", "?"));
    if (statement.columns().length > 0) return (params) => statement.all(params);
    return (params) => {
      statement.run(params);
      return [];
    };
  }

  function run<Row>({ sql, params = [] }: Statement): Row[] {
    const statement = prepared.get(sql) ?? prepare(sql);
    prepared.set(sql, statement);
    return statement(params) as Row[];
  }

  function assertOpen(): void {
    if (!db.open) throw new Error("The store is closed.");
  }

  async function read<Row>(statement: Statement): Promise<Row[]> {
    assertOpen();
    return run(statement);
  }

  return {
    dialect,
    locate: async () => file,
    read,
    scan: read,
    // Nothing here waits, so one process's transactions never interleave. IMMEDIATE stands in for every lock.
    async write<Row>(statements: Statement[], { durable }: WriteOptions) {
      assertOpen();
      const wanted = durable ? "FULL" : "NORMAL";
      if (synchronous !== wanted) db.exec(`PRAGMA synchronous = ${wanted}`);
      synchronous = wanted;
      db.exec("BEGIN IMMEDIATE");
      try {
        const results = statements.map((statement) => run<Row>(statement));
        db.exec("COMMIT");
        return results.at(-1) ?? [];
      } finally {
        // After a full disk SQLite has already rolled back.
        if (db.inTransaction) db.exec("ROLLBACK");
      }
    },
    async close() {
      prepared.clear();
      db.close();
    },
  };
}

/** SQLite gives its side files the mode of this one. */
function createPrivately(file: string): void {
  mkdirSync(dirname(file), { recursive: true, mode: 0o700 });
  try {
    // Never opens an existing file: closing it would drop the locks that this process holds on it.
    writeFileSync(file, "", { flag: "wx", mode: 0o600 });
  } catch (cause) {
    if (codeOf(cause) !== "EEXIST") throw cause;
    // SQLite would give only a number for these.
    if (!statSync(file).isFile()) throw new Error("it is not a regular file");
    accessSync(file, constants.R_OK | constants.W_OK);
  }
}

/** When two processes switch a new file together, SQLite fails one at once, whatever the busy timeout. */
async function useWal(db: Database.Database): Promise<void> {
  const deadlineMs = performance.now() + BUSY_TIMEOUT_MS;
  for (;;) {
    try {
      db.exec("PRAGMA journal_mode = WAL");
      return;
    } catch (cause) {
      if (!codeOf(cause).startsWith("SQLITE_BUSY") || performance.now() > deadlineMs) throw cause;
      await sleep(WAL_RETRY_MS);
    }
  }
}

export async function openSqlite(location: string, ifAbsent: IfAbsent): Promise<Driver> {
  // An absolute path, so that libsql cannot take it for a URL or for `:memory:`.
  const file = resolve(location);
  let driver: Driver | undefined;
  try {
    if (ifAbsent === "refuse" && !statSync(file, { throwIfNoEntry: false })) throw new NoStoreError(file);
    createPrivately(file);
    const db = new Database(file);
    driver = driverOver(db, file);
    // On macOS a plain fsync stops at the drive's cache.
    db.exec(`PRAGMA busy_timeout = ${BUSY_TIMEOUT_MS}; PRAGMA fullfsync = ON`);
    // Before the first write, so that someone else's database is left as it was.
    if ((await schemaVersion(driver)) === 0 && ifAbsent === "refuse") throw new NoStoreError(file);
    await useWal(db);
    await migrate(driver);
    return driver;
  } catch (cause) {
    await driver?.close();
    if (cause instanceof SetupError) throw cause;
    const reason = cause instanceof Error ? cause.message : cause;
    throw new SetupError(
      `Cannot use the store ${JSON.stringify(file)}: ${reason}. Set READGATE_STORE to a writable file.`,
    );
  }
}
