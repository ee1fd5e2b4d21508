import { accessSync, constants, mkdirSync, statSync, writeFileSync } from "node:fs";
import { homedir } from "node:os";
import { dirname, join, resolve } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import Database from "libsql";
import { NoStoreError, SetupError } from "../domain/result.js";
import type { Dialect, Driver, IfAbsent, Statement } from "./driver.js";
import { migrate, schemaVersion } from "./schema.js";
import { FileGuard } from "./sqlite-file.js";

const BUSY_TIMEOUT_MS = 5000;
const LONGEST_SLEEP_MS = 50;
const COUNT_WRITE = { sql: "UPDATE probe SET writes = writes + 1 RETURNING writes" };

const dialect: Dialect = {
  text: "TEXT",
  serial: "INTEGER PRIMARY KEY",
  keyed: " WITHOUT ROWID",
  least: "MIN",
  greatest: "MAX",
  elements: (param) => `json_each(${param})`,
  among: (param) => `IN (SELECT value FROM json_each(${param}))`,
  amongRows: (query) => `IN (${query})`,
  jsonRows: (columns) => `json_group_array(json_array(${columns}))`,
  jsonField: (column, field) => `(${column} ->> '${field}')`,
  deleteSome: ({ table, key, age, test, most }) =>
    `DELETE FROM ${table} WHERE (${key}) IN (SELECT ${key} FROM ${table} WHERE ${age} ${test} LIMIT ${most}) RETURNING 1`,
  tables: "SELECT name FROM sqlite_schema WHERE type = 'table'",
};

const codeOf = (cause: unknown): string => (cause instanceof Error && "code" in cause ? String(cause.code) : "");

/** Waits for another process's lock by sleeping. SQLite's own busy timeout would stop the event loop meanwhile. */
async function whenFree<T>(attempt: () => T, timeoutMs = BUSY_TIMEOUT_MS): Promise<T> {
  const deadlineMs = performance.now() + timeoutMs;
  for (let sleepMs = 1; ; sleepMs = Math.min(sleepMs * 2, LONGEST_SLEEP_MS)) {
    try {
      return attempt();
    } catch (cause) {
      if (!codeOf(cause).startsWith("SQLITE_BUSY")) throw cause;
      if (performance.now() > deadlineMs)
        throw new SetupError("The store is locked by another process. End that process's transaction.", { cause });
    }
    await sleep(sleepMs);
  }
}

function driverOver(db: Database.Database, file: string, guard: () => FileGuard | undefined): Driver {
  const prepared = new Map<string, (params: unknown[]) => unknown[]>();
  let synchronous: string | undefined;

  function prepare(sql: string): (params: unknown[]) => unknown[] {
    // SQLite takes `$2` for a name, and numbers it by its first appearance.
    const statement = db.prepare(sql.replaceAll("$", "?"));
    const columns = statement.columns().map(({ name }) => name);
    if (columns.length === 0) {
      return (params) => {
        statement.run(params);
        return [];
      };
    }
    // Rows are fetched as arrays and given their names here, which takes half the time that libsql needs.
    statement.raw();
    const named = (values: unknown): object => {
      const row: Record<string, unknown> = {};
      columns.forEach((name, at) => {
        row[name] = (values as unknown[])[at];
      });
      return row;
    };
    return (params) => statement.all(params).map(named);
  }

  function run<Row>({ sql, params = [] }: Statement): Row[] {
    const statement = prepared.get(sql) ?? prepare(sql);
    prepared.set(sql, statement);
    return statement(params) as Row[];
  }

  function assertUsable(): void {
    if (!db.open) throw new Error("The store is closed.");
    guard()?.assertSameFile();
  }

  const read = <Row>(statement: Statement): Promise<Row[]> =>
    whenFree(() => {
      assertUsable();
      return run<Row>(statement);
    });

  // Nothing here waits, so one process's transactions never interleave. IMMEDIATE stands in for every lock.
  function transact<Row>(statements: Statement[], durable: boolean): Row[] {
    assertUsable();
    const wanted = durable ? "FULL" : "NORMAL";
    if (synchronous !== wanted) db.exec(`PRAGMA synchronous = ${wanted}`);
    synchronous = wanted;
    db.exec("BEGIN IMMEDIATE");
    try {
      const results = statements.map((statement) => run<Row>(statement));
      const [counted] = durable && guard() ? run<{ writes: number }>(COUNT_WRITE) : [];
      db.exec("COMMIT");
      if (counted) guard()?.assertRecorded(counted.writes);
      return results.at(-1) ?? [];
    } finally {
      // After a full disk SQLite has already rolled back.
      if (db.inTransaction) db.exec("ROLLBACK");
    }
  }

  return {
    dialect,
    locate: async () => file,
    read,
    scan: read,
    write: (statements, { durable, timeoutMs }) => whenFree(() => transact(statements, durable), timeoutMs),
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

export async function openSqlite(location: string, ifAbsent: IfAbsent): Promise<Driver> {
  // An absolute path, so that libsql cannot take it for a URL or for `:memory:`.
  const file = resolve(location.startsWith("~/") ? join(homedir(), location.slice(2)) : location);
  let driver: Driver | undefined;
  try {
    if (ifAbsent === "refuse" && !statSync(file, { throwIfNoEntry: false })) throw new NoStoreError(file);
    createPrivately(file);
    const db = new Database(file);
    // The guard needs the tables and the side files, so it starts once they are there.
    let guard: FileGuard | undefined;
    driver = driverOver(db, file, () => guard);
    // On macOS a plain fsync stops at the drive's cache.
    await whenFree(() => db.exec("PRAGMA busy_timeout = 0; PRAGMA fullfsync = ON"));
    // Before the first write, so that someone else's database is left as it was.
    if ((await schemaVersion(driver)) === 0 && ifAbsent === "refuse") throw new NoStoreError(file);
    await whenFree(() => db.exec("PRAGMA journal_mode = WAL"));
    await migrate(driver);
    guard = new FileGuard(file);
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
