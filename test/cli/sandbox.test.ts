import { spawn } from "node:child_process";
import { once } from "node:events";
import { writeFile } from "node:fs/promises";
import { dirname, join } from "node:path";
import { parseEnv } from "node:util";
import { strToU8, zipSync } from "fflate";
import { expect, onTestFinished, test } from "vitest";
import { readgate } from "../support/command.js";
import { fenced, MAIN, overStdio } from "../support/server.js";
import { sqlite } from "../support/stores.js";

test("the demo shows a quote, a planted link, a refusal and a stopped publication, with no token", async () => {
  const { code, stdout, stderr } = await readgate(["demo"]);
  expect([code, stderr]).toEqual([0, ""]);
  expect(stdout.split(/^\d\. /m).slice(1)).toEqual([
    expect.stringContaining("Dana: Do we ship the cache today?"),
    expect.stringContaining("outside this request's scope"),
    expect.stringContaining("I can't read that thread."),
    expect.stringMatching(/#general sees\s+│ \(nothing\)\s+Only Dana sees.*Bluebird.*\[Share\] Everyone in #general/s),
    expect.stringMatching(/#general sees\s+│ Shared by Dana.*Bluebird/s),
  ]);
  expect(stdout.split(/^4\. /m)[0]).not.toContain("Bluebird");
});

test("with the variables that the sandbox prints, a thread of an export is quoted over stdio", async () => {
  const store = await sqlite.fresh();
  const archive = join(dirname(store), "export.zip");
  const parent = "1700000000.000100";
  const files = {
    "users.json": [{ id: "U1", team_id: "T1", name: "ada", tz: "Asia/Tokyo", profile: { display_name: "Ada" } }],
    "channels.json": [{ id: "C1", name: "plans", members: ["U1"] }],
    "plans/2023-11-14.json": [
      { type: "message", user: "U1", text: "Lunch &amp; talk?", ts: parent, thread_ts: parent },
    ],
    "plans/2023-11-13.json": [{ type: "message", user: "U1", text: "No ts" }],
    "plans/2023-11-15.json": [
      { type: "message", user: "U1", text: "会議は３時です", ts: "1700050000.000100", thread_ts: parent },
    ],
  };
  await writeFile(
    archive,
    zipSync(Object.fromEntries(Object.entries(files).map(([name, value]) => [name, strToU8(JSON.stringify(value))]))),
  );

  const sandbox = spawn(process.execPath, [MAIN, "sandbox", "--export", archive]);
  onTestFinished(() => void sandbox.kill("SIGKILL"));
  const printed = parseEnv(String(await once(sandbox.stdout, "data")));
  const run = await (await overStdio({ ...printed, READGATE_STORE: store })).open({
    requester: "U1",
    origin: "direct",
  });
  const { text } = await run.resolve("https://acme.slack.com/archives/C1/p1700000000000100");
  expect(fenced(text)).toEqual(["2023-11-15", `07:13 Ada: Lunch & talk?`, "21:06 Ada: 会議は３時です"]);
  expect(String(await once(sandbox.stderr, "data"))).toContain("plans/2023-11-13.json: entry 1 was skipped");
  sandbox.kill("SIGTERM");
  expect(await once(sandbox, "exit")).toEqual([0, null]);
});

test("an export that is not there stops the sandbox with one line", async () => {
  expect(await readgate(["sandbox", "--export", "no-such.zip"])).toMatchObject({
    code: 1,
    stderr: expect.stringMatching(/^readgate: .*no-such\.zip.*\n$/),
  });
});
