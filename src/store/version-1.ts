import type { Dialect } from "./driver.js";

export const version1 = ({ text, serial, keyed }: Dialect): string[] => [
  "CREATE TABLE readgate_schema (version INTEGER PRIMARY KEY)",
  `CREATE TABLE runs (
    id ${text} PRIMARY KEY, key_hash ${text} NOT NULL UNIQUE, workspace ${text} NOT NULL, task ${text} NOT NULL,
    requester ${text} NOT NULL, origin ${text} NOT NULL, scope ${text} NOT NULL, destinations ${text} NOT NULL,
    origin_is_source INTEGER NOT NULL, opened_at_ms BIGINT NOT NULL, expires_at_ms BIGINT NOT NULL,
    revoked INTEGER NOT NULL DEFAULT 0
  )`,
  "CREATE INDEX runs_by_expiry ON runs (expires_at_ms)",
  `CREATE TABLE markers (
    workspace ${text} NOT NULL, task ${text} NOT NULL, source ${text} NOT NULL,
    kind ${text}, private INTEGER NOT NULL, shared INTEGER NOT NULL,
    PRIMARY KEY (workspace, task, source)
  )${keyed}`,
  `CREATE TABLE receipts (
    seq ${serial}, id ${text} NOT NULL UNIQUE, workspace ${text} NOT NULL, task ${text} NOT NULL,
    source ${text} NOT NULL, run ${text} NOT NULL, at_ms BIGINT NOT NULL, detail ${text} NOT NULL
  )`,
  "CREATE INDEX receipts_by_task ON receipts (workspace, task, source)",
  `CREATE TABLE grants (
    seq ${serial}, workspace ${text} NOT NULL, task ${text} NOT NULL, conversation ${text} NOT NULL,
    thread ${text} NOT NULL, requester ${text} NOT NULL,
    UNIQUE (workspace, task, conversation, thread, requester)
  )`,
  `CREATE TABLE urls (
    workspace ${text} NOT NULL, task ${text} NOT NULL, hash ${text} NOT NULL,
    PRIMARY KEY (workspace, task, hash)
  )${keyed}`,
  `CREATE TABLE audit (
    seq ${serial}, at_ms BIGINT NOT NULL, workspace ${text} NOT NULL, run ${text} NOT NULL, task ${text} NOT NULL,
    requester ${text} NOT NULL, tool ${text} NOT NULL, source ${text}, destination ${text} NOT NULL,
    outcome ${text} NOT NULL, rule ${text} NOT NULL, messages INTEGER NOT NULL,
    duration_ms DOUBLE PRECISION NOT NULL, receipt ${text}
  )`,
  "CREATE INDEX audit_by_time ON audit (at_ms, seq)",
  `CREATE TABLE quota (
    bucket ${text} NOT NULL, at_ms BIGINT NOT NULL, total BIGINT NOT NULL, units BIGINT NOT NULL,
    PRIMARY KEY (bucket, at_ms, total)
  )${keyed}`,
  "CREATE INDEX quota_by_time ON quota (at_ms)",
  `CREATE TABLE pauses (
    workspace ${text} NOT NULL, method ${text} NOT NULL, until_ms BIGINT NOT NULL,
    PRIMARY KEY (workspace, method)
  )${keyed}`,
  `CREATE TABLE names (
    workspace ${text} NOT NULL, id ${text} NOT NULL, kind ${text} NOT NULL, name ${text} NOT NULL,
    folded ${text} NOT NULL, label ${text}, seen_at_ms BIGINT NOT NULL,
    PRIMARY KEY (workspace, id)
  )${keyed}`,
  "CREATE INDEX names_by_name ON names (folded, kind, workspace, seen_at_ms)",
  "CREATE INDEX names_by_age ON names (seen_at_ms)",
  `CREATE TABLE revoked_requesters (requester ${text} PRIMARY KEY)${keyed}`,
  `CREATE TABLE switches (name ${text} PRIMARY KEY)${keyed}`,
];
