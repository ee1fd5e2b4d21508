import type { Change, Controls } from "../domain/controls.js";
import { type Driver, type Statement, withoutNulls } from "./driver.js";

export const AUTHOR_COLUMNS = 'author AS "by", reason, at_ms AS "atMs"';

/**
 * In one transaction, records `change` if `condition` holds, and runs `statement`, which must change a row under just
 * that condition. Resolves to whether it did.
 * Both may use $1 (target), $2 (workspace), $3 (author), $4 (reason) and $5 (time), and `statement` its `params` from $6.
 */
export async function makeChange(
  driver: Driver,
  change: Change,
  condition: string,
  statement: Statement,
): Promise<boolean> {
  const { action, target = "", workspace = "", by, reason = null, atMs } = change;
  const params = [target, workspace, by, reason, atMs];
  // PostgreSQL needs a type for every parameter, even one that a statement does not use.
  const typed = `WITH typed AS (SELECT CAST($1 AS TEXT), CAST($2 AS TEXT), CAST($3 AS TEXT), CAST($4 AS TEXT),
    CAST($5 AS BIGINT))`;
  const record = `INSERT INTO changes (target, workspace, author, reason, at_ms, action)
    SELECT NULLIF($1, ''), NULLIF($2, ''), $3, $4, $5, $6 WHERE ${condition}`;
  const changed = await driver.write(
    [
      { sql: `${typed} ${record}`, params: [...params, action] },
      { sql: `${typed} ${statement.sql} RETURNING 1`, params: [...params, ...(statement.params ?? [])] },
    ],
    { durable: true, lock: "changes" },
  );
  return changed.length > 0;
}

export function changes(driver: Driver): Pick<Controls, "changes"> {
  return {
    async changes({ workspace = "", sinceMs = 0, untilMs = Number.MAX_SAFE_INTEGER }, last = Number.MAX_SAFE_INTEGER) {
      const rows = await driver.scan<object>({
        sql: `SELECT action, target, workspace, ${AUTHOR_COLUMNS} FROM changes
          WHERE (workspace IS NULL OR $1 IN ('', workspace)) AND at_ms BETWEEN $2 AND $3 ORDER BY seq DESC LIMIT $4`,
        params: [workspace, sinceMs, untilMs, last],
      });
      return rows.reverse().map(withoutNulls<Change>);
    },
  };
}
