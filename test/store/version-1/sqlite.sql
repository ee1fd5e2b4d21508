-- Schema version 1 on SQLite. Every later release must open this unchanged.
CREATE TABLE readgate_schema (version INTEGER PRIMARY KEY);
CREATE TABLE runs (
  id TEXT PRIMARY KEY, key_hash TEXT NOT NULL UNIQUE, workspace TEXT NOT NULL, task TEXT NOT NULL,
  requester TEXT NOT NULL, origin TEXT NOT NULL, scope TEXT NOT NULL, destinations TEXT NOT NULL,
  origin_is_source INTEGER NOT NULL, opened_at_ms BIGINT NOT NULL, expires_at_ms BIGINT NOT NULL,
  revoked INTEGER NOT NULL DEFAULT 0
);
CREATE INDEX runs_by_expiry ON runs (expires_at_ms);
CREATE TABLE markers (
  workspace TEXT NOT NULL, task TEXT NOT NULL, source TEXT NOT NULL,
  kind TEXT, private INTEGER NOT NULL, shared INTEGER NOT NULL,
  PRIMARY KEY (workspace, task, source)
) WITHOUT ROWID;
CREATE TABLE receipts (
  seq INTEGER PRIMARY KEY, id TEXT NOT NULL UNIQUE, workspace TEXT NOT NULL, task TEXT NOT NULL,
  source TEXT NOT NULL, run TEXT NOT NULL, at_ms BIGINT NOT NULL, detail TEXT NOT NULL
);
CREATE INDEX receipts_by_task ON receipts (workspace, task, source);
CREATE TABLE grants (
  seq INTEGER PRIMARY KEY, workspace TEXT NOT NULL, task TEXT NOT NULL, conversation TEXT NOT NULL,
  thread TEXT NOT NULL, requester TEXT NOT NULL,
  UNIQUE (workspace, task, conversation, thread, requester)
);
CREATE TABLE urls (
  workspace TEXT NOT NULL, task TEXT NOT NULL, hash TEXT NOT NULL,
  PRIMARY KEY (workspace, task, hash)
) WITHOUT ROWID;
CREATE TABLE audit (
  seq INTEGER PRIMARY KEY, at_ms BIGINT NOT NULL, workspace TEXT NOT NULL, run TEXT NOT NULL, task TEXT NOT NULL,
  requester TEXT NOT NULL, tool TEXT NOT NULL, source TEXT, destination TEXT NOT NULL,
  outcome TEXT NOT NULL, rule TEXT NOT NULL, messages INTEGER NOT NULL,
  duration_ms DOUBLE PRECISION NOT NULL, receipt TEXT
);
CREATE INDEX audit_by_time ON audit (at_ms, seq);
CREATE TABLE quota (
  bucket TEXT NOT NULL, at_ms BIGINT NOT NULL, total BIGINT NOT NULL, units BIGINT NOT NULL,
  PRIMARY KEY (bucket, at_ms, total)
) WITHOUT ROWID;
CREATE INDEX quota_by_time ON quota (at_ms);
CREATE TABLE pauses (
  workspace TEXT NOT NULL, method TEXT NOT NULL, until_ms BIGINT NOT NULL,
  PRIMARY KEY (workspace, method)
) WITHOUT ROWID;
CREATE TABLE names (
  workspace TEXT NOT NULL, id TEXT NOT NULL, kind TEXT NOT NULL, name TEXT NOT NULL,
  folded TEXT NOT NULL, label TEXT, seen_at_ms BIGINT NOT NULL,
  PRIMARY KEY (workspace, id)
) WITHOUT ROWID;
CREATE INDEX names_by_name ON names (folded, kind, workspace, seen_at_ms);
CREATE INDEX names_by_age ON names (seen_at_ms);
CREATE TABLE revoked_requesters (requester TEXT PRIMARY KEY) WITHOUT ROWID;
CREATE TABLE switches (name TEXT PRIMARY KEY) WITHOUT ROWID;
