import type { Author, Controls, Switch } from "../domain/controls.js";
import { AUTHOR_COLUMNS, makeChange } from "./changes.js";
import { type Driver, withoutNulls } from "./driver.js";

/** Selects 1 if a switch is set for this workspace or for all, else 0. The arguments are SQL. */
export const isSet = (kind: Switch["kind"], target: string, workspace: string): string =>
  `CASE WHEN EXISTS (SELECT 1 FROM switches s
    WHERE s.kind = '${kind}' AND s.target = ${target} AND COALESCE(NULLIF(s.workspace, ''), ${workspace}) = ${workspace}) THEN 1 ELSE 0 END`;

const matching = (kind: Switch["kind"]): string => `kind = '${kind}' AND target = $1 AND workspace = $2`;

export function switches(driver: Driver): Pick<Controls, "setSwitch" | "clearSwitch" | "switches"> {
  return {
    setSwitch: ({ kind, target, workspace }, author) =>
      makeChange(
        driver,
        { ...author, target, workspace, action: kind === "disabled" ? "disable" : `revoke-${kind}` },
        `NOT EXISTS (SELECT 1 FROM switches WHERE ${matching(kind)})`,
        {
          sql: `INSERT INTO switches (target, workspace, author, reason, at_ms, kind) VALUES ($1, $2, $3, $4, $5, $6)
            ON CONFLICT DO NOTHING`,
          params: [kind],
        },
      ),
    clearSwitch: ({ kind, target, workspace }, author) =>
      makeChange(
        driver,
        { ...author, target, workspace, action: kind === "disabled" ? "enable" : `restore-${kind}` },
        `EXISTS (SELECT 1 FROM switches WHERE ${matching(kind)})`,
        { sql: `DELETE FROM switches WHERE ${matching(kind)}` },
      ),
    async switches() {
      const sql = `SELECT kind, NULLIF(target, '') AS target, NULLIF(workspace, '') AS workspace, ${AUTHOR_COLUMNS}
        FROM switches ORDER BY at_ms DESC, 1, 2, 3`;
      return (await driver.read<object>({ sql })).map(withoutNulls<Switch & Author>);
    },
  };
}
