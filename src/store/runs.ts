import type { Run, RunState } from "../domain/run.js";
import type { Store } from "../domain/store.js";
import { type Driver, json } from "./driver.js";
import { mergeMarkers, taskLock } from "./tasks.js";

type Flags = Record<"originIsSource" | "runRevoked" | "requesterRevoked" | "disabled", number>;
type RunRow = Omit<Run, "destinations" | "originIsSource"> & Flags & { destinations: string };

const SELECT_RUN = `SELECT id, workspace, task, requester, origin, scope, destinations,
    origin_is_source AS "originIsSource", opened_at_ms AS "openedAtMs", expires_at_ms AS "expiresAtMs",
    revoked AS "runRevoked",
    (SELECT COUNT(*) FROM revoked_requesters r WHERE r.requester = runs.requester) AS "requesterRevoked",
    (SELECT COUNT(*) FROM switches WHERE name = 'disabled') AS disabled
  FROM runs`;

const toState = ({ runRevoked, requesterRevoked, disabled, ...run }: RunRow): RunState => ({
  run: { ...run, destinations: JSON.parse(run.destinations), originIsSource: run.originIsSource !== 0 },
  runRevoked: runRevoked !== 0,
  requesterRevoked: requesterRevoked !== 0,
  disabled: disabled !== 0,
});

export function runs(driver: Driver): Pick<Store, "openRun" | "runById" | "runByKey" | "setExpiry"> {
  async function find(column: "id" | "key_hash", workspace: string, value: string): Promise<RunState | undefined> {
    const sql = `${SELECT_RUN} WHERE workspace = $1 AND ${column} = $2`;
    const [row] = await driver.read<RunRow>({ sql, params: [workspace, value] });
    return row && toState(row);
  }

  return {
    async openRun(run, keyHash, markers) {
      const insert = {
        sql: `INSERT INTO runs (id, key_hash, workspace, task, requester, origin, scope, destinations,
          origin_is_source, opened_at_ms, expires_at_ms) VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11)`,
        params: [
          run.id,
          keyHash,
          run.workspace,
          run.task,
          run.requester,
          run.origin,
          run.scope,
          json(run.destinations),
          Number(run.originIsSource),
          run.openedAtMs,
          run.expiresAtMs,
        ],
      };
      const statements = [insert, ...mergeMarkers(driver.dialect, run, markers)];
      await driver.write(statements, { durable: true, lock: taskLock(run) });
    },
    runById: (workspace, id) => find("id", workspace, id),
    runByKey: (workspace, keyHash) => find("key_hash", workspace, keyHash),
    async setExpiry(id, expiresAtMs) {
      const sql = "UPDATE runs SET expires_at_ms = $2 WHERE id = $1";
      // Durable, or a power cut could reopen a closed run.
      await driver.write([{ sql, params: [id, expiresAtMs] }], { durable: true });
    },
  };
}
