import { setTimeout as sleep } from "node:timers/promises";
import type {
  AuditFilter,
  AuditPosition,
  AuditStep,
  AuditTotals,
  Controls,
  StoredAuditEntry,
} from "../domain/controls.js";
import type { AuditEntry } from "../domain/run.js";
import { type Dialect, type Driver, json, type Param, type Statement, withoutNulls } from "./driver.js";

const PAGE_ROWS = 1000;
const WRITERS_POLL_MS = 20;

type AuditRow = AuditPosition & { facts: string | null };

const COLUMNS = `seq, at_ms AS "atMs", workspace, run, task, requester, host, tool, source, destination, outcome, rule,
  messages, duration_ms AS "durationMs", receipt, unknown_links AS "unknownLinks", masked_secrets AS "maskedSecrets",
  facts`;

const toEntry = ({ facts, ...columns }: AuditRow): StoredAuditEntry & AuditPosition => ({
  ...withoutNulls<StoredAuditEntry & AuditPosition>(columns),
  ...(facts !== null && { facts: JSON.parse(facts) }),
});

export function appendAudit({ elements }: Dialect, workspace: string, entries: AuditEntry[]): Statement[] {
  if (entries.length === 0) return [];
  const sql = `INSERT INTO audit (workspace, at_ms, run, task, requester, tool, source, destination, outcome, rule,
      messages, duration_ms, receipt, host, unknown_links, masked_secrets, facts)
    SELECT $1, CAST(value ->> 'atMs' AS BIGINT), value ->> 'run', value ->> 'task', value ->> 'requester',
      value ->> 'tool', value ->> 'source', value ->> 'destination', value ->> 'outcome', value ->> 'rule',
      CAST(value ->> 'messages' AS INTEGER), CAST(value ->> 'durationMs' AS DOUBLE PRECISION), value ->> 'receipt',
      value ->> 'host', CAST(value ->> 'unknownLinks' AS INTEGER), CAST(value ->> 'maskedSecrets' AS INTEGER),
      value ->> 'facts'
    FROM ${elements("$2")}`;
  const rows = entries.map((entry) => ({ ...entry, facts: JSON.stringify(entry.facts) }));
  return [{ sql, params: [workspace, json(rows)] }];
}

/** Turns a value into its placeholder. */
type Bind = (value: Param) => string;

function conditionsOf(filter: AuditFilter, bind: Bind): string {
  const when = (value: Param | undefined, test: (param: string) => string): string =>
    value === undefined ? "" : ` AND ${test(bind(value))}`;
  const conditions = [
    when(filter.workspace, (param) => `workspace = ${param}`),
    when(filter.run, (param) => `run = ${param}`),
    when(filter.tool, (param) => `tool = ${param}`),
    when(filter.host, (param) => `host = ${param}`),
    filter.rules ? ` AND rule IN (${filter.rules.map(bind).join(", ") || "NULL"})` : "",
    filter.flagged ? " AND (unknown_links > 0 OR masked_secrets > 0)" : "",
    when(filter.requester, (param) => `requester = ${param}`),
    when(filter.task, (param) => `task = ${param}`),
    when(filter.channel, (param) => `(source = ${param} OR destination = ${param})`),
    when(filter.outcome, (param) => `outcome = ${param}`),
    when(filter.sinceMs, (param) => `at_ms >= ${param}`),
    when(filter.untilMs, (param) => `at_ms <= ${param}`),
  ];
  return `FROM audit WHERE true${conditions.join("")}`;
}

/** Builds a statement around the filter's conditions. */
function filtered(filter: AuditFilter, build: (from: string, bind: Bind) => string): Statement {
  const params: Param[] = [];
  const bind: Bind = (value) => `$${params.push(value)}`;
  return { sql: build(conditionsOf(filter, bind), bind), params };
}

/** The columns of an `AuditStep`, by field. */
const STEP_COLUMNS: Record<keyof (AuditStep & AuditPosition), string> = {
  seq: "seq",
  atMs: "at_ms",
  run: "run",
  requester: "requester",
  tool: "tool",
  source: "source",
  destination: "destination",
  outcome: "outcome",
  rule: "rule",
  unknownLinks: "unknown_links",
  maskedSecrets: "masked_secrets",
};
const STEP_FIELDS = Object.keys(STEP_COLUMNS);

function toStep(values: unknown[]): AuditStep & AuditPosition {
  const step: Record<string, unknown> = {};
  for (const [index, field] of STEP_FIELDS.entries()) step[field] = values[index] ?? undefined;
  return step as unknown as AuditStep & AuditPosition;
}

