import { readFileSync, writeFileSync } from "node:fs";
import { expect, test } from "vitest";
import { TOOLS } from "../../src/catalog/catalog.js";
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
  expect(stdout.match(/^ok /gm)).toHaveLength(6);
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
