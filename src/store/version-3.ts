import type { Dialect } from "./driver.js";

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

/** A version 2 server stops by itself on a newer store, since it reads the version in every call. */
export const version3 = (dialect: Dialect): string[] => [...addSignIn(dialect)];
