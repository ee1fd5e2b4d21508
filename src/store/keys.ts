import type { Controls, NamedKey } from "../domain/controls.js";
import type { Store } from "../domain/store.js";
import { AUTHOR_COLUMNS, makeChange } from "./changes.js";
import { type Driver, type Statement, withoutNulls } from "./driver.js";

const SELECT_KEYS = `SELECT name, role, ${AUTHOR_COLUMNS} FROM keys`;
const NAME_IS_TAKEN = "EXISTS (SELECT 1 FROM keys WHERE name = $1)";

export function keys(driver: Driver): Pick<Store & Controls, "addKey" | "removeKey" | "keys" | "keyByHash"> {
  const select = async (statement: Statement): Promise<NamedKey[]> =>
    (await driver.read<object>(statement)).map(withoutNulls<NamedKey>);

  return {
    addKey: ({ name, role, ...author }, keyHash) =>
      makeChange(driver, { ...author, action: "add-key", target: name }, `NOT ${NAME_IS_TAKEN}`, {
        sql: `INSERT INTO keys (name, author, reason, at_ms, role, key_hash) VALUES ($1, $3, $4, $5, $6, $7)
          ON CONFLICT (name) DO NOTHING`,
        params: [role, keyHash],
      }),
    removeKey: (name, author) =>
      makeChange(driver, { ...author, action: "remove-key", target: name }, NAME_IS_TAKEN, {
        sql: "DELETE FROM keys WHERE name = $1",
      }),
    keys: () => select({ sql: `${SELECT_KEYS} ORDER BY name` }),
    keyByHash: async (keyHash) => (await select({ sql: `${SELECT_KEYS} WHERE key_hash = $1`, params: [keyHash] }))[0],
  };
}
