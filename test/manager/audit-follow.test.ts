import { spawn } from "node:child_process";
import { once } from "node:events";
import { readFileSync, symlinkSync } from "node:fs";
import { dirname, join } from "node:path";
import { Client } from "pg";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { call, entry, NOW, open, TASK, times } from "../store/samples.js";
import { readgate } from "../support/command.js";
import { MAIN } from "../support/server.js";
import { bouncedStores, postgresStores, sqlite, stores } from "../support/stores.js";

const rowsIn = (output: string) => (output.match(/.*\n/g) ?? []).map((line) => JSON.parse(line));
const numbers = (rows) => rows.map(({ messages }) => messages);

/** A store whose decisions are told apart by their `messages`. */
async function trail(location: string) {
  const store = await open(location);
  const env = { READGATE_STORE: location };
  const add = (messages: number, fields = {}) => store.record(TASK, call({ audit: [entry({ messages, ...fields })] }));

  async function after(id: string, ...flags: string[]) {
    const { stdout, stderr } = await readgate(["audit", "--json", "--after", id, ...flags], env);
    return { rows: rowsIn(stdout), stderr };
  }

  function follow(...flags: string[]) {
    const child = spawn(process.execPath, [MAIN, "audit", "--json", "--follow", ...flags], { env });
    const closed = once(child, "close");
    onTestFinished(() => void child.kill("SIGKILL"));
    let output = "";
    child.stdout.on("data", (chunk) => {
      output += chunk;
    });
    return {
      printed: (wanted) => vi.waitFor(() => expect(numbers(rowsIn(output))).toEqual(wanted), 20_000),
      started: () => vi.waitFor(() => expect(output).not.toBe(""), 20_000),
      async stop() {
        child.kill("SIGTERM");
        expect([(await closed)[0], output.at(-1)]).toEqual([0, "\n"]);
        return rowsIn(output);
      },
    };
  }
  return { store, add, after, follow };
}

describe.each([...stores, ...bouncedStores])("on $name", ({ fresh }) => {
  test("a follower prints a slow call's row, though its time is older than rows that it has printed", async () => {
    const { add, follow } = await trail(await fresh());
    await add(1);
    const follower = follow("--outcome", "allowed");
    await follower.printed([1]);
    await add(2, { outcome: "refused" });
    await add(3, { atMs: NOW - 60_000 });
    await follower.printed([1, 3]);
  });

  test("a follower that is stopped and resumed while replicas write prints every row once", async () => {
    const location = await fresh();
    const { follow, after } = await trail(location);
    let [written, writing] = [0, true];
    const writers = times(3, async (replica) => {
      const store = await open(location);
      while (writing) {
        const audit = times(30, () => entry({ messages: written++, atMs: NOW - (written % 7) }));
        await store.record({ ...TASK, task: `task ${replica}` }, call({ audit }));
        await new Promise((resolve) => setTimeout(resolve, 40));
      }
    });
    const shipped = [];
    try {
      for (let restarts = 0; restarts < 3; restarts++) {
        const follower = follow("--after", shipped.at(-1)?.id ?? "0");
        await follower.started();
        shipped.push(...(await follower.stop()));
      }
    } finally {
      writing = false;
      await Promise.all(writers);
    }
    shipped.push(...(await after(shipped.at(-1).id)).rows);
    expect(numbers(shipped).sort((a, b) => a - b)).toEqual(times(written, (index) => index));
    expect((await after("0")).rows).toEqual(shipped);
  });

  test("ids are not used again once every row has been pruned, and a follower goes on", async () => {
    const { store, add, after, follow } = await trail(await fresh());
    await add(1);
    await add(2);
    const follower = follow();
    await follower.printed([1, 2]);
    await store.prune({ nowMs: NOW + 1, beforeMs: NOW + 1 });
    for (const number of [3, 4, 5]) await add(number, { atMs: NOW + 1 });
    await follower.printed([1, 2, 3, 4, 5]);
    const ids = (await follower.stop()).map(({ id }) => id);
    expect(new Set(ids).size).toBe(5);
    const resumed = await after(ids[1]);
    expect([numbers(resumed.rows), resumed.stderr]).toEqual([[3, 4, 5], expect.stringContaining("does not have")]);
    expect(await after(ids[4])).toEqual({ rows: [], stderr: "" });
  });
});

describe.each([...postgresStores, ...bouncedStores])("on $name", ({ fresh }) => {
  test.each([
    ["COMMIT", [1, 2, 3]],
    ["ROLLBACK", [1, 3]],
  ])("a row waits for the %s of one with a lower number, and writers do not", async (ending, wanted) => {
    const location = await fresh();
    const { store, add, follow } = await trail(location);
    await add(1);
    const follower = follow();
    await follower.printed([1]);
    const slow = new Client(location);
    await slow.connect();
    await slow.query(`BEGIN;
      INSERT INTO audit (at_ms, workspace, run, task, requester, tool, destination, outcome, rule, messages, duration_ms)
      SELECT at_ms, workspace, run, task, requester, tool, destination, outcome, rule, 2, 1 FROM audit`);
    await add(3);
    const waited = new Promise((resolve) => setTimeout(resolve, 1200, "waiting"));
    expect(await Promise.race([store.auditEnd(), waited])).toBe("waiting");
    await slow.query(ending);
    await slow.end();
    await follower.printed(wanted);
  });
});

test("the manual's script for a log system resumes where it stopped", async () => {
  const READGATE_STORE = await sqlite.fresh();
  const { add } = await trail(READGATE_STORE);
  const cwd = dirname(READGATE_STORE);
  symlinkSync(MAIN, join(cwd, "readgate"));
  const [, script] = /### Ship it.*?```sh\n(.*?)```/s.exec(readFileSync("docs/operations.md", "utf8"));
  for (const wanted of [[1], [1, 2]]) {
    await add(wanted.length);
    const child = spawn("sh", ["-c", script], { cwd, env: { READGATE_STORE, PATH: `${cwd}:${process.env.PATH}` } });
    onTestFinished(() => void child.kill("SIGKILL"));
    const shipped = () => numbers(rowsIn(readFileSync(join(cwd, "audit.jsonl"), "utf8")));
    await vi.waitFor(() => expect(shipped()).toEqual(wanted), 20_000);
    child.kill("SIGTERM");
    expect((await once(child, "close"))[0]).toBe(0);
  }
});

test("a long trail comes whole, across pages", async () => {
  const { store, after } = await trail(await sqlite.fresh());
  await store.record(TASK, call({ audit: times(2000, (messages) => entry({ messages })) }));
  expect(numbers((await after("0")).rows)).toEqual(times(2000, (index) => index));
});

test.each([
  [["--after", "yesterday"], "a decision's id"],
  [["--follow", "--last", "5"], "cannot be used with"],
  [["--follow", "--until", "today"], "cannot be used with"],
  [["--after", "0", "--changes"], "cannot be used with"],
])("audit %j is a usage error", async (flags, message) => {
  expect(await readgate(["audit", ...flags])).toMatchObject({ code: 2, stderr: expect.stringContaining(message) });
});
