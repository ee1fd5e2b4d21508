import { existsSync } from "node:fs";
import { expect, test } from "vitest";
import { BETA, SAMPLE, sampleWorkspace } from "../../src/sandbox/index.js";
import { readgate } from "../support/command.js";
import { inProcess, world } from "../support/server.js";
import { sqlite, stores } from "../support/stores.js";
import { carriedBy, consoleOn, fieldOf, managed } from "./support.js";

const PAGES = ["overview", "activity", "people", "access", "rules", "switches", "setup"];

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
    "None yet",
    "If nobody has asked yet",
    "Rules belong to a workspace",
    "No named keys",
  ]) {
    expect(all).toContain(words);
  }
});

test.each(stores)("every page opens on $name", async (store) => {
  const { browse, open } = await managed({ env: { READGATE_STORE: await store.fresh() } });
  const { run, resolve } = await open();
  await resolve(`${SAMPLE.thread.link} ${SAMPLE.design.link}`);
  const { get, home } = await browse();
  expect(home.text).toMatch(/0 ?Allowed.* ?1 ?Refused/);
  for (const page of [...PAGES, "export"]) expect((await get(page)).status).toBe(200);
  for (const [page, id] of [
    ["request", run],
    ["person", "U0DANA"],
    ["channel", "C0FRONT"],
  ]) {
    expect((await get(page, { id })).text).toContain("Partly refused");
  }
});

test("set-up's link is the command's manifest, less the features that are unticked", async () => {
  const { home, get } = await consoleOn({ READGATE_STORE: await sqlite.fresh() });
  const ticked = [...home.html.matchAll(/name="([\w:.]+)" checked/g)].map(([, scope]) => [scope, "on"]);
  expect(manifestIn(await get("create-app", Object.fromEntries(ticked)))).toEqual(
    JSON.parse((await readgate(["manifest", "--no-read-account", "--json"])).stdout).manifest,
  );
  expect(
    manifestIn(await get("create-app", { chosen: 1, "files:read": "on", account: "on" })).oauth_config.scopes,
  ).toEqual({
    bot: ["channels:history", "channels:read", "files:read", "users:read"],
    user: ["channels:history", "channels:read", "files:read"],
  });
  expect(
    manifestIn(await get("create-app", { public_url: "https://gate.example.com/mcp" })).oauth_config,
  ).toMatchObject({
    redirect_urls: ["https://gate.example.com/slack/callback"],
    scopes: { user: ["search:read.private", "search:read.public"] },
  });
  const wrong = await get("create-app", { chosen: 1, "files:read": "on", public_url: "http://gate.example.com" });
  expect([fieldOf(wrong, "public_url").problem, wrong.html]).toEqual([
    expect.stringContaining("an https address"),
    expect.stringContaining('name="files:read" checked'),
  ]);
});

