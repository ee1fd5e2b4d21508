import type { Controls } from "../domain/controls.js";
import type { Observer } from "../domain/observer.js";
import { SetupError } from "../domain/result.js";
import type { Store } from "../domain/store.js";
import { accounts } from "./accounts.js";
import { audit } from "./audit.js";
import { changes } from "./changes.js";
import type { Driver, IfAbsent, Statement } from "./driver.js";
import { keys } from "./keys.js";
import { limits } from "./limits.js";
import { names } from "./names.js";
import { retention } from "./retention.js";
import { rules } from "./rules.js";
import { runs } from "./runs.js";
import { writeChecked } from "./schema.js";
import { signIns } from "./sign-ins.js";
import { switches } from "./switches.js";
import { tasks } from "./tasks.js";
import { turnTokens } from "./turn-tokens.js";

/** Other URLs, `user:password@host`, and libpq's `host=… password=…`. */
const CONNECTION_STRING = /:\/\/|^postgres(ql)?:|^[^/\\:]+:[^/\\]+@|(^|[\s;])(host|dbname|password)\s*=/i;

const PROBE_TIMEOUT_MS = 2000;

/** Each driver is imported only when it is used: both are slow to load. */
async function openDriver(location: string, ifAbsent: IfAbsent): Promise<Driver> {
  if (/^postgres(ql)?:\/\//i.test(location)) return (await import("./postgres.js")).openPostgres(location, ifAbsent);
  // A mistyped URL must not become a private, empty store in a folder named after its password.
  if (CONNECTION_STRING.test(location)) {
    throw new SetupError(
      "The store's address is not understood. Set READGATE_STORE to a file path or a postgres:// URL.",
    );
  }
  return (await import("./sqlite.js")).openSqlite(location, ifAbsent);
}

/** The same driver, reporting its failures and its writes. */
function observed(driver: Driver, observer?: Observer): Driver {
  function failed(cause: unknown): never {
    observer?.storeFailed?.(cause);
    throw cause;
  }
  function written<Rows>(rows: Rows): Rows {
    observer?.storeWritten?.();
    return rows;
  }
  return {
    ...driver,
    read: <Row>(statement: Statement) => driver.read<Row>(statement).catch(failed),
    scan: <Row>(statement: Statement) => driver.scan<Row>(statement).catch(failed),
    write: <Row>(...what: Parameters<Driver["write"]>) => driver.write<Row>(...what).then(written, failed),
  };
}

function storeOver(driver: Driver): Store & Controls {
  return {
    locate: driver.locate,
    probeWrite: () =>
      writeChecked(driver, [{ sql: "UPDATE probe SET writes = writes + 1" }], {
        durable: false,
        timeoutMs: PROBE_TIMEOUT_MS,
      }),
    ...runs(driver),
    ...tasks(driver),
    ...turnTokens(driver),
    ...limits(driver),
    ...names(driver),
    ...accounts(driver),
    ...switches(driver),
    ...rules(driver),
    ...keys(driver),
    signIns: signIns(driver),
    ...changes(driver),
    ...audit(driver),
    ...retention(driver),
  };
}

/** Opens a SQLite file or a PostgreSQL URL, and migrates it as needed. Throws a `SetupError` when it is unusable. */
export const openStore = async (location: string, observer?: Observer): Promise<Store & Controls> =>
  storeOver(observed(await openDriver(location, "create"), observer));

/** The same, but throws a `NoStoreError` and creates nothing where there is no store yet. */
export const openExistingStore = async (location: string): Promise<Store & Controls> =>
  storeOver(await openDriver(location, "refuse"));
