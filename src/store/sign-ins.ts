import type { SignIn, SignInFilter, SignInRecord, SignInStore } from "../domain/sign-in.js";
import { type Driver, type Param, type Statement, withoutNulls } from "./driver.js";

type Flagged<Row> = Omit<Row, "private"> & { private: number };
const withFlag = <Row extends { private: number }>(row: Row) => ({ ...row, private: row.private !== 0 });

/** A condition and its parameters, from $1 on. */
type Where = [sql: string, params: Param[]];

function matching({ id, person, workspace }: SignInFilter): Where {
  const given = Object.entries({ id, person, workspace }).filter(
    (entry): entry is [string, string] => entry[1] !== undefined,
  );
  return [given.map(([column], at) => `${column} = $${at + 1}`).join(" AND ") || "true", given.map(([, id]) => id)];
}

/** The runs end too, so that a call which is under way releases nothing. */
const end = ([where, params]: Where, nowMs: number): Statement[] => [
  {
    sql: `UPDATE runs SET expires_at_ms = $${params.length + 1} WHERE id IN (SELECT id FROM sign_ins WHERE ${where})`,
    params: [...params, nowMs],
  },
  { sql: `DELETE FROM sign_in_records WHERE sign_in IN (SELECT id FROM sign_ins WHERE ${where})`, params },
  { sql: `DELETE FROM sign_ins WHERE ${where}`, params },
];

const forget = ([where, params]: Where): Statement => ({ sql: `DELETE FROM search_grants WHERE ${where}`, params });