test("the overview names each fault with its remedy, and what waits", async () => {
  const { browse, open, data, sandbox } = await managed();
  const run = await open();
  await run.resolve(SAMPLE.design.link);
  await run.publish("D0DANA", "https://unknown.example/x");
  data.removeScope(sandbox.botToken, "pins:read");
  const { home, post, skip } = await browse();
  expect(home.text).toMatch(
    /Working .*Needs doing The bot isn't in #design.*\/invite @Agent.*add pins:read under Bot Token Scopes.*1 answer had an unknown link/,
  );
  expect(home.text).toMatch(/gets in people's way.*The bot isn't in the channel Dana asked in a DM about #design/);

  data.revokeToken(sandbox.botToken);
  skip(10_000);
  expect((await post("check-again")).text).toMatch(/Not working Slack rejected SLACK_BOT_TOKEN.*OAuth & Permissions/);
});

test("a method's busiest minute is charted against its allowance", async () => {
  const { get, installation } = await (await managed()).browse();
  const minute = Math.floor(Date.now() / 60_000) * 60_000 - 3_600_000;
  const use = (atMs, calls, limited) => ({ method: "pins.list", atMs, calls, limited });
  await (await installation.store()).addSlackUse("T0ACME", [
    use(minute, 15, 0),
    use(minute + 5_000, 7, 2),
    use(minute + 60_000, 9, 0),
  ]);
  expect((await get("overview")).text).toMatch(
    /last day used 110% .*pins\.list ?2 calls waited Peak 22 of 20 a minute/,
  );
});

test("access gives the command's decision, facts and remedy, for names and for links", async () => {
  const { browse, env, methods } = await managed();
  const { get } = await browse();
  const flags = ["--requester", "U0DANA", "--origin", "C0GENERAL", "--json", "C0SECRET"];
  const { rule, reason, remedy } = JSON.parse((await readgate(["explain", ...flags], env)).stdout);
  for (const query of [
    { person: "@dana", about: "#secret", place: "general" },
    { person: "<@U0DANA>", about: SAMPLE.secret.link, place: SAMPLE.general.link },
  ]) {
    const { text } = await get("access", query);
    for (const words of [`Only privately ${reason}`, `What helps: ${remedy}`, "#secret · private", rule])
      expect(text).toContain(words);
  }
  expect((await get("access", { person: "Dana", about: "#secret" })).text).toContain("Yes Dana can see #secret");
  const value = "https://other.slack.com/archives/C0FRONT";
  expect(fieldOf(await get("access", { person: "Dana", about: value }), "about")).toEqual({
    value,
    problem: expect.stringContaining("a link into https://acme.slack.com/"),
  });
  expect(methods().filter((method) => /history|replies/.test(method))).toEqual([]);
});

test("access lists what each credential can read", async () => {
  const { text } = await (await (await managed({ withAccount: true })).browse()).get("access");
  for (const row of ["#general Public The bot", "#hr Private The read account", "#design Public The read account"]) {
    expect(text).toContain(row);
  }
});

test("a channel stops being wanted once the bot is invited", async () => {
  const { browse, open, data } = await managed();
  await (await open()).resolve(SAMPLE.design.link);
  expect((await (await browse()).get("access")).text).toMatch(/#design ?1 request/);
  data.join("C0DESIGN", "U0BOT");
  expect((await (await browse()).get("access")).text).not.toContain("1 request");
});

test("browsing asks Slack nothing twice, and takes names from its lists after a few lookups", async () => {
  const { browse, open, data, sandbox, methods } = await managed();
  for (let index = 0; index < 40; index++) {
    const requester = data.addUser({ id: `U0P${index}`, name: `Person ${index}` });
    await (await open({ requester, origin: data.addChannel({ id: `C0P${index}`, name: `p${index}` }) })).read(
      "slack_thread",
      { link: SAMPLE.thread.link },
    );
  }
  const { get } = await browse();
  sandbox.calls.length = 0;
  for (const page of [...PAGES, ...PAGES]) await get(page);
  const calls = (name: string) => methods().filter((method) => method === name).length;
  expect([calls("users.info"), calls("conversations.info"), methods().length]).toEqual([18, 9, 29]);
  expect((await get("activity")).text.match(/Person \d+ asked in #p\d+/g)).toHaveLength(40);
});

test("browsing leaves a method that is nearly used up to the reads", async () => {
  const { browse, sandbox, methods, open } = await managed();
  await (await open({ requester: "U0GONE" })).read("slack_emoji");
  const { installation } = await browse();
  const use = (method) => ({ method, atMs: Date.now() - (Date.now() % 5_000), calls: 90, limited: 0 });
  await (await installation.store()).addSlackUse(
    "T0ACME",
    ["users.info", "users.list", "conversations.info", "users.conversations"].map(use),
  );
  const { get } = await browse();
  sandbox.calls.length = 0;
  await get("activity");
  expect((await get("access", { person: "U0DANA", about: "C0FRONT" })).text).toMatch(/Could not check.*rate limit/);
  expect(methods().filter((method) => /^users|info/.test(method))).toEqual([]);
});

test("while Slack never answers, the store's pages, the rules and the switches work", async () => {
  const { browse, open, sandbox } = await managed();
  const { run, resolve } = await open();
  await resolve(SAMPLE.thread.link);
  sandbox.inject({ hang: true });
  const { get, post, home } = await browse();
  expect(home.text).toMatch(/(Not working|Not known yet).*1 ?Allowed/);
  expect((await get("activity", { person: "U0DANA" })).text).toContain("Dana asked in a DM about C0FRONT");
  expect((await get("request", { id: run })).html).toContain(SAMPLE.thread.link);
  expect((await get("access", { person: "U0DANA", about: "C0FRONT" })).text).toContain("Could not check");
  const tried = await post("try-rules", { deny: "#hr", based_on: "0" });
  expect((await post("apply-rules", { ...carriedBy(tried), reason: "Now" })).text).toContain("Version 1 is in force");
  expect((await post("stop", { kind: "requester", target: "U0DANA", reason: "Now" })).text).toContain(
    "Dana is stopped",
  );
});

test("with two workspaces, each has its own pages, rules and switches", async () => {
  const { env, sandbox } = await world();
  const beta = sandbox.addWorkspace(sampleWorkspace(BETA));
  const both = { ...env, READGATE_MORE_WORKSPACES: "BETA", BETA_SLACK_BOT_TOKEN: beta.botToken };
  const { open } = await inProcess({ env: both });
  await (await open({ workspace: "T0BETA", task: "in-beta" })).read("slack_emoji");
  const { home, get, post } = await consoleOn(both);
  expect(home.html).toContain('href="../T0BETA/overview"');
  expect([(await get("export")).text, (await get("../T0BETA/export")).text]).toEqual([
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

test("Set-up shows the checks of sign-in", async () => {
  const { get } = await (await managed()).browse({ READGATE_PUBLIC_URL: "http://127.0.0.1:7323" });
  expect((await get("setup")).text).toContain("Sign-in: READGATE_PUBLIC_URL turns sign-in on, which needs");
});
