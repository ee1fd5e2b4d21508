import { chmodSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, onTestFinished, test } from "vitest";
import { overStdio, world } from "../support/server.js";
import { sqlite } from "../support/stores.js";
import { CANARY, privateReads, traceOf, UNMARKED_RUN } from "./private-reads.js";

/** More than the file size limit, and than the small disk. */
const BALLAST_BYTES = 3_000_000;

/** The server may write no file past 2,048 blocks. This process has no limit, and grows the store's log beyond it. */
async function sizeLimited() {
  const store = await sqlite.fresh();
  const node = process.execPath;
  const limited = `${store}.node`;
  writeFileSync(limited, `#!/bin/sh\nulimit -f 2048\nexec "${node}" "$@"\n`);
  chmodSync(limited, 0o700);
  process.execPath = limited;
  onTestFinished(() => {
    process.execPath = node;
  });
  return {
    store,
    fill: () => sqlite.exec(store, `CREATE TABLE ballast AS SELECT zeroblob(${BALLAST_BYTES}); DROP TABLE ballast`),
    free: () => sqlite.exec(store, "PRAGMA wal_checkpoint(TRUNCATE)"),
  };
}

/** `with-small-disk` mounts one. */
async function smallDisk() {
  const folder = mkdtempSync(join(process.env.READGATE_TEST_SMALL_DISK, "readgate-"));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  const ballast = join(folder, "ballast");
  return {
    store: join(folder, "store.db"),
    fill: async () => expect(() => writeFileSync(ballast, Buffer.alloc(BALLAST_BYTES))).toThrow("ENOSPC"),
    free: async () => rmSync(ballast),
  };
}

const DISKS = [
  { name: "a file size limit", prepare: sizeLimited },
  ...(process.env.READGATE_TEST_SMALL_DISK ? [{ name: "ENOSPC", prepare: smallDisk }] : []),
];

describe.each(DISKS)("$name", ({ prepare }) => {
  test("a full disk releases nothing, and reads work again once there is room", async () => {
    const disk = await prepare();
    const { sandbox, data, env } = await world({ env: { READGATE_STORE: disk.store } });
    const server = await overStdio(env);

    for (const { fetch, read } of privateReads(data)) {
      const run = await server.open(UNMARKED_RUN);
      // The disk fills while the content is on its way, so that the marker's own write is the first to fail.
      const filled = new Promise((resolve) => {
        const after = async () => {
          const filling = disk.fill();
          resolve(filling);
          await filling;
        };
        sandbox.inject({ method: fetch, times: 1, after });
      });
      const interrupted = await read(run);
      await filled;
      for (const result of [interrupted, await read(run)]) {
        expect(result.error).toBe("retry_later");
        expect(JSON.stringify(result)).not.toContain(CANARY);
      }
      await expect(server.open(UNMARKED_RUN)).rejects.toThrow("Try again");

      await disk.free();
      expect(await traceOf(server, run.run)).toEqual({ marked: false, receipts: 0 });
      expect((await read(run)).text).toContain(CANARY);
      expect(await traceOf(server, run.run)).toEqual({ marked: true, receipts: 1 });
    }
    expect(server.stderr()).not.toContain(CANARY);
    expect(await sqlite.rows(disk.store, "PRAGMA integrity_check")).toEqual([{ integrity_check: "ok" }]);
    await server.client.close();
  });
});
