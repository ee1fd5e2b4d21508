import type { Controls } from "../domain/controls.js";
import type { Traits } from "../domain/facts.js";
import type { Grant, Marker, Receipt, TaskRef, View } from "../domain/run.js";
import type { Store } from "../domain/store.js";
import { appendAudit } from "./audit.js";
import { type Dialect, type Driver, json, type Statement } from "./driver.js";
import { writeChecked } from "./schema.js";

type MarkerRow = { source: string; kind: Traits["kind"] | null; private: number; shared: number };
type ViewRow = Pick<View, "source" | "requester"> & Record<"private" | "shared" | "checkable", number>;
type ReceiptRow = Pick<Receipt, "id" | "run" | "atMs" | "source"> & { detail: string };
/** Of `thread` and `requester`, one is empty: a unique key would not see two NULLs as equal. */
type GrantRow = { conversation: string; thread: string; requester: string };

const SELECT_RECEIPTS = 'SELECT id, run, at_ms AS "atMs", source, detail FROM receipts';
const OF_TASK = "WHERE workspace = $1 AND task = $2";

const toMarker = ({ source, kind, ...flags }: MarkerRow): Marker =>
  kind === null ? { source } : { source, traits: { kind, private: flags.private !== 0, shared: flags.shared !== 0 } };

const toView = (row: ViewRow): View => ({
  ...row,
  private: row.private !== 0,
  shared: row.shared !== 0,
  checkable: row.checkable !== 0,
});

const toReceipt = ({ detail, ...columns }: ReceiptRow): Receipt => ({ ...columns, ...JSON.parse(detail) });

const toGrant = ({ conversation, thread, requester }: GrantRow): Grant =>
  thread === "" ? { conversation, requester } : { conversation, thread };

/** A task's writers take turns, so two that touch the same rows in opposite order cannot deadlock. */
export const taskLock = ({ workspace, task }: TaskRef): string => `task ${workspace} ${task}`;

const forRows = ({ workspace, task }: TaskRef, rows: unknown[], sql: string): Statement[] =>
  rows.length === 0 ? [] : [{ sql, params: [workspace, task, json(rows)] }];

export const mergeMarkers = ({ elements, greatest }: Dialect, task: TaskRef, markers: Marker[]): Statement[] =>
  forRows(
    task,
    markers.map(({ source, traits }) => [source, traits?.kind, traits?.private ? 1 : 0, traits?.shared ? 1 : 0]),
    `INSERT INTO markers (workspace, task, source, source_kind, private, shared)
      SELECT $1, $2, value ->> 0, MAX(value ->> 1), MAX(CAST(value ->> 2 AS INTEGER)), MAX(CAST(value ->> 3 AS INTEGER))
      FROM ${elements("$3")} GROUP BY value ->> 0
    ON CONFLICT (workspace, task, source) DO UPDATE
    SET source_kind = COALESCE(markers.source_kind, excluded.source_kind),
      private = ${greatest}(markers.private, excluded.private), shared = ${greatest}(markers.shared, excluded.shared)
    WHERE markers.source_kind IS NULL OR excluded.private > markers.private OR excluded.shared > markers.shared`,
  );

export const addViews = ({ elements }: Dialect, task: TaskRef, views: View[]): Statement[] =>
  forRows(
    task,
    views.map((view) => [view.source, view.requester, ...[view.private, view.shared, view.checkable].map(Number)]),
    `INSERT INTO views (workspace, task, source, requester, private, shared, checkable)
      SELECT $1, $2, value ->> 0, value ->> 1, CAST(value ->> 2 AS INTEGER), CAST(value ->> 3 AS INTEGER),
        CAST(value ->> 4 AS INTEGER)
      FROM ${elements("$3")} WHERE true
    ON CONFLICT DO NOTHING`,
  );

const addReceipts = ({ elements }: Dialect, task: TaskRef, receipts: Receipt[]): Statement[] =>
  forRows(
    task,
    receipts.map(({ id, source, run, atMs, traits, kind, thread, message, permalink, items, extras }) => {
      // Field by field: a whole conversation also fits `traits`, and its other fields are not to be kept.
      const kept = { kind: traits.kind, private: traits.private, shared: traits.shared };
      return [id, source, run, atMs, JSON.stringify({ traits: kept, kind, thread, message, permalink, items, extras })];
    }),
    `INSERT INTO receipts (workspace, task, id, source, run, at_ms, detail)
      SELECT $1, $2, value ->> 0, value ->> 1, value ->> 2, CAST(value ->> 3 AS BIGINT), value ->> 4
      FROM ${elements("$3")}`,
  );

