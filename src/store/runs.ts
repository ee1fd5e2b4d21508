import type { Controls } from "../domain/controls.js";
import { DEFAULT_RULES, withCovered } from "../domain/rules.js";
import type { Binding, ManagerState, Run, RunState } from "../domain/run.js";
import type { Store } from "../domain/store.js";
import { type Dialect, type Driver, json, type Statement } from "./driver.js";
import { parseRules } from "./rules.js";
import { assertNotNewer, SELECT_VERSION, schemaVersion, writeChecked } from "./schema.js";
import { isSet } from "./switches.js";
import { addMarkers, addTask, taskLock } from "./tasks.js";

type RunRow = Omit<Run, "destinations" | "originIsSource"> & {
  destinations: string;
  originIsSource: number;
  options: string;
};
type ManagerRow = Record<"schemaVersion" | "requesterRevoked" | "disabled", number> & {
  rulesVersion: number | null;
  rules: string | null;
  covered: string | null;
};
type StateRow = RunRow &
  ManagerRow &
  Record<"runRevoked" | "taskRevoked" | "keyRemoved", number> & {
    taskWorkspace: string | null;
    sealed: string | null;
    bindings: string | null;
  };

const RUN_COLUMNS = `id, workspace, task, requester, origin, scope, destinations, options,
  origin_is_source AS "originIsSource", opened_at_ms AS "openedAtMs", expires_at_ms AS "expiresAtMs"`;

/** The arguments are SQL. */
const managerColumns = (
  { jsonRows }: Dialect,
  workspace: string,
  requester: string,
): string => `(${SELECT_VERSION}) AS "schemaVersion",
  ${isSet("requester", requester, workspace)} AS "requesterRevoked", ${isSet("disabled", "''", workspace)} AS disabled,
  (SELECT MAX(version) FROM rules WHERE rules.workspace = ${workspace}) AS "rulesVersion",
  (SELECT document FROM rules WHERE rules.workspace = ${workspace} ORDER BY version DESC LIMIT 1) AS rules,
  (SELECT ${jsonRows("c.entry, c.conversation")} FROM covered_channels c WHERE c.workspace = ${workspace}) AS covered`;

/** Selects 1 if the key that opened the run has been removed, even if a new key has taken its name since. */
const keyRemoved = ({ jsonField }: Dialect): string => `CASE WHEN EXISTS (SELECT 1 FROM changes c
  WHERE c.action = 'remove-key' AND c.target = ${jsonField("runs.options", "host")}
    AND (c.at_ms >= runs.opened_at_ms OR NOT EXISTS (SELECT 1 FROM keys WHERE name = c.target))) THEN 1 ELSE 0 END`;

function toRun(row: RunRow): Run {
  const { id, workspace, task, requester, origin, scope, openedAtMs, expiresAtMs } = row;
  const decoded = { destinations: JSON.parse(row.destinations), originIsSource: row.originIsSource !== 0 };
  return {
    id,
    workspace,
    task,
    requester,
    origin,
    scope,
    openedAtMs,
    expiresAtMs,
    ...decoded,
    ...JSON.parse(row.options),
  };
}

const optionsOf = ({ priority, waitSeconds, channels, ids, host, signIn, turn }: Run): string =>
  JSON.stringify({ priority, waitSeconds, channels, ids, host, signIn, turn });

function insertRun(run: Run, keyHash: string): Statement[] {
  const { id, workspace, task, requester, origin, scope, destinations, originIsSource } = run;
  const { openedAtMs, expiresAtMs, sealedActionToken } = run;
  const row = {
    sql: `INSERT INTO runs (id, key_hash, workspace, task, requester, origin, scope, destinations, origin_is_source,
      opened_at_ms, expires_at_ms, options) VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11, $12)`,
    params: [
      ...[id, keyHash, workspace, task, requester, origin, scope],
      ...[json(destinations), Number(originIsSource), openedAtMs, expiresAtMs, optionsOf(run)],
    ],
  };
  if (sealedActionToken === undefined) return [row];
  const sql = "INSERT INTO action_tokens (run, sealed, expires_at_ms) VALUES ($1, $2, $3)";
  return [row, { sql, params: [id, sealedActionToken, expiresAtMs] }];
}

const toBinding = ([requester, destinations, expiresAtMs]: [string, string, number]): Binding => ({
  requester,
  destinations: JSON.parse(destinations),
  expiresAtMs,
});

type Runs = Pick<
  Store & Controls,
  | "openRun"
  | "settleTurn"
  | "runById"
  | "runByKey"
  | "setExpiry"
  | "managerState"
  | "findRun"
  | "runsOfTask"
  | "workspaces"
>;

