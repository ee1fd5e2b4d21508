import { writeFile } from "node:fs/promises";
import { dirname, join } from "node:path";
import { expect, test, vi } from "vitest";
import { openLog } from "../../src/app/log.js";
import { readSettings } from "../../src/app/settings.js";
import { readgate } from "../support/command.js";
import { world } from "../support/server.js";

const SECRET = "xoxp-1-never-shown";

test.each([
  [{ SLACK_BOT_TOKEN: "" }, 2, /SLACK_BOT_TOKEN is not set\. Set it/],
  [{ SLACK_BOT_TOKEN: SECRET }, 1, /Slack rejected SLACK_BOT_TOKEN.* Copy/],
  [{ READGATE_CHANNEL_FACTS_SECONDS: "31" }, 2, /READGATE_CHANNEL_FACTS_SECONDS is not a whole number from 0 to 30/],
  [{ READGATE_STORE: "/dev/null/store.db" }, 1, /READGATE_STORE/],
])("%j stops start-up with one line", async (change, exitCode, line) => {
  const { env } = await world();
  const { code, stdout, stderr } = await readgate(["stdio", "--host"], { ...env, ...change });
  expect([code, stdout, stderr.split("\n")]).toEqual([exitCode, "", [expect.stringMatching(line), ""]]);
  expect(stderr).not.toContain(SECRET);
});

test("an error that nothing catches ends the command, and is logged without its message", async () => {
  const stray = `process.once("beforeExit", () => Promise.reject(new SyntaxError("${SECRET}")))`;
  const preload = join(dirname((await world()).env.READGATE_STORE), "stray.cjs");
  await writeFile(preload, stray);
  const { code, stderr } = await readgate(["--version"], { NODE_OPTIONS: `--require "${preload}"` });
  expect([code, stderr]).toEqual([1, expect.stringContaining("SyntaxError")]);
  expect(stderr).not.toContain(SECRET);
});

test("a bot without the scopes for the main job stops start-up", async () => {
  const { env, data, sandbox } = await world();
  data.removeScope(sandbox.botToken, "users:read");
  expect(await readgate(["stdio", "--host"], env)).toMatchObject({
    code: 1,
    stderr: expect.stringMatching(/^readgate: SLACK_BOT_TOKEN lacks users:read\..*\n$/),
  });
});

test.each([
  [["stdio"], {}, "stdio needs --requester, --origin, --scope"],
  [["stdio", "--requester", "U1", "--origin", "direct"], {}, "stdio needs --scope;"],
  [["stdio", "--requester", "dana"], {}, "--requester"],
  [["stdio", "--scope", "all"], {}, "--scope"],
  [["stdio", "--host", "--origin", "direct"], {}, "--origin"],
  [["stdio", "--host"], { READGATE_RUN_KEY: "rgk_1" }, "--host cannot be used while READGATE_RUN_KEY is set"],
  [["stdio", "--verbose"], {}, "--verbose"],
  [["sandbox", "--port", "65536"], {}, "--port"],
  [["serf"], {}, "serf"],
])("readgate %j names what is wrong and exits 2", async (args, env, named) => {
  expect(await readgate(args, env)).toMatchObject({ code: 2, stdout: "", stderr: expect.stringContaining(named) });
});

test.each([
  ["READGATE_READS_PER_MINUTE", "0"],
  ["READGATE_REFERENCES_PER_MINUTE", "1.5"],
  ["READGATE_NAME_LOOKUPS_PER_MINUTE", "many"],
  ["READGATE_RETENTION_DAYS", "-1"],
  ["READGATE_LOG_LEVEL", "loud"],
  ["READGATE_IMAGES", "maybe"],
  ["READGATE_LINK_HOSTS", "https://acme.slack.com/"],
  ["READGATE_SLACK_API_URL", "slack.com"],
  ["READGATE_SLACK_API_URL", "http://slack.com/api/"],
  ["READGATE_SLACK_API_URL", `https://me:${SECRET}@slack.com/api/`],
  ["READGATE_READ_ACCOUNT", SECRET],
  ["READGATE_READ_ACCOUNT", "constructor"],
])("%s=%s is refused by name", (name, value) => {
  const read = () => readSettings({ SLACK_BOT_TOKEN: "xoxb-1", [name]: value });
  expect(read).toThrow(name);
  expect(read).not.toThrow(SECRET);
});

test("settings have the documented defaults, and forgive spaces and case", () => {
  expect(readSettings({ SLACK_BOT_TOKEN: " xoxb-1\n", XDG_STATE_HOME: "/state", READGATE_IMAGES: "" })).toEqual({
    maxWaitSeconds: 20,
    moreWorkspaces: [],
    slack: {
      prefix: "",
      proxy: { HTTPS_PROXY: "", NO_PROXY: "" },
      botToken: "xoxb-1",
      apiUrl: "https://slack.com/api/",
      linkHosts: [],
      channelFactsSeconds: 0,
      images: false,
    },
    store: "/state/readgate/readgate.db",
    retentionDays: 90,
    quotas: { readsPerMinute: 30, referencesPerMinute: 10, nameLookupsPerMinute: 50 },
    logLevel: "warn",
  });
  const env = {
    SLACK_BOT_TOKEN: "x",
    READGATE_IMAGES: "TRUE",
    READGATE_LINK_HOSTS: "A.example, b.example",
    READGATE_SLACK_API_URL: "https://slack-gov.com/api",
  };
  expect(readSettings(env).slack).toMatchObject({
    images: true,
    linkHosts: ["a.example", "b.example"],
    apiUrl: "https://slack-gov.com/api/",
  });
});

test("an env file saved on Windows supplies what the environment lacks", async () => {
  const { env } = await world();
  const file = join(dirname(env.READGATE_STORE), "settings.env");
  const lines = Object.entries({ ...env, READGATE_LOG_LEVEL: "loud" }).map(([name, value]) => `${name}=${value}`);
  await writeFile(file, `\ufeff${lines.join("\r\n")}\r\n`);
  expect(await readgate(["stdio", "--host", "--env-file", file], { READGATE_LOG_LEVEL: "error" })).toEqual({
    code: 0,
    stdout: "",
    stderr: "",
  });
});

test("a logged error shows its kind and place, and not its message", () => {
  const write = vi.spyOn(process.stderr, "write").mockReturnValue(true);
  openLog("error").error(
    "slack_thread",
    Object.assign(new TypeError(`${SECRET}\n    at ${SECRET}`), { code: "ENOSPC" }),
  );
  openLog("silent").error("slack_thread", new Error("unheard"));
  const [[line], ...rest] = write.mock.calls;
  expect([JSON.parse(line).error, rest]).toEqual([
    { type: "TypeError", code: "ENOSPC", at: expect.arrayContaining([expect.stringContaining("start-up.test.ts")]) },
    [],
  ]);
  expect(line).not.toContain(SECRET);
});
