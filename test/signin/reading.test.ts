import { expect, test } from "vitest";
import { toolsFor } from "../../src/catalog/all-tools.js";
import { REFUSAL } from "../../src/domain/failure.js";
import { SAMPLE } from "../../src/sandbox/index.js";
import { hold } from "../http/support.js";
import { readgate } from "../support/command.js";
import { overStdio } from "../support/server.js";
import { PUBLIC, withSignIn } from "./support.js";

const THREAD = ["slack_thread", { link: SAMPLE.thread.link }] as const;
const SEARCH = ["slack_search", { query: "cache" }] as const;
const INDEX = "assistant.search.context";

const applyRules = async (env, rules: object) =>
  expect(await readgate(["rules", "apply", "-"], env, JSON.stringify(rules))).toMatchObject({ code: 0 });
const danasToken = ({ data }) => [...data.tokens.values()].find(({ user }) => user === "U0DANA").token;
const hasGrant = async ({ env }) =>
  JSON.parse((await readgate(["signins", "list", "--json"], env)).stdout).search_granted !== null;

test.each(["private", "confined"])(
  "a %s channel shows in no tool unless the person ticked the box for that client",
  async (kind) => {
    const site = await withSignIn();
    const { data } = site;
    data.addChannel({ id: "C0HUSH", name: "hushhush", private: kind === "private", members: ["U0DANA", "U0BOT"] });
    if (kind === "confined") await applyRules(site.env, { confine: ["C0HUSH"] });
    const now = Math.floor(Date.now() / 1000);
    const file = data.addFile({ name: "plan.txt", content: "kestrel hushhush" });
    const ts = data.addMessage("C0HUSH", {
      user: "U0SAM",
      ts: `${now - 60}.000100`,
      text: "<@U0DANA> kestrel hushhush",
      files: [file],
    });
    const mention = data.addMessage("C0FRONT", { user: "U0SAM", ts: `${now - 50}.000100`, text: "See <#C0HUSH>" });
    const calls = [
      ["slack_thread", { link: data.permalink("C0HUSH", ts) }],
      ["slack_message", { channel: "C0HUSH", ts }],
      ["slack_history", { channel: "C0HUSH" }],
      ["slack_channel_info", { channel: "C0HUSH" }],
      ["slack_channels", { include_private: true }],
      ["slack_file", { channel: "C0HUSH", ts, file }],
      ["slack_file", { link: `https://acme.slack.com/files/U0SAM/${file}/plan.txt` }],
      ["slack_search", { query: "kestrel", include_private: true }],
      ["slack_search", { query: "kestrel", channels: ["C0HUSH"] }],
      ["slack_activity", { oldest: "1d", include_private: true }],
    ];
    const [unticked, ticked] = [await site.signIn(), await site.signIn({ tick: true })];
    site.sandbox.calls.length = 0;
    for (const call of [...calls, ["slack_message", { channel: "C0FRONT", ts: mention }]])
      expect((await unticked.read(...call)).text, JSON.stringify(call)).not.toMatch(/hushhush|plan\.txt/);
    const fetches = site.sandbox.calls.filter(({ method }) => /history|replies|pins|download/.test(method));
    expect(fetches.filter(({ params }) => params.channel === "C0HUSH" || params.file)).toEqual([]);
    for (const call of calls) expect((await ticked.read(...call)).text, JSON.stringify(call)).toContain("hushhush");

    const searchFor = async (query: string) =>
      (await unticked.read("slack_search", { query, include_private: true })).text
        .replaceAll(query, "")
        .replace(/quote \w{8}/g, "");
    expect(await searchFor("kestrel")).toBe(await searchFor("buzzard"));
    for (const [real, unknown] of [
      ["C0HUSH", "C0NOSUCH"],
      ["#hushhush", "#nosuch"],
    ])
      expect(await unticked.read("slack_history", { channel: real })).toEqual(
        await unticked.read("slack_history", { channel: unknown }),
      );
    expect((await readgate(["audit", "--json"], site.env)).stdout).toContain('"private-not-granted"');
  },
);

test("without the tick, DMs are refused too, and the model is told beforehand", async () => {
  const site = await withSignIn();
  const params = { protocolVersion: "2025-11-25", capabilities: {}, clientInfo: { name: "test", version: "1" } };
  for (const tick of [false, true]) {
    const { read, tokens } = await site.signIn({ tick });
    for (const channel of ["D0DANA", "G0TRIO"])
      expect((await read("slack_history", { channel })).error).toBe(tick ? undefined : "refused");
    const { json } = await site.mcp(tokens.access_token, { jsonrpc: "2.0", id: 1, method: "initialize", params });
    expect(json.result.instructions.includes("public channels only")).toBe(!tick);
  }
});

test("a signed-in client has the agent tools alone, as its own person", async () => {
  const site = await withSignIn();
  const { read, tokens } = await site.signIn({ person: "T0ACME U0LEE", tick: true });
  const { json } = await site.mcp(tokens.access_token, { jsonrpc: "2.0", id: 1, method: "tools/list" });
  expect(json.result.tools.map(({ name }) => name)).toEqual(toolsFor("agent").map(({ name }) => name));
  const run = { requester: "U0DANA", origin: "direct", task: "t" };
  expect((await read("open_run", run, { "readgate/host": true })).error).toBe("invalid_arguments");
  expect((await read("slack_thread", { link: SAMPLE.secret.link })).text).toBe(REFUSAL);
});

test("losing one channel never stops the reading of others", async () => {
  const site = await withSignIn();
  const { read } = await site.signIn({ tick: true });
  const secret = ["slack_thread", { link: SAMPLE.secret.link }];
  expect((await read(...secret)).error).toBeUndefined();
  site.data.leave(SAMPLE.secret.channel, "U0DANA");
  expect([(await read(...secret)).error, (await read(...THREAD)).error]).toEqual(["refused", undefined]);
});

