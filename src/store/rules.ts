import type { Author, Controls, RulesVersion } from "../domain/controls.js";
import { AUTHOR_COLUMNS, makeChange } from "./changes.js";
import { type Driver, withoutNulls } from "./driver.js";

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

export function rules(driver: Driver): Pick<Controls, "applyRules" | "rulesHistory"> {
  return {
    applyRules(workspace, document, basedOn, author) {
      const isNext = "CAST($1 AS INTEGER) = (SELECT COALESCE(MAX(version), 0) + 1 FROM rules WHERE workspace = $2)";
      return makeChange(driver, { ...author, action: "apply-rules", target: `${basedOn + 1}`, workspace }, isNext, {
        sql: `INSERT INTO rules (version, workspace, author, reason, at_ms, document)
          SELECT CAST($1 AS INTEGER), $2, $3, $4, $5, $6 WHERE ${isNext}`,
        params: [JSON.stringify(document)],
      });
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
