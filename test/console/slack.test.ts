import { existsSync } from "node:fs";
import { expect, test } from "vitest";
import { BETA, SAMPLE, sampleWorkspace } from "../../src/sandbox/index.js";
import { readgate } from "../support/command.js";
import { inProcess, world } from "../support/server.js";
import { sqlite, stores } from "../support/stores.js";
import { carriedBy, consoleOn, fieldOf, managed } from "./support.js";

const PAGES = ["overview", "activity", "access", "rules", "switches", "setup"];

const manifestIn = ({ html }) =>
  JSON.parse(decodeURIComponent(/manifest_json=([^"]*)/.exec(html)[1].replaceAll("&#39;", "'")));

test("with no token and no store, set-up opens first, and looking creates nothing", async () => {
  const READGATE_STORE = await sqlite.fresh();
  const { home, get, post } = await consoleOn({ READGATE_STORE });
  expect(home.url).toMatch(/\/setup$/);
  for (const page of PAGES) expect((await get(page)).status).toBe(200);
  expect(existsSync(READGATE_STORE)).toBe(false);

  expect((await post("create-store")).text).toContain("Created the store.");
  const all = (await Promise.all(PAGES.map((page) => get(page)))).map(({ text }) => text).join();
  for (const words of [
    "SLACK_BOT_TOKEN is not set",
    "No requests in the last",
    "No decisions yet",
    "Rules belong to a workspace",
    "No named keys",
  ]) {
    expect(all).toContain(words);
  }
});

test.each(stores)("every page opens on $name", async (store) => {
  const { browse, open } = await managed({ env: { READGATE_STORE: await store.fresh() } });
  await (await open({ task: "one" })).resolve(`${SAMPLE.thread.link} ${SAMPLE.design.link}`);
  const { get, home } = await browse();
  expect(home.text).toMatch(/1 ?Allowed ?1 ?Refused/);
  for (const page of [...PAGES, "task", "export"]) expect((await get(page, { id: "one" })).status).toBe(200);
});

test("set-up's link is the command's manifest, less the features that are unticked", async () => {
  const { home, get } = await consoleOn({ READGATE_STORE: await sqlite.fresh() });
  expect(manifestIn(home)).toEqual(
    JSON.parse((await readgate(["manifest", "--no-read-account", "--json"])).stdout).manifest,
  );
  expect(manifestIn(await get("setup", { chosen: 1, "files:read": "on", account: "on" })).oauth_config.scopes).toEqual({
    bot: ["channels:history", "channels:read", "files:read", "users:read"],
    user: ["channels:history", "channels:read", "files:read"],
  });
});

test("the overview names each fault with its remedy, and what waits", async () => {
  const { browse, open, data, sandbox } = await managed();
  const run = await open();
  await run.resolve(SAMPLE.design.link);
  await run.publish("D0DANA", "https://unknown.example/x");
  data.removeScope(sandbox.botToken, "pins:read");
  const { home, post, skip } = await browse();
  expect(home.text).toMatch(
    /Working .*Waiting for you .*Add pins:read to Bot Token Scopes.*1 channel is asked for without an invitation #design.*Answers held 1 link/,
  );
  expect(home.text).toMatch(/Commonest refusals.*Invite the bot.*not-invited/);

  data.revokeToken(sandbox.botToken);
  skip(10_000);
  expect((await post("check-again")).text).toMatch(/Not working: 1 check failed Slack rejected SLACK_BOT_TOKEN.* Copy/);
});

test("a method's busiest minute is charted against its allowance", async () => {
  const { get, installation } = await (await managed()).browse();
  const minute = Math.floor(Date.now() / 60_000) * 60_000 - 3_600_000;
  const use = (atMs, calls, limited) => ({ method: "pins.list", atMs, calls, limited });
  await (await installation.store()).store.addSlackUse("T0ACME", [
    use(minute, 15, 0),
    use(minute + 5_000, 7, 2),
    use(minute + 60_000, 9, 0),
  ]);
  expect((await get("overview")).text).toMatch(/pins\.list ?2 calls limited Peak 22 of 20 a minute/);
});

test("access gives the command's decision, facts and remedy, for names and for links", async () => {
  const { browse, env, methods } = await managed();
  const { get } = await browse();
  const flags = ["--requester", "U0DANA", "--origin", "C0GENERAL", "--json", "C0SECRET"];
  const { rule, reason, remedy } = JSON.parse((await readgate(["explain", ...flags], env)).stdout);
  for (const query of [
    { person: "@dana", source: "#secret", destination: "general" },
    { person: "<@U0DANA>", source: SAMPLE.secret.link, destination: SAMPLE.general.link },
  ]) {
    const { text } = await get("access", query);
    for (const words of [`Refused ${reason} Remedy: ${remedy}`, "#secret · private channel", rule])
      expect(text).toContain(words);
  }
  expect((await get("access", { person: "Dana", source: "#secret" })).text).toContain("Allowed");
  const value = "https://other.slack.com/archives/C0FRONT";
  expect(fieldOf(await get("access", { person: "Dana", source: value }), "source")).toEqual({
    value,
    problem: expect.stringContaining("a link into https://acme.slack.com/"),
  });
  expect(methods().filter((method) => /history|replies/.test(method))).toEqual([]);
});

test("access lists what each credential can read", async () => {
  const { text } = await (await (await managed({ withAccount: true })).browse()).get("access");
  for (const row of [
    "#general Public Can read Can read",
    "#hr Private No Can read",
    "#secret Private Can read Can read",
  ]) {
    expect(text).toContain(row);
  }
});

test("a channel stops being wanted once the bot is invited", async () => {
  const { browse, open, data } = await managed();
  await (await open()).resolve(SAMPLE.design.link);
  expect((await (await browse()).get("access")).text).toMatch(/#design C0DESIGN .* 1 refusal/);
  data.join("C0DESIGN", "U0BOT");
  expect((await (await browse()).get("access")).text).not.toContain("1 refusal");
});

test("browsing asks Slack nothing twice, and only a few names a minute", async () => {
  const { browse, open, data, sandbox, methods } = await managed();
  for (let index = 0; index < 40; index++) {
    const requester = data.addUser({ id: `U0P${index}`, name: `Person ${index}` });
    await (await open({ requester, origin: data.addChannel({ id: `C0P${index}`, name: `p${index}` }) })).read(
      "slack_thread",
      { link: SAMPLE.thread.link },
    );
  }
  const { get, skip } = await browse();
  sandbox.calls.length = 0;
  for (const page of [...PAGES, ...PAGES]) await get(page);
  const calls = (name: string) => methods().filter((method) => method === name).length;
  expect([calls("users.info"), calls("conversations.info"), methods().length]).toEqual([20, 10, 31]);
  skip(60_000);
  expect((await get("activity")).text.match(/Person \d+/g)).toHaveLength(40);
});

test("browsing leaves a method that is nearly used up to the reads", async () => {
  const { browse, sandbox, methods, open } = await managed();
  await (await open({ requester: "U0GONE" })).read("slack_emoji");
  const { installation } = await browse();
  const use = (method) => ({ method, atMs: Date.now() - (Date.now() % 5_000), calls: 90, limited: 0 });
  await (await installation.store()).store.addSlackUse(
    "T0ACME",
    ["users.info", "users.list", "conversations.info", "users.conversations"].map(use),
  );
  const { get } = await browse();
  sandbox.calls.length = 0;
  await get("activity");
  expect((await get("access", { person: "U0DANA", source: "C0FRONT" })).text).toMatch(
    /Not decided yet.*kept for reads/,
  );
  expect(methods().filter((method) => /^users|info/.test(method))).toEqual([]);
});

test.each([
  ["answers with errors", { status: 503 }],
  ["never answers", { hang: true }],
])("while Slack %s, the store's pages and the switches work", async (_name, fault) => {
  const { browse, open, sandbox } = await managed();
  await (await open({ task: "one" })).resolve(SAMPLE.thread.link);
  sandbox.inject(fault);
  const { get, post, home } = await browse();
  expect(home.text).toMatch(/(Not working|Slack is not checked yet).*1 ?Allowed/);
  expect((await get("activity", { person: "Dana" })).text).toContain("Dana Open a link from C0FRONT");
  expect((await get("task", { id: "one" })).html).toContain(SAMPLE.thread.link);
  expect((await get("access", { person: "U0DANA", source: "C0FRONT" })).text).toContain("Slack could not be asked");
  const tried = await post("try-rules", { deny: "#hr", based_on: "0" });
  expect((await post("apply-rules", { ...carriedBy(tried), reason: "Now" })).text).toContain("Version 1 is in force");
  expect((await post("stop", { kind: "requester", target: "Dana", reason: "Now" })).text).toContain("Revoked U0DANA");
});

test("with two workspaces, each has its own pages, rules and switches", async () => {
  const { env, sandbox } = await world();
  const beta = sandbox.addWorkspace(sampleWorkspace(BETA));
  const both = { ...env, READGATE_MORE_WORKSPACES: "BETA", BETA_SLACK_BOT_TOKEN: beta.botToken };
  const { open } = await inProcess({ env: both });
  await (await open({ workspace: "T0BETA", task: "in-beta" })).read("slack_emoji");
  const { home, get, post } = await consoleOn(both);
  expect(home.html).toContain('href="../T0BETA/overview"');
  expect([(await get("activity")).text, (await get("../T0BETA/activity")).text]).toEqual([
    expect.not.stringContaining("in-beta"),
    expect.stringContaining("in-beta"),
  ]);

  await post("../T0BETA/apply-rules", { deny: "#hr", based_on: "0", reason: "Beta's" });
  await post("../T0BETA/stop", { ...carriedBy(await get("../T0BETA/stop", { kind: "disabled" })), reason: "Beta's" });
  expect((await post("../T0OTHER/stop", { kind: "disabled", reason: "Astray" })).text).toContain("Nothing was changed");
  expect([fieldOf(await get("rules"), "deny").value, fieldOf(await get("../T0BETA/rules"), "deny").value]).toEqual([
    "",
    "#hr",
  ]);
  expect((await get("switches")).text).toContain("Reading Enabled");
  expect((await get("overview")).text).toContain("Working");
  expect((await get("../T0BETA/overview")).text).toContain("Not working");
});
