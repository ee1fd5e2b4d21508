import { SetupError } from "../domain/result.js";
import type { Driver, Statement, WriteOptions } from "./driver.js";
import { version1 } from "./version-1.js";
import { version2 } from "./version-2.js";
import { version3 } from "./version-3.js";

/** A released migration never changes: the next version is a new entry. */
const MIGRATIONS = [version1, version2, version3];

/** A migration may index millions of rows, and processes that start meanwhile wait for it. */
const MIGRATION_TIMEOUT_MS = 600_000;

/** Selects the store's version. Every call reads it, since a newer release may migrate under a running server. */
export const SELECT_VERSION = "SELECT MAX(version) AS version FROM readgate_schema";

export function assertNotNewer(version: number): void {
  if (version <= MIGRATIONS.length) return;
  throw new SetupError(
    `The store has schema version ${version}, newer than this release's ${MIGRATIONS.length}. Upgrade readgate.`,
  );
}

/** A write that rejects once a newer release has migrated the store, so that nothing is released on the strength of it. */
export async function writeChecked(driver: Driver, statements: Statement[], options: WriteOptions): Promise<void> {
  const [row] = await driver.write<{ version: number }>([...statements, { sql: SELECT_VERSION }], options);
  assertNotNewer(row?.version ?? 0);
}

/** 0 for an empty database. Throws for one that this release must leave alone. */
export async function schemaVersion(driver: Driver): Promise<number> {
  const tables = await driver.read<{ name: string }>({ sql: driver.dialect.tables });
  if (tables.length === 0) return 0;
  const [row] = tables.some(({ name }) => name === "readgate_schema")
    ? await driver.read<{ version: number }>({ sql: "SELECT version FROM readgate_schema ORDER BY version DESC" })
    : [];
  if (!row) {
    throw new SetupError(
      "The store holds another program's tables. Set READGATE_STORE to a new file or an empty database.",
    );
  }
  assertNotNewer(row.version);
  return row.version;
}

/** Brings the schema up to date, and proves that the store can be written. */
export async function migrate(driver: Driver): Promise<void> {
  const found = await schemaVersion(driver);
  for (const [index, migration] of MIGRATIONS.entries()) {
    const version = index + 1;
    if (version <= found) continue;
    const statements = migration(driver.dialect).map((sql) => ({ sql }));
    const stamp = { sql: "INSERT INTO readgate_schema (version) VALUES ($1)", params: [version] };
    try {
      await driver.write([...statements, stamp], { durable: true, lock: "schema", timeoutMs: MIGRATION_TIMEOUT_MS });
    } catch (cause) {
      // The version is a primary key: of the processes that start together, one commits and the rest roll back.
      if ((await schemaVersion(driver)) < version) throw cause;
    }
  }
  await driver.write([{ sql: "DELETE FROM switches WHERE false" }], { durable: false });
}
