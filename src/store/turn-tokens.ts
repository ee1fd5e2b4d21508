import type { Store } from "../domain/store.js";
import type { Driver } from "./driver.js";

/** The memory strings and share tokens that turns have given out, by their hashes. */
export const turnTokens = (driver: Driver): Pick<Store, "keepToken" | "findToken"> => ({
  async keepToken(hash, value, expiresAtMs) {
    const sql = `INSERT INTO turn_tokens (hash, value, expires_at_ms) VALUES ($1, $2, $3)
      ON CONFLICT DO NOTHING RETURNING hash`;
    const params = [hash, JSON.stringify(value), expiresAtMs ?? null];
    return (await driver.write([{ sql, params }], { durable: true })).length > 0;
  },
  async findToken(hash) {
    const sql = "SELECT value FROM turn_tokens WHERE hash = $1";
    const [row] = await driver.read<{ value: string }>({ sql, params: [hash] });
    return row && JSON.parse(row.value);
  },
});
