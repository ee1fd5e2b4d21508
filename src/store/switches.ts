import type { Controls } from "../domain/store.js";
import type { Driver } from "./driver.js";
import { schemaVersion } from "./schema.js";

type Switches = Pick<Controls, "revokeRun" | "revokeRequester" | "restoreRequester" | "disable" | "enable" | "status">;

export function switches(driver: Driver): Switches {
  const change = (sql: string, ...params: string[]): Promise<unknown[]> =>
    driver.write([{ sql, params }], { durable: true });

  return {
    async revokeRun(id) {
      return (await change("UPDATE runs SET revoked = 1 WHERE id = $1 RETURNING id", id)).length > 0;
    },
    async revokeRequester(requester) {
      await change("INSERT INTO revoked_requesters (requester) VALUES ($1) ON CONFLICT DO NOTHING", requester);
    },
    async restoreRequester(requester) {
      const sql = "DELETE FROM revoked_requesters WHERE requester = $1 RETURNING requester";
      return (await change(sql, requester)).length > 0;
    },
    async disable() {
      await change("INSERT INTO switches (name) VALUES ('disabled') ON CONFLICT DO NOTHING");
    },
    async enable() {
      await change("DELETE FROM switches WHERE name = 'disabled'");
    },
    async status() {
      const disabled = await driver.read({ sql: "SELECT name FROM switches WHERE name = 'disabled'" });
      const revoked = await driver.read<{ requester: string }>({
        sql: "SELECT requester FROM revoked_requesters ORDER BY requester",
      });
      return {
        schemaVersion: await schemaVersion(driver),
        disabled: disabled.length > 0,
        revokedRequesters: revoked.map(({ requester }) => requester),
      };
    },
  };
}