export function runs(driver: Driver): Runs {
  const { dialect } = driver;
  /** Each workspace's newest rules, so that a document is parsed once. */
  const parsed = new Map<string, { document: string; rules: Promise<ManagerState["rules"]> }>();

  const stateColumns = `${RUN_COLUMNS}, ${managerColumns(dialect, "runs.workspace", "runs.requester")},
    ${isSet("run", "runs.id", "runs.workspace")} AS "runRevoked",
    ${isSet("task", "runs.task", "runs.workspace")} AS "taskRevoked",
    ${keyRemoved(dialect)} AS "keyRemoved",
    (SELECT tasks.workspace FROM tasks WHERE tasks.task = runs.task) AS "taskWorkspace",
    (SELECT sealed FROM action_tokens WHERE run = runs.id) AS sealed,
    (SELECT ${dialect.jsonRows("b.requester, b.destinations, b.until_ms")} FROM (
      SELECT o.requester, o.destinations, MAX(o.expires_at_ms) AS until_ms FROM runs o
      WHERE o.workspace = runs.workspace AND o.task = runs.task AND o.destinations <> '[]' AND o.id <> runs.id
        AND o.expires_at_ms > ${dialect.greatest}(runs.opened_at_ms, CAST($2 AS BIGINT))
        AND ${isSet("run", "o.id", "o.workspace")} = 0
      GROUP BY o.requester, o.destinations) b) AS bindings`;

  async function readState<Row extends ManagerRow>(statement: Statement): Promise<Row | undefined> {
    const [row] = await driver.read<Row>(statement).catch(async (cause: unknown) => {
      // A newer schema may have broken the query. If so, that is the error to report.
      if (/no such|does not exist/.test(String(cause))) await schemaVersion(driver);
      throw cause;
    });
    if (row) assertNotNewer(row.schemaVersion);
    return row;
  }

  async function toManagerState(workspace: string, row: ManagerRow): Promise<ManagerState> {
    const switches = { requesterRevoked: row.requesterRevoked !== 0, disabled: row.disabled !== 0 };
    if (row.rules === null) return { ...switches, rules: DEFAULT_RULES, rulesVersion: 0 };
    let known = parsed.get(workspace);
    if (known?.document !== row.rules) {
      known = { document: row.rules, rules: parseRules(row.rules) };
      parsed.set(workspace, known);
    }
    const stored = await known.rules;
    const rules = stored === "unreadable" ? stored : withCovered(stored, JSON.parse(row.covered ?? "[]"));
    return { ...switches, rules, rulesVersion: row.rulesVersion ?? 0 };
  }

  function findBy(column: "id" | "key_hash"): Store["runById"] {
    const sql = `SELECT ${stateColumns} FROM runs WHERE ${column} = $1`;
    return async (workspaces, value, nowMs = 0): Promise<RunState | undefined> => {
      const row = await readState<StateRow>({ sql, params: [value, Math.floor(nowMs)] });
      if (!row || ![workspaces].flat().includes(row.workspace)) return undefined;
      return {
        run: { ...toRun(row), ...(row.sealed !== null && { sealedActionToken: row.sealed }) },
        runRevoked: row.runRevoked !== 0,
        taskRevoked: row.taskRevoked !== 0,
        ...(row.keyRemoved !== 0 && { keyRemoved: true }),
        ...(row.taskWorkspace !== row.workspace && { taskElsewhere: true }),
        bindings: JSON.parse(row.bindings ?? "[]").map(toBinding),
        ...(await toManagerState(row.workspace, row)),
      };
    };
  }

  return {
    async openRun(run, keyHash, markers, isNewTask = false) {
      const statements = [...insertRun(run, keyHash), addTask(run, isNewTask), ...addMarkers(dialect, run, markers)];
      await writeChecked(driver, statements, { durable: true, lock: taskLock(run) });
    },
    async settleTurn(run) {
      const continues = run.turn?.continues ?? null;
      const statements = [
        { sql: "UPDATE runs SET options = $2 WHERE id = $1", params: [run.id, optionsOf(run)] },
        { sql: "UPDATE tasks SET continues = $2 WHERE task = $1", params: [run.task, continues] },
      ];
      await writeChecked(driver, statements, { durable: true, lock: taskLock(run) });
    },
    runById: findBy("id"),
    runByKey: findBy("key_hash"),
    async setExpiry(id, expiresAtMs) {
      const close = { sql: "UPDATE runs SET expires_at_ms = $2 WHERE id = $1", params: [id, expiresAtMs] };
      // Durable, or a power cut could reopen a closed run.
      await driver.write([close, { sql: "DELETE FROM action_tokens WHERE run = $1", params: [id] }], { durable: true });
    },
    async managerState(workspace, requester) {
      const row = await readState({
        sql: `SELECT ${managerColumns(dialect, "$1", "$2")}`,
        params: [workspace, requester],
      });
      if (!row) throw new Error("The store gave no row for the manager's switches.");
      return toManagerState(workspace, row);
    },
    async findRun(id) {
      const [row] = await driver.read<RunRow>({ sql: `SELECT ${RUN_COLUMNS} FROM runs WHERE id = $1`, params: [id] });
      return row && toRun(row);
    },
    async runsOfTask(task, most) {
      const sql = `SELECT ${RUN_COLUMNS} FROM runs WHERE task = $1 ORDER BY opened_at_ms DESC LIMIT $2`;
      return (await driver.read<RunRow>({ sql, params: [task, most] })).map(toRun);
    },
    async workspaces() {
      const sql = "SELECT workspace FROM runs UNION SELECT workspace FROM rules ORDER BY 1";
      return (await driver.scan<{ workspace: string }>({ sql })).map(({ workspace }) => workspace);
    },
  };
}