test.each([
  ["deactivated", ({ data }) => data.deactivate("U0DANA"), "That Slack account cannot be used here"],
  ["revoked", ({ env }) => readgate(["revoke", "--requester", "U0DANA"], env), "You do not have access"],
  ["left out of requesters", ({ env }) => applyRules(env, { requesters: ["U0SAM"] }), "You do not have access"],
])("a person who is %s is stopped on their next call, and cannot sign in again", async (_how, stop, title) => {
  const site = await withSignIn();
  const { read } = await site.signIn();
  expect((await read(...THREAD)).error).toBeUndefined();
  await stop(site);
  site.sandbox.calls.length = 0;
  expect([(await read(...THREAD)).text, (await read(...SEARCH)).error]).toEqual([REFUSAL, "refused"]);
  expect(site.methods().filter((method) => /replies|history|search/.test(method))).toEqual([]);
  expect((await site.consent(site.authorization().url)).title).toBe(title);
});

test("a call that is under way when its person is removed releases nothing", async () => {
  const site = await withSignIn();
  const { read } = await site.signIn();
  const held = hold(site.sandbox);
  const reading = read(...THREAD);
  await expect.poll(() => held.count).toBe(1);
  await readgate(["signins", "remove", "U0DANA"], site.env);
  held.release();
  expect((await reading).error).toBe("run_ended");
});

test("a person's token goes to the index alone, and only in their runs, whichever host opened them", async () => {
  const site = await withSignIn();
  expect((await site.connect()).text).toContain("Search is on");
  const { READGATE_PUBLIC_URL, ...env } = site.env;
  const host = await overStdio(env);
  const usesOfToken = async (requester: string) => {
    const run = await host.open({ requester, origin: "direct", scope: "workspace" });
    site.sandbox.calls.length = 0;
    expect((await run.read(...SEARCH)).text).toContain("ship the cache");
    return new Set(site.sandbox.calls.filter(({ token }) => token === danasToken(site)).map(({ method }) => method));
  };
  expect([await usesOfToken("U0DANA"), await usesOfToken("U0SAM")]).toEqual([new Set([INDEX]), new Set()]);
});

test.each([
  ["dies", (site) => site.data.revokeToken(danasToken(site))],
  ["is widened", (site) => site.data.addScope(danasToken(site), "chat:write")],
])("when a Slack token %s, it is forgotten, search scans and the sign-in goes on", async (_how, change) => {
  const site = await withSignIn();
  const { read } = await site.signIn();
  expect(await hasGrant(site)).toBe(true);
  change(site);
  expect((await read(...SEARCH)).text).toMatch(/ship the cache.*scan|scan.*ship the cache/is);
  expect(await hasGrant(site)).toBe(false);
  site.sandbox.calls.length = 0;
  expect([(await read(...SEARCH)).error, site.methods().includes(INDEX)]).toEqual([undefined, false]);
});

test("a token that comes wider than search signs its person in, and is neither kept nor revoked", async () => {
  const site = await withSignIn();
  await site.signIn();
  site.data.addScope(danasToken(site), "chat:write");
  site.sandbox.calls.length = 0;
  const { read } = await site.signIn();
  expect([await hasGrant(site), (await read(...SEARCH)).error]).toEqual([false, undefined]);
  expect(site.sandbox.calls.filter(({ token }) => token === danasToken(site))).toEqual([]);
  expect((await site.connect()).text).toContain("Search stays off");
});

test("at /connect a person ends their own sign-ins and search, and nobody else's", async () => {
  const site = await withSignIn();
  const [dana, sam] = [await site.signIn(), await site.signIn({ person: "T0ACME U0SAM" })];
  const idIn = ({ text }) => /run_\w+/.exec(text)?.[0];
  const [page, samsPage] = [await site.connect(), await site.connect("T0ACME U0SAM")];
  const statuses = async () => [(await dana.read(...THREAD)).status, (await sam.read(...THREAD)).status];
  await page.submit({ do: "end", id: idIn(samsPage) });
  expect((await page.submit({ do: "end", id: idIn(page), form_token: "" })).status).toBe(403);
  const stranger = await site.browser().go(`${PUBLIC}/connect`);
  expect([idIn(stranger), (await stranger.submit({ do: "end", id: idIn(page) })).status]).toEqual([undefined, 403]);
  expect(await statuses()).toEqual([200, 200]);

  expect(idIn(await page.submit({ do: "end", id: idIn(page) }))).toBeUndefined();
  expect(await statuses()).toEqual([401, 200]);
  expect((await page.submit({ do: "forget" })).text).toContain("Search is off");
  expect((await readgate(["signins", "list"], site.env)).stdout).not.toContain("U0DANA");
  expect((await page.submit({ do: "leave" })).title).toBe("See your connections");
});

test("stdio serves a run's tools from a server, with no Slack token and no store", async () => {
  const { server } = await withSignIn({ env: { READGATE_HOST_KEY: "host-key-0123456789abcdefghijklm" } });
  const run = await server.open({ scope: "workspace" });
  const { client, call } = await overStdio({ READGATE_URL: server.url, READGATE_RUN_KEY: run.key }, []);
  expect((await client.listTools()).tools.map(({ name }) => name)).toEqual(toolsFor("agent").map(({ name }) => name));
  expect((await call({}, ...THREAD)).text).toContain("ship the cache");
  expect((await call({ role: "host" }, "close_run", { run: run.run })).error).toBe("invalid_arguments");
  await run.close();
  expect((await call({}, ...THREAD)).error).toBe("run_ended");
});
