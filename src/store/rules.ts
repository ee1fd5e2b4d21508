import type { Author, Controls, RulesVersion } from "../domain/controls.js";
import { nameEntries } from "../domain/rules.js";
import type { Store } from "../domain/store.js";
import { AUTHOR_COLUMNS, makeChange } from "./changes.js";
import { type Driver, json, withoutNulls } from "./driver.js";

const MAX_INTEGER = 2 ** 31 - 1;

/** The schema is imported only when there is a document: it is slow to load, and most commands need none. */
export async function parseRules(document: string): Promise<RulesVersion["rules"]> {
  const { RulesDocument } = await import("../domain/rules-schema.js");
  try {
    return RulesDocument.parse(JSON.parse(document));
  } catch {
    return "unreadable";
  }
}

export function rules(
  driver: Driver,
): Pick<Store & Controls, "applyRules" | "rulesHistory" | "addCovered" | "covered"> {
  const { among, elements } = driver.dialect;
  return {
    async applyRules(workspace, document, basedOn, author) {
      const isNext = "CAST($1 AS INTEGER) = (SELECT COALESCE(MAX(version), 0) + 1 FROM rules WHERE workspace = $2)";
      const applied = await makeChange(
        driver,
        { ...author, action: "apply-rules", target: `${basedOn + 1}`, workspace },
        isNext,
        {
          sql: `INSERT INTO rules (version, workspace, author, reason, at_ms, document)
          SELECT CAST($1 AS INTEGER), $2, $3, $4, $5, $6 WHERE ${isNext}`,
          params: [JSON.stringify(document)],
        },
      );
      // An entry that is taken out forgets its channels, so that it starts afresh if it is put back.
      const sql = `DELETE FROM covered_channels WHERE workspace = $1 AND NOT entry ${among("$2")}`;
      if (applied) await driver.write([{ sql, params: [workspace, json(nameEntries(document))] }], { durable: false });
      return applied;
    },
    async addCovered(workspace, covered) {
      const sql = `INSERT INTO covered_channels (workspace, entry, conversation)
        SELECT $1, value ->> 0, value ->> 1 FROM ${elements("$2")} WHERE true ORDER BY 2, 3 ON CONFLICT DO NOTHING`;
      await driver.write([{ sql, params: [workspace, json(covered)] }], { durable: true });
    },
    async covered(workspace) {
      const sql = "SELECT entry, conversation FROM covered_channels WHERE workspace = $1";
      const rows = await driver.read<{ entry: string; conversation: string }>({ sql, params: [workspace] });
      return rows.map(({ entry, conversation }) => [entry, conversation]);
    },
    async rulesHistory(workspace, most, upTo = MAX_INTEGER) {
      const rows = await driver.read<{ version: number; document: string }>({
        sql: `SELECT version, document, ${AUTHOR_COLUMNS} FROM rules
          WHERE workspace = $1 AND version <= CAST($2 AS BIGINT) ORDER BY version DESC LIMIT $3`,
        params: [workspace, upTo, most],
      });
      return Promise.all(
        rows.map(async ({ version, document, ...author }) => ({
          version,
          rules: await parseRules(document),
          ...withoutNulls<Author>(author),
        })),
      );
    },
  };
}
