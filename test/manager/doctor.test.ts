import { readFileSync, writeFileSync } from "node:fs";
import { expect, test } from "vitest";
import { TOOLS } from "../../src/catalog/all-tools.js";
import { BETA, GRID, sampleWorkspace } from "../../src/sandbox/index.js";
import { readgate } from "../support/command.js";
import { world } from "../support/server.js";
import { onStore } from "./support.js";

async function doctor(env) {
  const { code, stdout } = await readgate(["doctor", "--json"], env);
  const found = JSON.parse(stdout);
  const having = (wanted) =>
    found.checks.filter(({ status }) => status === wanted).map(({ name, detail }) => `${name}: ${detail}`);
  return { code, ...found, failed: having("failed"), warnings: having("warning") };
}

test("an app made from the manifest passes, with settings from a file", async () => {
  const { env, data, sandbox } = await world({ withAccount: true });
  const { bot, user } = JSON.parse((await readgate(["manifest", "--json"])).stdout).manifest.oauth_config.scopes;
  data.setScopes(sandbox.botToken, bot);
  data.setScopes(sandbox.accountToken, user);
  const file = `${env.READGATE_STORE}.env`;
  writeFileSync(
    file,
    Object.entries(env)
      .map(([name, value]) => `${name}=${value}\n`)
      .join(""),
  );
  const { code, stdout, stderr } = await readgate(["doctor", "--env-file", file]);
  expect([code, stderr]).toEqual([0, ""]);
  for (const name of ["settings", "bot", "read account", "workspace", "store", "switches"]) {
    expect(stdout).toMatch(new RegExp(`^ok +${name} `, "m"));
  }
  expect(stdout).not.toMatch(/^(warning|failed) /m);
  expect(stdout.match(/^\w+(?= +available$)/gm)).toEqual(TOOLS.map(({ name }) => name));
  expect(stdout).toContain(`${env.READGATE_STORE} · Created just now.`);
  expect(stdout).toMatch(/\nReady\.\n$/);
});

test("the manifest's link carries the manifest that ships", async () => {
  const shipped = JSON.parse(readFileSync(new URL("../../manifest.json", import.meta.url), "utf8"));
  const [printed, tail] = (await readgate(["manifest"])).stdout.split("\n\n");
  const { origin, searchParams } = new URL(tail.split("\n")[1]);
  expect([JSON.parse(printed), JSON.parse(searchParams.get("manifest_json"))]).toEqual([shipped, shipped]);
  expect(origin).toBe("https://api.slack.com");
  const { manifest } = JSON.parse((await readgate(["manifest", "--no-read-account", "--json"])).stdout);
  expect(manifest.oauth_config.scopes).toEqual({ bot: shipped.oauth_config.scopes.bot });
});

test("a missing scope is named with its tool and its place in Slack's settings", async () => {
  const { env, data, sandbox } = await world({ withAccount: true });
  data.removeScope(sandbox.botToken, "emoji:read");
  data.removeScope(sandbox.botToken, "pins:read");
  data.removeScope(sandbox.accountToken, "files:read");
  const { code, stdout } = await readgate(["doctor"], env);
  expect(code).toBe(0);
  expect(stdout).toMatch(/^slack_emoji +missing emoji:read$/m);
  expect(stdout).toMatch(/^slack_file +missing files:read$/m);
  expect(stdout).toMatch(/^slack_channel_info +available, but limited without pins:read$/m);
  expect(stdout).toMatch(/OAuth & Permissions.*\nUser Token Scopes +files:read.*\nBot Token Scopes +pins:read/);
});

test.each([[["channels:read", "users:read"]], [[]]])("a bot with only the scopes %j fails", async (scopes) => {
  const { env, data, sandbox } = await world();
  data.setScopes(sandbox.botToken, scopes);
  expect(await doctor(env)).toMatchObject({
    code: 1,
    ready: false,
    warnings: expect.arrayContaining([expect.stringContaining("channels:history")]),
  });
});

test("every problem is reported, not only the first", async () => {
  const { env, data, sandbox } = await world({ withAccount: true });
  data.revokeToken(sandbox.botToken);
  data.setScopes(sandbox.accountToken, ["chat:write"]);
  writeFileSync(env.READGATE_STORE, "This is no database, and it is long enough to show it.");
  const { code, failed, tools } = await doctor({ ...env, READGATE_RETENTION_DAYS: "0", READGATE_LOG_LEVEL: "loud" });
  const causes = [/RETENTION_DAYS/, /LOG_LEVEL/, /^bot: .*revoked/, /^read account: .*chat:write/, /^store: /];
  expect([code, ...failed]).toEqual([1, ...causes.map((cause) => expect.stringMatching(cause))]);
  expect(tools.every(({ status }) => status === "unknown")).toBe(true);
});

test("without a bot token, the rest is still checked", async () => {
  const { env } = await world({ withAccount: true });
  const { failed, checks } = await doctor({ ...env, SLACK_BOT_TOKEN: "" });
  expect(failed).toEqual([expect.stringContaining("SLACK_BOT_TOKEN is not set")]);
  expect(checks.map(({ status }) => status)).toEqual(["ok", "failed", "skipped", "skipped", "ok", "ok"]);
});

