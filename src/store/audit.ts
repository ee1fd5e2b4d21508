import type { AuditEntry } from "../domain/run.js";
import type { AuditFilter, Controls } from "../domain/store.js";
import { type Dialect, type Driver, json, type Param, type Statement } from "./driver.js";

const PAGE_ROWS = 1000;

type Position = { atMs: number; seq: number };
type AuditRow = Omit<AuditEntry, "source" | "receipt"> & Position & { source: string | null; receipt: string | null };

const toEntry = ({ seq: _seq, source, receipt, ...entry }: AuditRow): AuditEntry => ({
  ...entry,
  ...(source !== null && { source }),
  ...(receipt !== null && { receipt }),
});

export function appendAudit({ elements }: Dialect, workspace: string, entries: AuditEntry[]): Statement[] {
  if (entries.length === 0) return [];
  const sql = `INSERT INTO audit (workspace, at_ms, run, task, requester, tool, source, destination, outcome, rule,
      messages, duration_ms, receipt)
    SELECT $1, CAST(value ->> 'atMs' AS BIGINT), value ->> 'run', value ->> 'task', value ->> 'requester',
      value ->> 'tool', value ->> 'source', value ->> 'destination', value ->> 'outcome', value ->> 'rule',
      CAST(value ->> 'messages' AS INTEGER), CAST(value ->> 'durationMs' AS DOUBLE PRECISION), value ->> 'receipt'
    FROM ${elements("$2")}`;
  return [{ sql, params: [workspace, json(entries)] }];
}

/** Turns a value into its placeholder. */
type Bind = (value: Param) => string;

/** Builds a statement around the filter's conditions. */
function filtered(filter: AuditFilter, build: (from: string, bind: Bind) => string): Statement {
  const params: Param[] = [];
  const bind: Bind = (value) => `$${params.push(value)}`;
  const when = (value: Param | undefined, test: (param: string) => string): string =>
    value === undefined ? "" : ` AND ${test(bind(value))}`;
  const conditions = [
    when(filter.requester, (param) => `requester = ${param}`),
    when(filter.task, (param) => `task = ${param}`),
    when(filter.channel, (param) => `(source = ${param} OR destination = ${param})`),
    when(filter.outcome, (param) => `outcome = ${param}`),
    when(filter.sinceMs, (param) => `at_ms >= ${param}`),
    when(filter.untilMs, (param) => `at_ms <= ${param}`),
  ];
  return { sql: build(`FROM audit WHERE true${conditions.join("")}`, bind), params };
}

export function audit(driver: Driver): Pick<Controls, "audit" | "auditByRule" | "auditBySource"> {
  /** The row just before the `last` newest, if there are more than that. */
  async function before(filter: AuditFilter, last: number): Promise<Position | undefined> {
    const statement = filtered(
      filter,
      (from, bind) => `SELECT at_ms AS "atMs", seq ${from} ORDER BY at_ms DESC, seq DESC LIMIT 1 OFFSET ${bind(last)}`,
    );
    return (await driver.scan<Position>(statement))[0];
  }

  function page(filter: AuditFilter, after: Position | undefined): Promise<AuditRow[]> {
    // `after` implies `sinceMs`. Given both, a database may seek to the earlier one on every page.
    const statement = filtered(
      after ? { ...filter, sinceMs: undefined } : filter,
      (from, bind) => `SELECT seq, at_ms AS "atMs", run, task, requester, tool, source, destination, outcome, rule,
          messages, duration_ms AS "durationMs", receipt
        ${from} ${after ? `AND (at_ms, seq) > (${bind(after.atMs)}, ${bind(after.seq)})` : ""}
        ORDER BY at_ms, seq LIMIT ${PAGE_ROWS}`,
    );
    return driver.scan(statement);
  }

  return {
    async *audit(filter, last) {
      let after = last === undefined ? undefined : await before(filter, last);
      let left = last ?? Number.POSITIVE_INFINITY;
      while (left > 0) {
        const rows = await page(filter, after);
        yield* rows.slice(0, left).map(toEntry);
        if (rows.length < PAGE_ROWS) return;
        left -= rows.length;
        after = rows.at(-1);
      }
    },
    auditByRule: (filter) =>
      driver.scan(
        filtered(
          filter,
          (from) => `SELECT rule, outcome, COUNT(*) AS count ${from} GROUP BY rule, outcome ORDER BY 3 DESC, 1, 2`,
        ),
      ),
    auditBySource: (filter, rule, most) =>
      driver.scan(
        filtered(
          filter,
          (from, bind) => `SELECT source, COUNT(*) AS count ${from} AND rule = ${bind(rule)} AND source IS NOT NULL
            GROUP BY source ORDER BY 2 DESC, 1 LIMIT ${bind(most)}`,
        ),
      ),
  };
}