/** A grant that is given again becomes the newest. */
function addGrants({ elements }: Dialect, task: TaskRef, grants: Grant[]): Statement[] {
  const rows = grants.map((grant) =>
    "thread" in grant ? [grant.conversation, grant.thread, ""] : [grant.conversation, "", grant.requester],
  );
  return forRows(
    task,
    [...new Map(rows.map((row) => [json(row), row])).values()],
    // Without a WHERE, SQLite would read ON CONFLICT as the start of a join condition.
    `INSERT INTO grants (workspace, task, conversation, thread, requester)
      SELECT $1, $2, value ->> 0, value ->> 1, value ->> 2 FROM ${elements("$3")} WHERE true
    ON CONFLICT (workspace, task, conversation, thread, requester) DO UPDATE SET seq = excluded.seq`,
  );
}

const addUrls = ({ elements }: Dialect, task: TaskRef, hashes: string[]): Statement[] =>
  forRows(
    task,
    hashes.map((hash) => [hash]),
    `INSERT INTO urls (workspace, task, hash) SELECT $1, $2, value ->> 0 FROM ${elements("$3")} WHERE true
    ON CONFLICT DO NOTHING`,
  );

type Tasks = Pick<
  Store & Controls,
  "record" | "markers" | "views" | "receipts" | "receiptCount" | "receiptsById" | "grants" | "knownUrls"
>;

export function tasks(driver: Driver): Tasks {
  const { dialect } = driver;
  const select = <Row>({ workspace, task }: TaskRef, sql: string, third?: string): Promise<Row[]> =>
    driver.read({ sql, params: third === undefined ? [workspace, task] : [workspace, task, third] });

  return {
    async record(task, record) {
      const statements = [
        ...mergeMarkers(dialect, task, record.markers),
        ...addViews(dialect, task, record.views ?? []),
        ...addReceipts(dialect, task, record.receipts),
        ...addGrants(dialect, task, record.grants),
        ...addUrls(dialect, task, record.urlHashes),
        ...appendAudit(dialect, task.workspace, record.audit),
      ];
      await writeChecked(driver, statements, { durable: true, lock: taskLock(task) });
    },
    async markers(task) {
      const sql = `SELECT source, source_kind AS kind, private, shared FROM markers ${OF_TASK} ORDER BY source`;
      return (await select<MarkerRow>(task, sql)).map(toMarker);
    },
    async views(task) {
      const columns = "source, requester, private, shared, checkable";
      return (await select<ViewRow>(task, `SELECT ${columns} FROM views ${OF_TASK} ORDER BY ${columns}`)).map(toView);
    },
    async receipts(task, source) {
      const sql = `${SELECT_RECEIPTS} ${OF_TASK} ${source === undefined ? "" : "AND source = $3"} ORDER BY at_ms, seq`;
      return (await select<ReceiptRow>(task, sql, source)).map(toReceipt);
    },
    async receiptCount(task) {
      const [row] = await select<{ count: number }>(task, `SELECT COUNT(*) AS count FROM receipts ${OF_TASK}`);
      return Number(row?.count);
    },
    async receiptsById(ids) {
      const sql = `${SELECT_RECEIPTS} WHERE id ${dialect.among("$1")} ORDER BY at_ms, seq`;
      return (await driver.scan<ReceiptRow>({ sql, params: [json(ids)] })).map(toReceipt);
    },
    async grants(task, conversation) {
      const sql = `SELECT conversation, thread, requester FROM grants ${OF_TASK}
        ${conversation === undefined ? "" : "AND conversation = $3"} ORDER BY seq DESC`;
      return (await select<GrantRow>(task, sql, conversation)).map(toGrant);
    },
    async knownUrls(task, urlHashes) {
      const sql = `SELECT hash FROM urls ${OF_TASK} AND hash ${dialect.among("$3")}`;
      return new Set((await select<{ hash: string }>(task, sql, json(urlHashes))).map(({ hash }) => hash));
    },
  };
}
