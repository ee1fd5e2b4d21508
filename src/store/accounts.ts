import type { AccountListing, AccountStore } from "../domain/accounts.js";
import { type Driver, json, withoutNulls } from "./driver.js";

const SWAP_LISTING = `INSERT INTO account_listings AS stored
    (workspace, started_at_ms, next_cursor, listed, total, held_until_ms) VALUES ($1, $2, $3, $4, $5, $6)
  ON CONFLICT (workspace) DO UPDATE
  SET started_at_ms = $2, next_cursor = $3, listed = $4, total = $5, held_until_ms = $6
  WHERE stored.started_at_ms = $7 AND stored.listed = $8 AND stored.held_until_ms = $9 RETURNING 1`;

/** No write here is durable: whatever a power cut loses is asked of Slack again. */
export function accounts(driver: Driver): AccountStore {
  const { among, elements, jsonRows } = driver.dialect;
  return {
    async guestFlags(workspace, ids, sinceMs, untilMs) {
      const [found] = await driver.read<{ flags: string | null }>({
        sql: `SELECT ${jsonRows("id, guest")} AS flags FROM accounts
          WHERE workspace = $1 AND id ${among("$2")} AND seen_at_ms BETWEEN $3 AND $4`,
        params: [workspace, json(ids), Math.ceil(sinceMs), untilMs],
      });
      const flags: [string, number][] = JSON.parse(found?.flags ?? "[]");
      return new Map(flags.map(([id, guest]) => [id, guest !== 0]));
    },
    async saveAccounts(workspace, entries) {
      if (entries.length === 0) return;
      const rows = new Map(entries.map(({ id, isGuest, seenAtMs }) => [id, [id, Number(isGuest), seenAtMs]]));
      // In the order of their ids, so that two writers cannot deadlock.
      const sql = `INSERT INTO accounts (workspace, id, guest, seen_at_ms)
          SELECT $1, value ->> 0, CAST(value ->> 1 AS INTEGER), CAST(value ->> 2 AS BIGINT)
          FROM ${elements("$2")} ORDER BY 2
        ON CONFLICT (workspace, id) DO UPDATE SET guest = excluded.guest, seen_at_ms = excluded.seen_at_ms`;
      await driver.write([{ sql, params: [workspace, json([...rows.values()])] }], { durable: false });
    },
    async dropAccounts(workspace, seenBeforeMs) {
      const sql = "DELETE FROM accounts WHERE workspace = $1 AND seen_at_ms < $2";
      await driver.write([{ sql, params: [workspace, Math.floor(seenBeforeMs)] }], { durable: false });
    },
    async accountListing(workspace) {
      const [row] = await driver.read<object>({
        sql: `SELECT started_at_ms AS "startedAtMs", next_cursor AS "cursor", listed, total,
          held_until_ms AS "heldUntilMs" FROM account_listings WHERE workspace = $1`,
        params: [workspace],
      });
      return row && withoutNulls<AccountListing>(row);
    },
    async swapAccountListing(workspace, expected, { startedAtMs, cursor = null, listed, total, heldUntilMs }) {
      const next = [workspace, startedAtMs, cursor, listed, total, heldUntilMs];
      const params = [...next, expected.startedAtMs, expected.listed, expected.heldUntilMs];
      return (await driver.write([{ sql: SWAP_LISTING, params }], { durable: false })).length > 0;
    },
  };
}
