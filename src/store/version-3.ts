import type { Dialect } from "./driver.js";
import { markersFromViews, tasksAndTurns } from "./version-3-tasks.js";

const addSignIn = ({ text, keyed }: Dialect): string[] => [
  `CREATE TABLE sign_ins (
    id ${text} PRIMARY KEY, workspace ${text} NOT NULL, person ${text} NOT NULL, client ${text} NOT NULL,
    hostname ${text} NOT NULL, private INTEGER NOT NULL, sealed ${text} NOT NULL, secret_id ${text} NOT NULL,
    signed_in_at_ms BIGINT NOT NULL, used_at_ms BIGINT NOT NULL, expires_at_ms BIGINT NOT NULL
  )`,
  "CREATE INDEX sign_ins_by_person ON sign_ins (person)",
  "CREATE INDEX sign_ins_by_expiry ON sign_ins (expires_at_ms)",
  `CREATE TABLE sign_in_records (
    key_hash ${text} PRIMARY KEY, sealed ${text} NOT NULL, sign_in ${text},
    expires_at_ms BIGINT NOT NULL, consumed_at_ms BIGINT
  )`,
  "CREATE INDEX sign_in_records_by_sign_in ON sign_in_records (sign_in)",
  "CREATE INDEX sign_in_records_by_expiry ON sign_in_records (expires_at_ms)",
  `CREATE TABLE search_grants (
    person ${text} NOT NULL, workspace ${text} NOT NULL, sealed ${text} NOT NULL, secret_id ${text} NOT NULL,
    granted_at_ms BIGINT NOT NULL,
    PRIMARY KEY (person, workspace)
  )${keyed}`,
];

const addAccounts = ({ text, keyed }: Dialect): string[] => [
  `CREATE TABLE accounts (
    workspace ${text} NOT NULL, id ${text} NOT NULL, guest INTEGER NOT NULL, seen_at_ms BIGINT NOT NULL,
    PRIMARY KEY (workspace, id)
  )${keyed}`,
  `CREATE TABLE account_listings (
    workspace ${text} PRIMARY KEY, started_at_ms BIGINT NOT NULL, next_cursor ${text},
    listed INTEGER NOT NULL, total INTEGER NOT NULL, held_until_ms BIGINT NOT NULL
  )`,
];

/**
 * Rules were stored with every field, so a manager who turned `count_guests` off cannot be told from one who left the
 * old default. Both get a new version with it on. The text can be replaced, since `JSON.stringify` wrote it.
 */
function countGuests(): string[] {
  const why =
    "Version 0.3 counts guests by default, so that a guest sees no channel that they are not in. " +
    "To turn that off, apply count_guests: false again.";
  const author = `'readgate upgrade', '${why}', ${Date.now()}`;
  const inForce = `FROM rules old WHERE document LIKE '%"count_guests":false%'
    AND version = (SELECT MAX(version) FROM rules WHERE workspace = old.workspace)`;
  return [
    `INSERT INTO changes (action, target, workspace, author, reason, at_ms)
      SELECT 'apply-rules', CAST(version + 1 AS TEXT), workspace, ${author} ${inForce}`,
    `INSERT INTO rules (workspace, version, author, reason, at_ms, document)
      SELECT workspace, version + 1, ${author}, REPLACE(document, '"count_guests":false', '"count_guests":true')
      ${inForce}`,
  ];
}

const addCoveredChannels = ({ text, keyed }: Dialect): string[] => [
  `CREATE TABLE covered_channels (
    workspace ${text} NOT NULL, entry ${text} NOT NULL, conversation ${text} NOT NULL,
    PRIMARY KEY (workspace, entry, conversation)
  )${keyed}`,
];

/** Every call asks whether the key that opened its run has been removed. */
const INDEX_REMOVED_KEYS = "CREATE INDEX removed_keys ON changes (target) WHERE action = 'remove-key'";

/** A version 2 server stops by itself on a newer store, since it reads the version in every call. */
export const version3 = (dialect: Dialect): string[] => [
  ...markersFromViews(dialect),
  ...tasksAndTurns(dialect),
  ...addSignIn(dialect),
  ...addAccounts(dialect),
  ...countGuests(),
  ...addCoveredChannels(dialect),
  INDEX_REMOVED_KEYS,
];
