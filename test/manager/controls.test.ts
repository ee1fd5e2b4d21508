import { existsSync, readdirSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { describe, expect, test } from "vitest";
import { SAMPLE } from "../../src/sandbox/index.js";
import { readgate } from "../support/command.js";
import { inProcess, overStdio, world } from "../support/server.js";
import { postgresStores, sqlite, stores } from "../support/stores.js";
import { jsonLines, onStore } from "./support.js";

const errorOf = async (run) => (await run.read("slack_history", { channel: "C0FRONT" })).error;

describe.each(stores)("$name", (kind) => {
  test("a running server and its open runs obey each control on their next call", async () => {
    const { env } = await world({ env: { READGATE_STORE: await kind.fresh() } });
    const server = await overStdio(env);
    const open = (requester) => server.open({ requester, origin: "C0FRONT" });
    const runs = [await open("U0DANA"), await open("U0DANA"), await open("U0SAM")];
    const after = async (...args) => {
      expect((await onStore(env, ...args)).code).toBe(0);
      return Promise.all(runs.map(errorOf));
    };
    expect(await after("revoke", "--run", runs[0].run)).toEqual(["run_ended", undefined, undefined]);
    expect(await after("revoke", "--requester", "U0DANA")).toEqual(["run_ended", "refused", undefined]);
    expect(await after("disable")).toEqual(["run_ended", "refused", "refused"]);
    expect(await runs[2].publish("C0FRONT")).toMatchObject({ allowed: false });
    expect(await after("enable")).toEqual(["run_ended", "refused", undefined]);
    expect(await after("restore", "--requester", "U0DANA")).toEqual(["run_ended", undefined, undefined]);
  });

  test("no command makes a store where there is none", async () => {
    const { env } = await world({ env: { READGATE_STORE: await kind.fresh() } });
    const commands = [
      "disable",
      "enable",
      "revoke --requester U0SAM",
      "restore --requester U0SAM",
      "audit",
      "rules show",
      "keys add bot",
      "explain --requester U0SAM --origin direct C0FRONT",
    ];
    for (const command of commands) {
      expect(await readgate(command.split(" "), env)).toEqual({
        code: 1,
        stdout: "",
        stderr: expect.stringContaining("there is no store at"),
      });
    }
    expect(existsSync(env.READGATE_STORE)).toBe(false);
  });
});

describe.each(postgresStores)("$name", (kind) => {
  test("the store is named without its password", async () => {
    const url = new URL(await kind.fresh());
    url.password ||= "hunter2";
    url.searchParams.set("password", url.password);
    const { env } = await inProcess({ env: { READGATE_STORE: url.href } });
    const result = await onStore(env, "disable");
    expect(result.stdout).toContain(`:${url.port}, database ${url.pathname.slice(1)}, schema public`);
    expect(JSON.stringify(result)).not.toContain(url.password);
  });
});

test("an empty file is no store, and stays empty", async () => {
  const READGATE_STORE = await sqlite.fresh();
  writeFileSync(READGATE_STORE, "");
  expect((await onStore({ READGATE_STORE }, "disable")).code).toBe(1);
  expect(statSync(READGATE_STORE).size).toBe(0);
});

test.each(["host=127.0.0.1 password=hunter2", "me:hunter2@127.0.0.1/readgate"])(
  "%s is not taken for a file",
  async (READGATE_STORE) => {
    const { code, stderr } = await onStore({ READGATE_STORE }, "disable");
    expect([code, stderr]).toEqual([1, expect.stringContaining("not understood")]);
    expect(stderr).not.toContain("hunter2");
  },
);

test("a control names its store, and warns when that store or person shows no use", async () => {
  const { env, open } = await inProcess();
  const unused = await onStore(env, "disable");
  expect(unused.stdout).toContain(env.READGATE_STORE);
  expect(unused.stderr).toContain("holds no decisions");
  await errorOf(await open());
  expect((await onStore(env, "revoke", "--requester", "U0DANNA")).stderr).toContain("nothing by U0DANNA");
  const used = await onStore(env, "revoke", "--requester", "U0DANA", "--json");
  expect([used.stderr, ...jsonLines(used)]).toMatchObject([
    "",
    {
      store: env.READGATE_STORE,
      disabled: true,
      revoked_requesters: ["U0DANA", "U0DANNA"],
      last_decision: expect.stringMatching(/Z$/),
    },
  ]);
  expect((await onStore(env, "restore", "--requester", "U0SAM")).stdout).toContain("U0SAM was not revoked");
  expect(await onStore(env, "revoke", "--run", `run_${"0".repeat(24)}`)).toMatchObject({ code: 1, stdout: "" });
});

test("a store that cannot take the change is an error, never a success", async () => {
  const { env } = await inProcess();
  await sqlite.exec(
    env.READGATE_STORE,
    "CREATE TRIGGER full BEFORE INSERT ON switches BEGIN SELECT RAISE(ABORT, 'disk is full'); END",
  );
  expect(await onStore(env, "disable")).toEqual({
    code: 1,
    stdout: "",
    stderr: expect.stringMatching(/^readgate: .*disk is full.*\n$/),
  });
});

test("retention drops old runs and audit rows, and the task still cannot publish more widely", async () => {
  const { env, open } = await inProcess();
  await (await open({ task: "old" })).resolve(SAMPLE.secret.link);
  const age = 3 * 86_400_000;
  await sqlite.exec(
    env.READGATE_STORE,
    `UPDATE runs SET expires_at_ms = expires_at_ms - ${age}; UPDATE audit SET at_ms = at_ms - ${age}; UPDATE quota SET at_ms = at_ms - ${age}`,
  );
  const left = () =>
    Promise.all(
      ["runs", "audit", "quota"].map(
        async (table) => (await sqlite.rows(env.READGATE_STORE, `SELECT 1 FROM ${table}`)).length,
      ),
    );
  const short = { ...env, READGATE_RETENTION_DAYS: "2" };
  await readgate(["doctor"], short);
  await readgate(["explain", "--requester", "U0DANA", "--origin", "direct", "C0FRONT"], short);
  expect((await left()).slice(0, 2)).toEqual([1, 1]);

  const server = await overStdio(short);
  await expect.poll(left).toEqual([0, 0, 0]);
  const later = await server.open({ task: "old", origin: "C0GENERAL" });
  expect(await later.publish("C0GENERAL")).toEqual({ allowed: false, advice: "answer_privately" });
});

test("no message text, token or key is in the store, the log or any command's output", async () => {
  const { env, sandbox } = await world({ withAccount: true, env: { READGATE_LOG_LEVEL: "debug" } });
  const server = await overStdio(env);
  const run = await server.open({ task: "t", scope: "workspace" });
  expect((await run.resolve(`Confidentially: ${SAMPLE.secret.link} ${SAMPLE.hr.link}`)).text).toContain("Bluebird");
  await run.read("slack_file", { link: SAMPLE.file.link, file: SAMPLE.file.file });
  await run.read("slack_search", { query: "Bluebird", channels: ["C0SECRET"] });
  await run.read("slack_channel_info", { channel: "C0GENERAL", include: ["pins"] });
  await run.sources();
  await run.publish("C0GENERAL", SAMPLE.secret.text);

  const outputs = [];
  const explain = `explain --requester U0DANA --origin C0GENERAL ${SAMPLE.secret.link}`;
  for (const command of [
    "doctor",
    explain,
    "audit --task t",
    "audit --summary",
    `revoke --run ${run.key}`,
    `revoke --run ${run.run}`,
  ]) {
    const args = command.split(" ");
    outputs.push(...(await Promise.all([readgate(args, env), readgate([...args, "--json"], env)])));
  }
  const folder = dirname(env.READGATE_STORE);
  const stored = readdirSync(folder)
    .map((name) => readFileSync(join(folder, name), "latin1"))
    .join();
  for (const place of [stored, server.stderr(), JSON.stringify(outputs)]) {
    expect(place).toContain("C0SECRET");
    for (const secret of [
      "Bluebird",
      "Confidentially",
      "Salary",
      "Release 4.2",
      "Company news",
      sandbox.botToken,
      sandbox.accountToken,
      run.key,
    ]) {
      expect(place).not.toContain(secret);
    }
  }
  expect(JSON.stringify(outputs)).not.toContain("\\u001b");
});

test.each([
  "doctor",
  "manifest",
  "explain",
  "audit",
  "revoke",
  "restore",
  "disable",
  "enable",
  "rules apply",
  "keys add",
])("%s has help with an example", async (name) => {
  const { code, stdout } = await readgate([...name.split(" "), "--help"]);
  expect([code, stdout]).toEqual([
    0,
    expect.stringMatching(new RegExp(`--json.*Examples?:\\n  readgate ${name}`, "s")),
  ]);
});

test.each([
  ["doctor --verbose", "--verbose"],
  ["revoke", "--run or --requester"],
  ["revoke --run r --requester U0SAM", "--run"],
  ["revoke --run 17", "--run"],
  ["restore", "--requester"],
  ["revoke --task t --requester U0SAM", "--task"],
  ["disable --workspace acme", "--workspace"],
  ["disable --by=", "--by"],
  [`disable --reason leaked:rgk_${"a".repeat(43)}`, "--reason"],
  [`revoke --task rgk_${"a".repeat(43)}`, "--task"],
  ["keys add a/b", "<name>"],
  ["keys add bot --role admin", "--role"],
  ["rules apply missing.json", "missing.json"],
  ["rules restore last", "version"],
  ["audit --run rgk_1", "--run"],
  ["audit --changes --task t", "--changes"],
  ["disable now", "too many arguments"],
  ["explain --requester dana --origin direct C0FRONT", "--requester"],
  ["explain --requester U0DANA C0FRONT", "--origin"],
  ["explain --requester U0DANA --origin direct --destination web C0FRONT", "--destination"],
  ["audit --outcome denied", "--outcome"],
  ["audit --channel general", "--channel"],
  ["audit --until 2026-02-30", "--until"],
  ["audit --since 1d --until 2d", "--since"],
  ["audit --last 0", "--last"],
  ["audit --summary --last 1", "--last"],
])("`%s` exits with 2 and names %s", async (command, named) => {
  const result = await onStore({ READGATE_STORE: await sqlite.fresh() }, ...command.split(" "));
  expect(result).toEqual({ code: 2, stdout: "", stderr: expect.stringContaining(named) });
});
