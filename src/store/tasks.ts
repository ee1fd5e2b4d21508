import type { Controls } from "../domain/controls.js";
import { type Traits, traitsOf } from "../domain/facts.js";
import type { Grant, Marker, Receipt, Run, Sighting, TaskRef } from "../domain/run.js";
import type { Store } from "../domain/store.js";
import { appendAudit } from "./audit.js";
import { type Dialect, type Driver, json, type Statement } from "./driver.js";
import { writeChecked } from "./schema.js";
import { isSet } from "./switches.js";

/** Every column is part of the key, so what is absent is stored as an empty string. */
type MarkerRow = Record<"source" | "requester" | "sharedWith" | "upTo", string> &
  Record<"private" | "shared", number> & { kind: Traits["kind"] | ""; seenAs: Sighting["seenAs"] };
type ReceiptRow = Pick<Receipt, "id" | "run" | "atMs" | "source"> & { detail: string };
/** Of `thread` and `requester`, one is empty: a unique key would not see two NULLs as equal. */
type GrantRow = { conversation: string; thread: string; requester: string };

const SELECT_RECEIPTS = 'SELECT id, run, at_ms AS "atMs", source, detail FROM receipts';

/** Selects the task `$2`, the task that it continues, and so on back to the conversation's first turn. */
const LINEAGE = `WITH RECURSIVE earlier (task) AS (
    SELECT continues FROM tasks WHERE task = $2
    UNION ALL SELECT tasks.continues FROM tasks JOIN earlier ON tasks.task = earlier.task)
  SELECT task FROM earlier WHERE task IS NOT NULL UNION ALL SELECT $2`;

function toSighting({ source, requester, seenAs, upTo, kind, sharedWith, ...flags }: MarkerRow): Sighting {
  const traits = kind && {
    kind,
    private: flags.private !== 0,
    shared: flags.shared !== 0,
    ...(sharedWith && { sharedWith: sharedWith.split(",") }),
  };
  return { source, seenAs, ...(requester && { requester }), ...(traits && { traits }), ...(upTo && { upTo }) };
}

/** A recheck shows the model nothing, so it neither makes a marker nor tightens one. */
function toMarker(source: string, sightings: Sighting[]): Marker[] {
  const shown = sightings.filter(({ seenAs }) => seenAs !== "rechecked");
  const known = shown.flatMap(({ traits }) => traits ?? []);
  const traits = known[0] && {
    kind: (known.find(({ kind }) => kind !== "channel") ?? known[0]).kind,
    private: known.some((each) => each.private),
    shared: known.some((each) => each.shared),
  };
  return shown.length === 0 ? [] : [{ source, ...(traits && { traits }), sightings }];
}

const toReceipt = ({ detail, ...columns }: ReceiptRow): Receipt => ({ ...columns, ...JSON.parse(detail) });

const toGrant = ({ conversation, thread, requester }: GrantRow): Grant =>
  thread === "" ? { conversation, requester } : { conversation, thread };

/** A task's writers take turns, so two that touch the same rows in opposite order cannot deadlock. */
export const taskLock = ({ workspace, task }: TaskRef): string => `task ${workspace} ${task}`;

const forRows = ({ workspace, task }: TaskRef, rows: unknown[], sql: string): Statement[] =>
  rows.length === 0 ? [] : [{ sql, params: [workspace, task, json(rows)] }];

/** The first run of a task decides its workspace, for good. */
export const addTask = ({ workspace, task, turn }: Run, known: boolean): Statement => ({
  sql: "INSERT INTO tasks (task, workspace, continues, known) VALUES ($1, $2, $3, $4) ON CONFLICT DO NOTHING",
  params: [task, workspace, turn?.continues ?? null, Number(known)],
});

export const addMarkers = ({ elements }: Dialect, task: TaskRef, sightings: Sighting[]): Statement[] =>
  forRows(
    task,
    sightings.map(({ source, requester = "", seenAs, upTo = "", traits }) => [
      ...[source, requester, seenAs, upTo, traits?.kind ?? ""],
      ...[traits?.private ? 1 : 0, traits?.shared ? 1 : 0, traits?.sharedWith?.join(",") ?? ""],
    ]),
    `INSERT INTO markers (workspace, task, source, requester, seen_as, up_to, source_kind, private, shared, shared_with)
      SELECT $1, $2, value ->> 0, value ->> 1, value ->> 2, value ->> 3, value ->> 4, CAST(value ->> 5 AS INTEGER),
        CAST(value ->> 6 AS INTEGER), value ->> 7
      FROM ${elements("$3")} WHERE true
    ON CONFLICT DO NOTHING`,
  );