test("no token is sent while the API's address is wrong", async () => {
  const { env, methods } = await world();
  const { code, checks } = await doctor({ ...env, READGATE_SLACK_API_URL: `${env.READGATE_SLACK_API_URL}?x` });
  expect([code, checks[1].status, methods()]).toEqual([1, "skipped", []]);
});

test("a workspace whose lookups fail is not ready", async () => {
  const { env, sandbox } = await world();
  sandbox.inject({ method: "users.info", status: 500 });
  expect((await doctor(env)).failed).toEqual([expect.stringMatching(/^workspace: .*A lookup failed/)]);
});

test("a rotating token, a bot in no channel and a revoked person are warnings; disabled fails", async () => {
  const { env, data, sandbox } = await world();
  env.SLACK_BOT_TOKEN = data.addToken({ ...data.token(sandbox.botToken), token: "xoxe.xoxb-1" });
  for (const { id } of [...data.conversationsOf("U0BOT")]) data.leave(id, "U0BOT");
  expect(await doctor(env)).toMatchObject({
    code: 0,
    warnings: [expect.stringContaining("12 hours"), expect.stringContaining("/invite")],
  });
  await onStore(env, "revoke", "--requester", "U0SAM");
  await onStore(env, "disable");
  const { code, failed, warnings } = await doctor(env);
  expect([code, failed, warnings.at(-1)]).toEqual([
    1,
    [expect.stringContaining("readgate enable")],
    "switches: Revoked people: U0SAM.",
  ]);
});

test("a variable that nothing reads is a warning, without its value", async () => {
  const { env, sandbox } = await world();
  const own = { READGATE_READ_ACCOUNT: "READGATE_MY_TOKEN", READGATE_MY_TOKEN: sandbox.accountToken };
  const found = await doctor({ ...env, ...own, READGATE_RETENTION: "hunter2", BETA_READGATE_TEAM_ID: "T1" });
  expect([found.code, found.warnings]).toEqual([
    0,
    [expect.stringContaining("BETA_READGATE_TEAM_ID is set"), expect.stringContaining("READGATE_RETENTION is set")],
  ]);
  expect(JSON.stringify(found)).not.toMatch(/hunter2|All are understood/);
});

test("on Enterprise Grid, READGATE_LINK_HOSTS is named until it is set", async () => {
  const { env } = await world({ workspace: sampleWorkspace({ enterprise: GRID }) });
  expect((await doctor(env)).warnings).toEqual([expect.stringContaining("READGATE_LINK_HOSTS")]);
  expect((await doctor({ ...env, READGATE_LINK_HOSTS: "acme.enterprise.slack.com" })).warnings).toEqual([]);
});

test("it says whether search can ask Slack's index", async () => {
  const { env, data, sandbox } = await world();
  const index = async () => (await doctor(env)).checks.find(({ name }) => name === "search index");
  data.removeScope(sandbox.botToken, "search:read.public");
  expect(await index()).toMatchObject({ status: "skipped", detail: expect.stringContaining("search:read.public") });
  data.addScope(sandbox.botToken, "search:read.public");
  expect((await index()).detail).toMatch(/lacks app_mentions:read, assistant:write, so expect no action_token/);
  data.addScope(sandbox.botToken, "app_mentions:read");
  expect(await index()).toMatchObject({ status: "warning", detail: expect.stringContaining("lacks assistant:write,") });
  data.addScope(sandbox.botToken, "assistant:write");
  expect(await index()).toMatchObject({ status: "ok", detail: expect.stringContaining("action_token") });
});

test("each workspace is checked, one fault hides no other, and a command must say which it means", async () => {
  const { env: first, sandbox } = await world();
  const beta = sandbox.addWorkspace(sampleWorkspace(BETA));
  beta.workspace.removeScope(beta.botToken, "emoji:read");
  const env = { ...first, READGATE_MORE_WORKSPACES: "GAMMA,BETA", BETA_SLACK_BOT_TOKEN: beta.botToken };
  const found = await doctor(env);
  expect(found.failed).toEqual([expect.stringContaining("GAMMA_SLACK_BOT_TOKEN is not set")]);
  expect(found.checks.filter(({ name, status }) => name === "workspace" && status === "ok")).toMatchObject([
    { token: "SLACK_BOT_TOKEN", detail: expect.stringContaining("T0ACME") },
    { token: "BETA_SLACK_BOT_TOKEN", detail: expect.stringContaining("T0BETA") },
  ]);
  expect(found.missing_scopes.filter(({ scope }) => scope === "emoji:read")).toMatchObject([
    { token: "BETA_SLACK_BOT_TOKEN" },
  ]);
  expect((await readgate(["doctor", "--workspace", "T0BETA"], env)).code).toBe(0);

  expect(await readgate(["rules", "show"], env)).toMatchObject({
    code: 2,
    stderr: expect.stringContaining("T0ACME or T0BETA"),
  });
  await readgate(["disable", "--workspace", "T0BETA"], env);
  const explain = (...flags) =>
    readgate(["explain", "--requester", "U0DANA", "--origin", "direct", "C0FRONT", ...flags], env);
  expect((await explain("--workspace", "T0BETA")).stdout).toMatch(/^Refused: disabled/);
  expect((await explain()).stdout).toMatch(/^Allowed/);
});
