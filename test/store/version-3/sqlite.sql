-- Schema version 3 on SQLite. Every later release must open this unchanged.
CREATE TABLE readgate_schema (version INTEGER PRIMARY KEY);
CREATE TABLE runs (
  id TEXT PRIMARY KEY, key_hash TEXT NOT NULL UNIQUE, workspace TEXT NOT NULL, task TEXT NOT NULL,
  requester TEXT NOT NULL, origin TEXT NOT NULL, scope TEXT NOT NULL, destinations TEXT NOT NULL,
  origin_is_source INTEGER NOT NULL, opened_at_ms BIGINT NOT NULL, expires_at_ms BIGINT NOT NULL,
  options TEXT NOT NULL DEFAULT '{}');
CREATE TABLE receipts (
  seq INTEGER PRIMARY KEY, id TEXT NOT NULL UNIQUE, workspace TEXT NOT NULL, task TEXT NOT NULL,
  source TEXT NOT NULL, run TEXT NOT NULL, at_ms BIGINT NOT NULL, detail TEXT NOT NULL);
CREATE TABLE grants (
  seq INTEGER PRIMARY KEY, workspace TEXT NOT NULL, task TEXT NOT NULL, conversation TEXT NOT NULL,
  thread TEXT NOT NULL, requester TEXT NOT NULL,
  UNIQUE (workspace, task, conversation, thread, requester));
CREATE TABLE urls (
  workspace TEXT NOT NULL, task TEXT NOT NULL, hash TEXT NOT NULL,
  PRIMARY KEY (workspace, task, hash)) WITHOUT ROWID;
CREATE TABLE audit (
  seq INTEGER PRIMARY KEY, at_ms BIGINT NOT NULL, workspace TEXT NOT NULL, run TEXT NOT NULL, task TEXT NOT NULL,
  requester TEXT NOT NULL, tool TEXT NOT NULL, source TEXT, destination TEXT NOT NULL,
  outcome TEXT NOT NULL, rule TEXT NOT NULL, messages INTEGER NOT NULL,
  duration_ms DOUBLE PRECISION NOT NULL, receipt TEXT,
  host TEXT, unknown_links INTEGER, masked_secrets INTEGER, facts TEXT);
CREATE TABLE quota (
  bucket TEXT NOT NULL, at_ms BIGINT NOT NULL, total BIGINT NOT NULL, units BIGINT NOT NULL,
  PRIMARY KEY (bucket, at_ms, total)) WITHOUT ROWID;
CREATE TABLE pauses (
  workspace TEXT NOT NULL, method TEXT NOT NULL, until_ms BIGINT NOT NULL,
  PRIMARY KEY (workspace, method)) WITHOUT ROWID;
CREATE TABLE names (
  workspace TEXT NOT NULL, id TEXT NOT NULL, kind TEXT NOT NULL, name TEXT NOT NULL,
  folded TEXT NOT NULL, label TEXT, seen_at_ms BIGINT NOT NULL,
  PRIMARY KEY (workspace, id)) WITHOUT ROWID;
CREATE TABLE action_tokens (run TEXT PRIMARY KEY, sealed TEXT NOT NULL, expires_at_ms BIGINT NOT NULL);
CREATE TABLE rules (
  workspace TEXT NOT NULL, version INTEGER NOT NULL, author TEXT NOT NULL, reason TEXT, at_ms BIGINT NOT NULL, document TEXT NOT NULL,
  PRIMARY KEY (workspace, version));
CREATE TABLE keys (name TEXT PRIMARY KEY, key_hash TEXT NOT NULL UNIQUE, role TEXT NOT NULL, author TEXT NOT NULL, reason TEXT, at_ms BIGINT NOT NULL);
CREATE TABLE changes (seq INTEGER PRIMARY KEY, action TEXT NOT NULL, target TEXT, workspace TEXT, author TEXT NOT NULL, reason TEXT, at_ms BIGINT NOT NULL);
CREATE TABLE slack_use (
  at_ms BIGINT NOT NULL, workspace TEXT NOT NULL, method TEXT NOT NULL,
  calls INTEGER NOT NULL, limited INTEGER NOT NULL,
  PRIMARY KEY (at_ms, workspace, method)) WITHOUT ROWID;