export function signIns(driver: Driver): SignInStore {
  const { greatest } = driver.dialect;
  const first = async <Row>(sql: string, ...params: Param[]): Promise<Row | undefined> =>
    (await driver.read<Row>({ sql, params }))[0];
  // Durable, or a power cut could bring back a token that was spent or ended.
  const write = async (...statements: Statement[]): Promise<void> =>
    void (await driver.write(statements, { durable: true }));

  return {
    addSignIn: (row) =>
      write({
        sql: `INSERT INTO sign_ins (id, workspace, person, client, hostname, private, sealed, secret_id,
          signed_in_at_ms, used_at_ms, expires_at_ms) VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11)`,
        params: [
          ...[row.id, row.workspace, row.person, row.client, row.hostname, Number(row.private)],
          ...[row.sealed, row.secretId, row.signedInAtMs, row.usedAtMs, row.expiresAtMs],
        ],
      }),
    async list(filter, nowMs) {
      const [where, params] = matching(filter);
      const sql = `SELECT id, workspace, person, client, hostname, private, signed_in_at_ms AS "signedInAtMs",
          used_at_ms AS "usedAtMs", expires_at_ms AS "expiresAtMs"
        FROM sign_ins WHERE ${where} AND expires_at_ms > $${params.length + 1} ORDER BY signed_in_at_ms DESC, id`;
      return (await driver.scan<Flagged<SignIn>>({ sql, params: [...params, nowMs] })).map(withFlag);
    },
    async signInOf(recordKey, nowMs) {
      const sql = `SELECT s.id, s.private, s.used_at_ms AS "usedAtMs", s.sealed, s.secret_id AS "secretId"
        FROM sign_in_records r JOIN sign_ins s ON s.id = r.sign_in WHERE r.key_hash = $1 AND r.expires_at_ms > $2`;
      type Found = NonNullable<Awaited<ReturnType<SignInStore["signInOf"]>>>;
      const row = await first<Flagged<Found>>(sql, recordKey, nowMs);
      return row && withFlag(row);
    },
    async touchSignIn(id, usedAtMs, expiresAtMs = 0) {
      const sql = `UPDATE sign_ins SET used_at_ms = ${greatest}(used_at_ms, CAST($2 AS BIGINT)),
        expires_at_ms = ${greatest}(expires_at_ms, CAST($3 AS BIGINT)) WHERE id = $1`;
      await driver.write([{ sql, params: [id, usedAtMs, expiresAtMs] }], { durable: false });
    },
    endSignIn: (filter, nowMs) => write(...end(matching(filter), nowMs)),
    removePerson(person, workspace, { by, reason, atMs }) {
      const where = matching({ person, workspace });
      return write(...end(where, atMs), forget(where), {
        sql: `INSERT INTO changes (action, target, workspace, author, reason, at_ms)
          VALUES ('remove-sign-ins', $1, $2, $3, $4, $5)`,
        params: [person, workspace ?? null, by, reason ?? null, atMs],
      });
    },
    async countOfOtherSecrets(secretId, nowMs) {
      const sql = `SELECT (SELECT COUNT(*) FROM sign_ins WHERE secret_id <> $1 AND expires_at_ms > $2)
        + (SELECT COUNT(*) FROM search_grants WHERE secret_id <> $1) AS count`;
      return (await first<{ count: number }>(sql, secretId, nowMs))?.count ?? 0;
    },
    dropOtherSecrets(secretId, nowMs) {
      const where: Where = ["secret_id <> $1", [secretId]];
      return write(...end(where, nowMs), forget(where));
    },

    saveRecord: ({ key, sealed, signIn, expiresAtMs }) =>
      write({
        sql: `INSERT INTO sign_in_records (key_hash, sealed, sign_in, expires_at_ms) VALUES ($1, $2, $3, $4)
          ON CONFLICT (key_hash) DO UPDATE SET sealed = excluded.sealed, expires_at_ms = excluded.expires_at_ms`,
        params: [key, sealed, signIn ?? null, expiresAtMs],
      }),
    async findRecord(key, nowMs) {
      const sql = `SELECT key_hash AS "key", sealed, sign_in AS "signIn", expires_at_ms AS "expiresAtMs",
          consumed_at_ms AS "consumedAtMs"
        FROM sign_in_records r WHERE key_hash = $1 AND expires_at_ms > $2
          AND (sign_in IS NULL OR EXISTS (SELECT 1 FROM sign_ins s WHERE s.id = r.sign_in))`;
      const row = await first<object>(sql, key, nowMs);
      return row && withoutNulls<SignInRecord>(row);
    },
    async consumeRecord(key, nowMs) {
      const sql =
        "UPDATE sign_in_records SET consumed_at_ms = $2 WHERE key_hash = $1 AND consumed_at_ms IS NULL RETURNING 1";
      return (await driver.write([{ sql, params: [key, nowMs] }], { durable: true })).length > 0;
    },
    dropRecord: (key) => write({ sql: "DELETE FROM sign_in_records WHERE key_hash = $1", params: [key] }),

    saveSearchGrant: ({ workspace, person, sealed, secretId, grantedAtMs }) =>
      write({
        sql: `INSERT INTO search_grants (workspace, person, sealed, secret_id, granted_at_ms) VALUES ($1, $2, $3, $4, $5)
          ON CONFLICT (person, workspace) DO UPDATE
          SET sealed = excluded.sealed, secret_id = excluded.secret_id, granted_at_ms = excluded.granted_at_ms`,
        params: [workspace, person, sealed, secretId, grantedAtMs],
      }),
    searchGrants({ workspace, person }) {
      const [where, params] = matching({ workspace, person });
      const sql = `SELECT workspace, person, granted_at_ms AS "grantedAtMs" FROM search_grants WHERE ${where}
        ORDER BY granted_at_ms DESC, person`;
      return driver.scan({ sql, params });
    },
    async sealedSearchToken({ workspace, person }) {
      const sql = "SELECT sealed FROM search_grants WHERE person = $1 AND workspace = $2";
      return (await first<{ sealed: string }>(sql, person, workspace))?.sealed;
    },
    forgetSearchGrant: ({ workspace, person }, sealed = "") =>
      write(forget(["person = $1 AND workspace = $2 AND $3 IN ('', sealed)", [person, workspace, sealed]])),
  };
}
