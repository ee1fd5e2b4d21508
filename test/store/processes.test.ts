import { spawn } from "node:child_process";
import { once } from "node:events";
import { fileURLToPath } from "node:url";
import { describe, expect, onTestFinished, test } from "vitest";
import { bouncedStores, sqlite, stores } from "../support/stores.js";
import { open, TASK, times } from "./samples.js";

const WORKER = fileURLToPath(new URL("worker.ts", import.meta.url));

/** Resolves once the process is loaded, to a function that starts its job. */
async function worker(job: string, location: string, limit = "true") {
  const command = [process.execPath, "--import", "tsx", WORKER, job, location];
  const child = spawn("bash", ["-c", `${limit} && exec "$@"`, "bash", ...command], {
    stdio: ["ignore", "inherit", "inherit", "ipc"],
  });
  onTestFinished(() => void child.kill());
  await once(child, "message");
  return async () => {
    let result: unknown;
    child.on("message", (message) => {
      result = message;
    });
    child.send("start");
    const [code, signal] = await once(child, "close");
    return { result, end: signal ?? code };
  };
}

describe.each([...stores, ...bouncedStores])("$name", ({ fresh, rows }) => {
  test("processes that start together migrate once, and share one exact quota", async () => {
    const location = await fresh();
    const workers = await Promise.all(times(4, () => worker("quota", location)));
    const outcomes = await Promise.all(workers.map((start) => start()));
    expect(outcomes.map(({ end }) => end)).toEqual([0, 0, 0, 0]);
    expect(outcomes.reduce((sum, { result }) => sum + Number(result), 0)).toBe(200);
    expect(await rows(location, "SELECT version FROM readgate_schema ORDER BY 1")).toEqual([
      { version: 1 },
      { version: 2 },
      { version: 3 },
    ]);
  });

  test("a marker survives SIGKILL", async () => {
    const location = await fresh();
    const start = await worker("die", location);
    expect((await start()).end).toBe("SIGKILL");
    expect(await (await open(location)).markers(TASK)).toMatchObject([{ source: "C1" }]);
  });
});

test("a SQLite write that finds no room rejects whole, and the next that fits is kept", async () => {
  const location = await sqlite.fresh();
  const start = await worker("overflow", location, "ulimit -f 500");
  const noRoom = expect.stringMatching(/disk/);
  expect(await start()).toEqual({ end: 0, result: [noRoom, noRoom, "written"] });
  expect(await (await open(location)).markers(TASK)).toMatchObject([{ source: "C3" }]);
});
