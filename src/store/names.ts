import type { Label } from "../domain/facts.js";
import type { KnownName, Store } from "../domain/store.js";
import { type Driver, json } from "./driver.js";

type NameRow = Omit<KnownName, "label"> & { label: Label | null };

const SELECT_NAMES = 'SELECT kind, id, name, label, seen_at_ms AS "seenAtMs" FROM names WHERE workspace = $1';

const toName = ({ label, ...name }: NameRow): KnownName => (label === null ? name : { ...name, label });

/** People choose their own names, and PostgreSQL's text cannot hold NUL. */
const storable = (name: string): string => name.replaceAll("\0", "");

/** Folded here, as SQLite knows the cases of ASCII only. */
const folded = (name: string): string => storable(name).toLowerCase();

export function names(driver: Driver): Pick<Store, "namesById" | "namesByName" | "namesByPrefix" | "saveNames"> {
  const { among, elements } = driver.dialect;
  return {
    async namesById(workspace, ids) {
      if (ids.length === 0) return [];
      const sql = `${SELECT_NAMES} AND id ${among("$2")}`;
      return (await driver.read<NameRow>({ sql, params: [workspace, json(ids)] })).map(toName);
    },
    async namesByName(workspace, kind, name) {
      const sql = `${SELECT_NAMES} AND kind = $2 AND folded = $3 ORDER BY seen_at_ms DESC, id LIMIT 10`;
      return (await driver.read<NameRow>({ sql, params: [workspace, kind, folded(name)] })).map(toName);
    },
    async namesByPrefix(workspace, kind, prefix, most) {
      const sql = `${SELECT_NAMES} AND kind = $2 AND folded BETWEEN $3 AND $4 ORDER BY folded, id LIMIT $5`;
      const params = [workspace, kind, folded(prefix), `${folded(prefix)}\u{10ffff}`, most];
      return (await driver.read<NameRow>({ sql, params })).map(toName);
    },
    async saveNames(workspace, known) {
      if (known.length === 0) return;
      const latest = new Map(known.map((name) => [name.id, name]));
      const rows = [...latest.values()].map(({ id, kind, name, label, seenAtMs }) => {
        return [id, kind, storable(name), folded(name), label, seenAtMs];
      });
      // In the order of their ids, so that two writers cannot deadlock.
      const sql = `INSERT INTO names (workspace, id, kind, name, folded, label, seen_at_ms)
          SELECT $1, value ->> 0, value ->> 1, value ->> 2, value ->> 3, value ->> 4, CAST(value ->> 5 AS BIGINT)
          FROM ${elements("$2")} ORDER BY 2
        ON CONFLICT (workspace, id) DO UPDATE SET kind = excluded.kind, name = excluded.name,
          folded = excluded.folded, label = excluded.label, seen_at_ms = excluded.seen_at_ms`;
      await driver.write([{ sql, params: [workspace, json(rows)] }], { durable: false });
    },
  };
}
