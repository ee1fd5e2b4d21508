import type { Observer } from "../model/observer.js";
import type { Controls, Store } from "../model/store.js";
import { audit } from "./audit.js";
import { limits } from "./limits.js";
import { names } from "./names.js";
import { retention } from "./retention.js";
import { runs } from "./runs.js";
import { switches } from "./switches.js";
import { tasks } from "./tasks.js";

/** Opens a SQLite file, creating and migrating it as needed. Throws a `SetupError` when it is unusable. */
export async function openStore(location: string, _observer?: Observer): Promise<Store & Controls> {
  const driver = await (await import("./sqlite.js")).openSqlite(location);
  return {
    ...runs(driver),
    ...tasks(driver),
    ...limits(driver),
    ...names(driver),
    ...switches(driver),
    ...audit(driver),
    ...retention(driver),
  };
}
