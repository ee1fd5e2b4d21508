import { randomUUID } from "node:crypto";
import type { Dialect } from "./driver.js";

/**
 * A version 1 server knows nothing of rules or views, so it must stop working here. Its query for a run fails without
 * `runs.revoked`, and a call of its that is under way cannot record, or so release, anything without `markers.kind`.
 * These come first, so that on PostgreSQL its last writes have ended before views are derived from them.
 */
const alterTables = ({ text }: Dialect): string[] => [
  `ALTER TABLE runs ADD COLUMN options ${text} NOT NULL DEFAULT '{}'`,
  "ALTER TABLE markers RENAME COLUMN kind TO source_kind",
  "CREATE INDEX runs_by_task ON runs (task, opened_at_ms)",
  "CREATE INDEX runs_with_destinations ON runs (workspace, task, expires_at_ms) WHERE destinations <> '[]'",
  `ALTER TABLE audit ADD COLUMN host ${text}`,
  "ALTER TABLE audit ADD COLUMN unknown_links INTEGER",
  "ALTER TABLE audit ADD COLUMN masked_secrets INTEGER",
  `ALTER TABLE audit ADD COLUMN facts ${text}`,
  "CREATE INDEX audit_by_task ON audit (task, at_ms, seq)",
  "CREATE INDEX audit_flagged ON audit (at_ms, seq) WHERE unknown_links > 0 OR masked_secrets > 0",
];

function addTables({ text, serial, keyed }: Dialect): string[] {
  const author = `author ${text} NOT NULL, reason ${text}, at_ms BIGINT NOT NULL`;
  return [
    `CREATE TABLE views (
      workspace ${text} NOT NULL, task ${text} NOT NULL, source ${text} NOT NULL, requester ${text} NOT NULL,
      private INTEGER NOT NULL, shared INTEGER NOT NULL, checkable INTEGER NOT NULL,
      PRIMARY KEY (workspace, task, source, requester, private, shared, checkable)
    )${keyed}`,
    `CREATE TABLE action_tokens (run ${text} PRIMARY KEY, sealed ${text} NOT NULL, expires_at_ms BIGINT NOT NULL)`,
    `CREATE TABLE rules (
      workspace ${text} NOT NULL, version INTEGER NOT NULL, ${author}, document ${text} NOT NULL,
      PRIMARY KEY (workspace, version)
    )`,
    `CREATE TABLE keys (name ${text} PRIMARY KEY, key_hash ${text} NOT NULL UNIQUE, role ${text} NOT NULL, ${author})`,
    `CREATE TABLE changes (seq ${serial}, action ${text} NOT NULL, target ${text}, workspace ${text}, ${author})`,
    `CREATE TABLE slack_use (
      at_ms BIGINT NOT NULL, workspace ${text} NOT NULL, method ${text} NOT NULL,
      calls INTEGER NOT NULL, limited INTEGER NOT NULL,
      PRIMARY KEY (at_ms, workspace, method)
    )${keyed}`,
    `CREATE TABLE probe (store ${text} NOT NULL, writes BIGINT NOT NULL)`,
    `INSERT INTO probe (store, writes) VALUES ('${randomUUID()}', 0)`,
    "CREATE TABLE disabled_in_version_1 AS SELECT name FROM switches",
    "DROP TABLE switches",
    `CREATE TABLE switches (
      kind ${text} NOT NULL, target ${text} NOT NULL, workspace ${text} NOT NULL, ${author},
      PRIMARY KEY (kind, target, workspace)
    )${keyed}`,
  ];
}

/** Version 1 kept no author or time, and each of its switches bound every workspace. */
const MOVE_SWITCHES = [
  `INSERT INTO switches (kind, target, workspace, author, at_ms)
    SELECT name, '', '', '', 0 FROM disabled_in_version_1
    UNION ALL SELECT 'requester', requester, '', '', 0 FROM revoked_requesters
    UNION ALL SELECT 'run', id, workspace, '', 0 FROM runs WHERE revoked <> 0`,
  "DROP TABLE disabled_in_version_1",
  "DROP TABLE revoked_requesters",
  "ALTER TABLE runs DROP COLUMN revoked",
];

/** Version 1 wrote a receipt's detail with `JSON.stringify`, so its text can be searched alike on both databases. */
const detailHas = (text: string): string => `CASE WHEN detail LIKE '%${text}%' THEN 1 ELSE 0 END`;
const SAME_SOURCE = "v.workspace = m.workspace AND v.task = m.task AND v.source = m.source";
const INSERT_VIEWS = "INSERT INTO views (workspace, task, source, requester, private, shared, checkable)";

const deriveViews = (): string[] => [
  `${INSERT_VIEWS}
    SELECT DISTINCT c.workspace, c.task, c.source, COALESCE(r.requester, ''),
      ${detailHas('"private":true')}, ${detailHas('"shared":true')}, 1 - ${detailHas('"items":{}')}
    FROM receipts c LEFT JOIN runs r ON r.id = c.run`,
  // No receipt covers what the host showed of an origin, or a read that left only a marker. A receipt whose run has
  // been pruned may have come from an origin too. A marker that was never looked up says nothing about its source.
  `${INSERT_VIEWS}
    SELECT m.workspace, m.task, m.source, COALESCE(o.requester, ''), m.private,
      CASE WHEN EXISTS (SELECT 1 FROM views v WHERE ${SAME_SOURCE} AND v.shared = 0) THEN 0 ELSE m.shared END, 0
    FROM markers m
    LEFT JOIN (SELECT DISTINCT workspace, task, origin, requester FROM runs WHERE origin_is_source <> 0) o
      ON o.workspace = m.workspace AND o.task = m.task AND o.origin = m.source
    WHERE m.source_kind IS NOT NULL AND (o.requester IS NOT NULL
      OR NOT EXISTS (SELECT 1 FROM views v WHERE ${SAME_SOURCE} AND v.private >= m.private)
      OR EXISTS (SELECT 1 FROM views v WHERE ${SAME_SOURCE} AND v.requester = ''))
    ON CONFLICT DO NOTHING`,
];

export const version2 = (dialect: Dialect): string[] => [
  ...alterTables(dialect),
  ...addTables(dialect),
  ...MOVE_SWITCHES,
  ...deriveViews(),
];