const addReceipts = ({ elements }: Dialect, task: TaskRef, receipts: Receipt[]): Statement[] =>
  forRows(
    task,
    receipts.map(({ id, source, run, atMs, traits, requester, kind, thread, message, permalink, items, extras }) => {
      // Field by field, so that nothing else on the object, such as a message's text, can reach the store.
      const detail = { traits: traitsOf(traits), requester, kind, thread, message, permalink, items, extras };
      return [id, source, run, atMs, JSON.stringify(detail)];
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
  | "record"
  | "markers"
  | "receipts"
  | "receiptCount"
  | "sourcesOfFiles"
  | "receiptsById"
  | "grants"
  | "knownUrls"
  | "taskStatus"
  | "knowTask"
>;

export function tasks(driver: Driver): Tasks {
  const { dialect } = driver;
  const ofTask = `WHERE workspace = $1 AND task ${dialect.amongRows(LINEAGE)}`;
  const select = <Row>({ workspace, task }: TaskRef, sql: string, third?: string): Promise<Row[]> =>
    driver.read({ sql, params: third === undefined ? [workspace, task] : [workspace, task, third] });

  return {
    async record(task, record) {
      const statements = [
        ...addMarkers(dialect, task, record.markers),
        ...addReceipts(dialect, task, record.receipts),
        ...addGrants(dialect, task, record.grants),
        ...addUrls(dialect, task, record.urlHashes),
        ...appendAudit(dialect, task.workspace, record.audit),
      ];
      await writeChecked(driver, statements, { durable: true, lock: taskLock(task) });
    },
    async markers(task) {
      const sql = `SELECT DISTINCT source, requester, seen_as AS "seenAs", up_to AS "upTo", source_kind AS kind, private,
        shared, shared_with AS "sharedWith" FROM markers ${ofTask} ORDER BY 1, 2, 3, 4, 5, 6, 7, 8`;
      const bySource = new Map<string, Sighting[]>();
      for (const row of await select<MarkerRow>(task, sql)) {
        const sightings = bySource.get(row.source) ?? [];
        sightings.push(toSighting(row));
        bySource.set(row.source, sightings);
      }
      return [...bySource].flatMap(([source, sightings]) => toMarker(source, sightings));
    },
    async receipts(task, source) {
      const sql = `${SELECT_RECEIPTS} ${ofTask} ${source === undefined ? "" : "AND source = $3"} ORDER BY seq`;
      return (await select<ReceiptRow>(task, sql, source)).map(toReceipt);
    },
    async receiptCount(task) {
      const [row] = await select<{ count: number }>(task, `SELECT COUNT(*) AS count FROM receipts ${ofTask}`);
      return Number(row?.count);
    },
    async sourcesOfFiles(task) {
      // A receipt's detail is written by `JSON.stringify`, so its text can be searched alike on both databases.
      const sql = `SELECT DISTINCT source FROM receipts ${ofTask} AND detail LIKE '%"kind":"file"%'`;
      return new Set((await select<{ source: string }>(task, sql)).map(({ source }) => source));
    },
    async receiptsById(ids) {
      const sql = `${SELECT_RECEIPTS} WHERE id ${dialect.among("$1")} ORDER BY at_ms, seq`;
      return (await driver.scan<ReceiptRow>({ sql, params: [json(ids)] })).map(toReceipt);
    },
    async grants(task, conversation) {
      const sql = `SELECT conversation, thread, requester FROM grants ${ofTask}
        ${conversation === undefined ? "" : "AND conversation = $3"} GROUP BY 1, 2, 3 ORDER BY MAX(seq) DESC`;
      return (await select<GrantRow>(task, sql, conversation)).map(toGrant);
    },
    async knownUrls(task, urlHashes) {
      const sql = `SELECT hash FROM urls ${ofTask} AND hash ${dialect.among("$3")}`;
      return new Set((await select<{ hash: string }>(task, sql, json(urlHashes))).map(({ hash }) => hash));
    },
    async taskStatus(task) {
      const sql = `SELECT MAX(CASE WHEN task = $2 THEN known END) AS known,
        MAX(${isSet("task", "tasks.task", "$1")}) AS revoked FROM tasks ${ofTask}`;
      const [row] = await select<Record<"known" | "revoked", number | null>>(task, sql);
      return { known: row?.known === 1, revoked: row?.revoked === 1 };
    },
    async knowTask({ workspace, task }) {
      const sql = "UPDATE tasks SET known = 1 WHERE workspace = $1 AND task = $2 AND known = 0";
      // If a power cut loses this, the host is told to start a new task, which is safe.
      await driver.write([{ sql, params: [workspace, task] }], { durable: false });
    },
  };
}
