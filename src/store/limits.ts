import type { Pauses, Store } from "../domain/store.js";
import { type Driver, json } from "./driver.js";

export const QUOTA_WINDOW_MS = 60_000;

const NEWEST = "FROM quota WHERE bucket = $1 ORDER BY at_ms DESC, total DESC LIMIT 1";
const IN_WINDOW = `FROM quota WHERE bucket = $1 AND at_ms > CAST($2 AS BIGINT) - ${QUOTA_WINDOW_MS}`;

/** The oldest row whose leaving brings the window under the limit. */
const NEXT_FREE = `SELECT at_ms AS "atMs" ${IN_WINDOW} AND total > (SELECT total ${NEWEST}) - CAST($3 AS BIGINT)
  ORDER BY at_ms, total LIMIT 1`;

export function limits(driver: Driver): Pauses & Pick<Store, "takeQuota"> {
  const { least, greatest, elements } = driver.dialect;

  // Each row carries its bucket's running total, so the window's use is the difference between two rows, however
  // many lie between. That needs rows in order: a caller whose clock is behind is stamped with the newest row's time.
  const take = `WITH newest AS NOT MATERIALIZED (SELECT at_ms, total ${NEWEST}),
    oldest AS (SELECT total - units AS total ${IN_WINDOW} ORDER BY quota.at_ms, quota.total LIMIT 1),
    taken AS (SELECT ${least}(CAST($4 AS BIGINT),
      CAST($3 AS BIGINT) - COALESCE((SELECT total FROM newest) - (SELECT total FROM oldest), 0)) AS units)
    INSERT INTO quota (bucket, at_ms, total, units)
    SELECT $1, ${greatest}(CAST($2 AS BIGINT), COALESCE((SELECT at_ms FROM newest), 0)),
      COALESCE((SELECT total FROM newest), 0) + units, units
    FROM taken WHERE units > 0 RETURNING units`;

  return {
    async takeQuota({ bucket, wanted, perMinute, nowMs }) {
      const params = [bucket, nowMs, perMinute];
      const [taken] = await driver.write<{ units: number }>([{ sql: take, params: [...params, wanted] }], {
        durable: false,
        lock: `quota ${bucket}`,
      });
      const granted = taken?.units ?? 0;
      if (granted >= wanted) return { granted, retryAfterSeconds: 0 };
      const [next] = await driver.read<{ atMs: number }>({ sql: NEXT_FREE, params });
      const waitMs = (next?.atMs ?? nowMs) + QUOTA_WINDOW_MS - nowMs;
      return { granted, retryAfterSeconds: Math.ceil(waitMs / 1000) };
    },
    async pauses(workspace, nowMs) {
      const rows = await driver.read<{ method: string; untilMs: number }>({
        sql: 'SELECT method, until_ms AS "untilMs" FROM pauses WHERE workspace = $1 AND until_ms > $2',
        params: [workspace, nowMs],
      });
      return new Map(rows.map(({ method, untilMs }) => [method, untilMs]));
    },
    async pause(workspace, method, untilMs) {
      const sql = `INSERT INTO pauses (workspace, method, until_ms) VALUES ($1, $2, $3)
        ON CONFLICT (workspace, method) DO UPDATE SET until_ms = ${greatest}(pauses.until_ms, excluded.until_ms)`;
      await driver.write([{ sql, params: [workspace, method, Math.ceil(untilMs)] }], { durable: false });
    },
    async addSlackUse(workspace, uses) {
      if (uses.length === 0) return;
      const rows = uses.map(({ atMs, method, calls, limited }) => [atMs, method, calls, limited]);
      // In the order of their keys, so that two writers cannot deadlock.
      const sql = `INSERT INTO slack_use (workspace, at_ms, method, calls, limited)
          SELECT $1, CAST(value ->> 0 AS BIGINT), value ->> 1,
            SUM(CAST(value ->> 2 AS INTEGER)), SUM(CAST(value ->> 3 AS INTEGER))
          FROM ${elements("$2")} GROUP BY 2, 3 ORDER BY 2, 3
        ON CONFLICT (at_ms, workspace, method) DO UPDATE
        SET calls = slack_use.calls + excluded.calls, limited = slack_use.limited + excluded.limited`;
      await driver.write([{ sql, params: [workspace, json(rows)] }], { durable: false });
    },
    slackUse: (workspace, sinceMs, bucketMs = 1) =>
      driver.read({
        sql: `SELECT at_ms - at_ms % CAST($3 AS BIGINT) AS "atMs", method, SUM(calls) AS calls, SUM(limited) AS limited
          FROM slack_use WHERE workspace = $1 AND at_ms >= $2 GROUP BY 1, 2 ORDER BY 1, 2`,
        params: [workspace, Math.ceil(sinceMs), bucketMs],
      }),
  };
}
