import { type Env, storeSetting } from "../../app/settings.js";
import { SetupError } from "../../domain/result.js";
import type { AuditFilter, Controls, Store } from "../../domain/store.js";
import { openExistingStore } from "../../store/index.js";

/** Never creates a store: a switch thrown in a new, empty one would stop nothing, and look as if it had. */
export async function withStore<T>(
  env: Env,
  use: (store: Store & Controls, location: string) => Promise<T>,
): Promise<T> {
  const store = await openExistingStore(storeSetting(env));
  try {
    return await use(store, await store.locate());
  } catch (cause) {
    if (cause instanceof SetupError || !(cause instanceof Error)) throw cause;
    throw new SetupError(`The command did not finish: ${cause.message}. Check the store, and run it again.`, { cause });
  } finally {
    await store.close();
  }
}

/** The time of the newest matching decision, in ISO form. It shows whether servers really use this store. */
export async function lastDecision(store: Controls, filter: AuditFilter = {}): Promise<string | undefined> {
  for await (const { atMs } of store.audit(filter, 1)) return new Date(atMs).toISOString();
  return undefined;
}