export function audit(driver: Driver): Pick<Controls, Extract<keyof Controls, `audit${string}`>> {
  /** The row just before the `last` newest, if there are more than that. */
  async function before(filter: AuditFilter, last: number): Promise<AuditPosition | undefined> {
    const statement = filtered(
      filter,
      (from, bind) => `SELECT at_ms AS "atMs", seq ${from} ORDER BY at_ms DESC, seq DESC LIMIT 1 OFFSET ${bind(last)}`,
    );
    return (await driver.scan<AuditPosition>(statement))[0];
  }

  function page(filter: AuditFilter, after: AuditPosition | undefined): Promise<AuditRow[]> {
    // `after` is never before `sinceMs`, so that is left out: a database might seek back to it on every page.
    const statement = filtered(
      after ? { ...filter, sinceMs: undefined } : filter,
      (from, bind) => `SELECT ${COLUMNS}
        ${from} ${after ? `AND (at_ms, seq) > (${bind(after.atMs)}, ${bind(after.seq)})` : ""}
        ORDER BY at_ms, seq LIMIT ${PAGE_ROWS}`,
    );
    return driver.scan(statement);
  }

  async function writers(): Promise<string[]> {
    const sql = driver.dialect.writersOf?.("audit");
    return sql ? (await driver.read<{ id: string }>({ sql })).map(({ id }) => id) : [];
  }

  async function auditHas({ seq, atMs }: AuditPosition): Promise<boolean> {
    const sql = "SELECT seq FROM audit WHERE seq = $1 AND at_ms = $2";
    return (await driver.read({ sql, params: [seq, atMs] })).length > 0;
  }

  /** The lowest `seq` that can follow a position. */
  async function firstAfter(after: AuditPosition): Promise<number | undefined> {
    if (after.seq === 0 || (await auditHas(after))) return after.seq + 1;
    // `+ 0` makes the database search by time. By `seq` it would pass over every older row.
    const sql = "SELECT MIN(seq + 0) AS seq FROM audit WHERE at_ms > $1";
    return (await driver.scan<{ seq: number | null }>({ sql, params: [after.atMs] }))[0]?.seq ?? undefined;
  }

  return {
    auditHas,
    async auditEnd() {
      const sql = `SELECT at_ms AS "atMs", seq FROM audit ORDER BY seq DESC LIMIT 1`;
      const [end] = await driver.read<AuditPosition>({ sql });
      // A transaction that is still open may hold a lower number. One that begins from now on gets a higher one.
      for (let open = await writers(); open.length > 0; ) {
        await sleep(WRITERS_POLL_MS);
        open = (await writers()).filter((id) => open.includes(id));
      }
      return end;
    },
    async *auditBetween(filter, after, end) {
      for (let first = await firstAfter(after); first !== undefined; ) {
        const range = (bind: Bind): string => `seq BETWEEN ${bind(first ?? 0)} AND ${bind(end.seq)}`;
        const rows = await driver.scan<AuditRow>(
          filtered(
            filter,
            (from, bind) => `SELECT ${COLUMNS} ${from} AND ${range(bind)} ORDER BY seq LIMIT ${PAGE_ROWS}`,
          ),
        );
        yield* rows.map(toEntry);
        const last = rows[PAGE_ROWS - 1];
        first = last && last.seq + 1;
      }
    },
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
    async auditPage(filter, most, before) {
      // `untilMs` is left out where `before` is earlier: a database might seek to it on every page.
      const statement = filtered(
        before && before.atMs <= (filter.untilMs ?? 0) ? { ...filter, untilMs: undefined } : filter,
        (from, bind) => `SELECT ${COLUMNS}
          ${from} ${before ? `AND (at_ms, seq) < (${bind(before.atMs)}, ${bind(before.seq)})` : ""}
          ORDER BY at_ms DESC, seq DESC LIMIT ${bind(most + 1)}`,
      );
      const rows = await driver.scan<AuditRow>(statement);
      const last = rows.length > most ? rows[most - 1] : undefined;
      return { entries: rows.slice(0, most).map(toEntry), next: last && { atMs: last.atMs, seq: last.seq } };
    },
    async auditOfRuns(filter, most) {
      const { channel, rules, flagged, ...shared } = filter;
      const columns = Object.values(STEP_COLUMNS).join(", ");
      // The rows come as one JSON value, which is several times quicker to fetch than separate rows.
      const statement = filtered(shared, (from, bind) => {
        const ofRuns = channel || rules || flagged ? `AND run IN (SELECT run ${conditionsOf(filter, bind)})` : "";
        return `SELECT ${driver.dialect.jsonRows(columns)} AS steps
          FROM (SELECT ${columns} ${from} ${ofRuns} ORDER BY at_ms DESC, seq DESC LIMIT ${bind(most)}) AS newest`;
      });
      const [row] = await driver.scan<{ steps: string | null }>(statement);
      const rows: unknown[][] = JSON.parse(row?.steps ?? "[]");
      return rows.map(toStep).sort((a, b) => a.atMs - b.atMs || a.seq - b.seq);
    },
    async auditTotals(filter) {
      const statement = filtered(
        { ...filter, flagged: true },
        (from) => `SELECT SUM(unknown_links) AS "unknownLinks", SUM(masked_secrets) AS "maskedSecrets" ${from}`,
      );
      const [totals] = await driver.scan<Partial<AuditTotals>>(statement);
      return { unknownLinks: totals?.unknownLinks ?? 0, maskedSecrets: totals?.maskedSecrets ?? 0 };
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