CREATE TABLE probe (store TEXT NOT NULL, writes BIGINT NOT NULL);
CREATE TABLE switches (
  kind TEXT NOT NULL, target TEXT NOT NULL, workspace TEXT NOT NULL, author TEXT NOT NULL, reason TEXT, at_ms BIGINT NOT NULL,
  PRIMARY KEY (kind, target, workspace)) WITHOUT ROWID;
CREATE TABLE markers (
  workspace TEXT NOT NULL, task TEXT NOT NULL, source TEXT NOT NULL, requester TEXT NOT NULL,
  seen_as TEXT NOT NULL, up_to TEXT NOT NULL, source_kind TEXT NOT NULL,
  private INTEGER NOT NULL, shared INTEGER NOT NULL, shared_with TEXT NOT NULL,
  CONSTRAINT markers_key PRIMARY KEY (workspace, task, source, requester, seen_as, up_to, source_kind, private, shared, shared_with)) WITHOUT ROWID;
CREATE TABLE tasks (task TEXT PRIMARY KEY, workspace TEXT NOT NULL, continues TEXT, known INTEGER NOT NULL) WITHOUT ROWID;
CREATE TABLE turn_tokens (hash TEXT PRIMARY KEY, value TEXT NOT NULL, expires_at_ms BIGINT) WITHOUT ROWID;
CREATE TABLE sign_ins (
  id TEXT PRIMARY KEY, workspace TEXT NOT NULL, person TEXT NOT NULL, client TEXT NOT NULL,
  hostname TEXT NOT NULL, private INTEGER NOT NULL, sealed TEXT NOT NULL, secret_id TEXT NOT NULL,
  signed_in_at_ms BIGINT NOT NULL, used_at_ms BIGINT NOT NULL, expires_at_ms BIGINT NOT NULL);
CREATE TABLE sign_in_records (
  key_hash TEXT PRIMARY KEY, sealed TEXT NOT NULL, sign_in TEXT,
  expires_at_ms BIGINT NOT NULL, consumed_at_ms BIGINT);
CREATE TABLE search_grants (
  person TEXT NOT NULL, workspace TEXT NOT NULL, sealed TEXT NOT NULL, secret_id TEXT NOT NULL,
  granted_at_ms BIGINT NOT NULL,
  PRIMARY KEY (person, workspace)) WITHOUT ROWID;
CREATE TABLE accounts (
  workspace TEXT NOT NULL, id TEXT NOT NULL, guest INTEGER NOT NULL, seen_at_ms BIGINT NOT NULL,
  PRIMARY KEY (workspace, id)) WITHOUT ROWID;
CREATE TABLE account_listings (
  workspace TEXT PRIMARY KEY, started_at_ms BIGINT NOT NULL, next_cursor TEXT,
  listed INTEGER NOT NULL, total INTEGER NOT NULL, held_until_ms BIGINT NOT NULL);
CREATE TABLE covered_channels (
  workspace TEXT NOT NULL, entry TEXT NOT NULL, conversation TEXT NOT NULL,
  PRIMARY KEY (workspace, entry, conversation)) WITHOUT ROWID;
CREATE INDEX runs_by_expiry ON runs (expires_at_ms);
CREATE INDEX receipts_by_task ON receipts (workspace, task, source);
CREATE INDEX audit_by_time ON audit (at_ms, seq);
CREATE INDEX quota_by_time ON quota (at_ms);
CREATE INDEX names_by_name ON names (folded, kind, workspace, seen_at_ms);
CREATE INDEX names_by_age ON names (seen_at_ms);
CREATE INDEX runs_by_task ON runs (task, opened_at_ms);
CREATE INDEX runs_with_destinations ON runs (workspace, task, expires_at_ms) WHERE destinations <> '[]';
CREATE INDEX audit_by_task ON audit (task, at_ms, seq);
CREATE INDEX audit_flagged ON audit (at_ms, seq) WHERE unknown_links > 0 OR masked_secrets > 0;
CREATE INDEX turn_tokens_by_expiry ON turn_tokens (expires_at_ms) WHERE expires_at_ms IS NOT NULL;
CREATE INDEX sign_ins_by_person ON sign_ins (person);
CREATE INDEX sign_ins_by_expiry ON sign_ins (expires_at_ms);
CREATE INDEX sign_in_records_by_sign_in ON sign_in_records (sign_in);
CREATE INDEX sign_in_records_by_expiry ON sign_in_records (expires_at_ms);
CREATE INDEX removed_keys ON changes (target) WHERE action = 'remove-key';
