import { execFile } from "node:child_process";
import { readFileSync, statSync } from "node:fs";
import { dirname, join } from "node:path";
import { promisify } from "node:util";
import { describe, expect, test, vi } from "vitest";
import { SAMPLE } from "../../src/sandbox/index.js";
import { turns } from "../gate/turn.support.js";
import { overHttp, replica } from "../http/support.js";
import { SECRET, withSignIn } from "../signin/support.js";
import { readgate } from "../support/command.js";
import { sqlite, stores } from "../support/stores.js";

const THREAD = { link: SAMPLE.thread.link };
const BLOCKS = [...readFileSync("docs/store.md", "utf8").matchAll(/```sh\n(.*?)```/gs)].map(([, block]) => block);
const COMMANDS = { SQLite: ["sqlite3 ", "install -m"], PostgreSQL: ["pg_dump ", "pg_restore "] };

describe.each(stores)("the manual's commands, on $name,", { timeout: 90_000 }, ({ name, fresh, rows }) => {
  /** Runs the manual's two blocks as they are written, in a folder of their own. */
  async function manual() {
    const cwd = dirname(await sqlite.fresh());
    const [backUp, restoreInto] = COMMANDS[name].map((command) => (READGATE_STORE: string) => {
      const block = BLOCKS.find((each) => each.includes(command));
      return promisify(execFile)("sh", ["-ec", block], { cwd, env: { PATH: process.env.PATH, READGATE_STORE } });
    });
    async function restore() {
      const READGATE_STORE = await fresh();
      await restoreInto(READGATE_STORE);
      return { READGATE_STORE };
    }
    return { backUp, restore, file: join(cwd, "readgate.backup") };
  }

  async function trail(env, after: string) {
    const { stdout } = await readgate(["audit", "--json", "--after", after], env);
    return (stdout.match(/.+/g) ?? []).map((line) => JSON.parse(line));
  }

  test("save a busy server's store at one moment, and a server carries on from it", async () => {
    const { backUp, restore, file } = await manual();
    const server = await overHttp({ env: { READGATE_STORE: await fresh() } });
    const { env } = server;
    const older = await turns(server).turn({ text: THREAD.link });
    const olderRun = await server.open({ task: "older", scope: "workspace" });
    await olderRun.read("slack_thread", THREAD);
    await readgate(["keys", "add", "before"], env);

    const errors = [];
    let busy = true;
    const load = [1, 2, 3].map(async () => {
      while (busy) errors.push((await (await server.open({ scope: "workspace" })).read("slack_thread", THREAD)).error);
    });
    const readsPass = (count: number) => vi.waitFor(() => expect(errors.length).toBeGreaterThan(count), 30_000);
    let readsBefore: number;
    try {
      await readsPass(20);
      readsBefore = errors.length;
      await backUp(env.READGATE_STORE);
      await readsPass(errors.length + 10);
    } finally {
      busy = false;
      await Promise.all(load);
    }
    expect(errors.filter(Boolean)).toEqual([]);
    expect(statSync(file).mode & 0o777).toBe(0o600);

    const newer = await turns(server).turn({ memory: older.memory });
    const newerRun = await server.open({ task: "newer", scope: "workspace" });
    await newerRun.read("slack_thread", THREAD);
    await readgate(["keys", "remove", "before"], env);
    const shipped = await trail(env, "0");
    server.child.kill();

    const restored = { ...env, ...(await restore()) };
    const kept = await trail(restored, "0");
    expect(kept.length).toBeGreaterThan(readsBefore);
    expect(kept.length).toBeLessThan(shipped.length);
    expect(shipped).toEqual(expect.arrayContaining(kept));
    const halves = `SELECT seq FROM audit WHERE receipt IS NOT NULL AND (receipt NOT IN (SELECT id FROM receipts)
        OR task NOT IN (SELECT task FROM markers) OR run NOT IN (SELECT id FROM runs))
      UNION ALL SELECT seq FROM receipts WHERE id NOT IN (SELECT receipt FROM audit WHERE receipt IS NOT NULL)`;
    expect(await rows(restored.READGATE_STORE, halves)).toEqual([]);

    const next = await replica(restored);
    expect((await turns(next).turn({ memory: older.memory })).history).toBe("keep");
    expect((await turns(next).turn({ memory: newer.memory })).history).toBe("drop");
    expect(await (await next.open({ task: "older" })).sources()).toMatchObject({ allowed: true });
    expect(await (await next.open({ task: "newer" })).sources()).toMatchObject({ allowed: false, advice: "new_task" });
    expect((await next.post(olderRun.key, "slack_thread", THREAD)).status).toBe(200);
    expect((await next.post(newerRun.key, "slack_thread", THREAD)).status).toBe(401);
    expect((await readgate(["keys", "list"], restored)).stdout).toContain("before");

    const added = (await trail(restored, "0")).slice(kept.length);
    expect(added).not.toEqual([]);
    expect(await trail(restored, shipped.at(-1).id)).toEqual(added);
    expect(new Set([...shipped, ...added].map(({ id }) => id)).size).toBe(shipped.length + added.length);
  });

  test("bring back a sign-in that was ended, until the secret is changed", async () => {
    const { backUp, restore } = await manual();
    const site = await withSignIn({ env: { READGATE_STORE: await fresh() } });
    const dana = await site.signIn();
    const status = async () => (await dana.read("slack_thread", THREAD)).status;
    await backUp(site.env.READGATE_STORE);
    await readgate(["signins", "remove", "U0DANA"], site.env);
    expect(await status()).toBe(401);

    const restored = { ...site.env, ...(await restore()) };
    for (const [READGATE_SECRET, wanted] of [
      [SECRET, 200],
      [`new-${SECRET}`, 401],
    ] as const) {
      const { url } = await replica({ ...restored, READGATE_SECRET });
      site.behind = () => url;
      expect(await status()).toBe(wanted);
    }
  });
});
