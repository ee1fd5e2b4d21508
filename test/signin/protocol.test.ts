import { describe, expect, test } from "vitest";
import { unseal } from "../../src/domain/seal.js";
import { BETA, GRID, SAMPLE, sampleWorkspace } from "../../src/sandbox/index.js";
import { senderOf } from "../../src/signin/limits.js";
import { replica } from "../http/support.js";
import { readgate } from "../support/command.js";
import { stores } from "../support/stores.js";
import { PUBLIC, SECRET, withSignIn } from "./support.js";

const THREAD = ["slack_thread", { link: SAMPLE.thread.link }] as const;
const CANNOT_GO_ON = "This sign-in cannot go on";
const listed = async (env) => (await readgate(["signins", "list", "--json"], env)).stdout;

describe.each(stores)("on $name", ({ fresh, rows }) => {
  const onStore = async (env = {}) => withSignIn({ env: { READGATE_STORE: await fresh(), ...env } });

  test("each step of a sign-in may reach another replica, and only one of them redeems a code", async () => {
    const site = await onStore();
    const urls = [site.server.url, (await replica(site.env)).url];
    site.behind = () => urls.reverse()[0];
    const { read, refresh, tokens } = await site.signIn();
    for (const _each of urls) expect((await read(...THREAD)).text).toContain("ship the cache");
    const together = await Promise.all(urls.map(() => refresh(tokens.refresh_token)));
    expect(together.map(({ status }) => status)).toEqual([200, 200]);

    const { url, redeem } = site.authorization();
    const code = (await site.consent(url)).next.searchParams.get("code");
    const raced = await Promise.all([...urls, ...urls].map(() => redeem(code)));
    expect(raced.filter(({ json }) => json.error === "invalid_grant").length).toBeGreaterThanOrEqual(3);
  });

  test("a repeated refresh works for a minute, and after that it ends the sign-in", async () => {
    const site = await onStore();
    const { refresh, tokens } = await site.signIn();
    const [first, again] = [await refresh(tokens.refresh_token), await refresh(tokens.refresh_token)];
    for (const { json } of [first, again]) expect((await site.read(json.access_token, ...THREAD)).status).toBe(200);
    await rows(
      site.env.READGATE_STORE,
      "UPDATE sign_in_records SET consumed_at_ms = consumed_at_ms - 61000 RETURNING 1",
    );
    expect((await refresh(tokens.refresh_token)).json.error).toBe("invalid_grant");
    expect((await refresh(first.json.refresh_token)).json.error).toBe("invalid_grant");
    expect([
      (await site.read(again.json.access_token, ...THREAD)).status,
      JSON.parse(await listed(site.env)).sign_ins,
    ]).toEqual([401, []]);
  });

  test("a changed secret ends every sign-in for good, and a registered client can sign in again", async () => {
    const site = await onStore();
    const redirect_uri = "http://localhost:8787/callback";
    const query = { redirect_uri, client_id: (await site.register({ redirect_uris: [redirect_uri] })).json.client_id };
    const { read, refresh, tokens } = await site.signIn({ query });
    const changed = { ...site.env, READGATE_SECRET: `${SECRET}2` };
    expect((await readgate(["doctor"], { ...changed, READGATE_PUBLIC_URL: site.server.url })).stdout).toMatch(
      /another READGATE_SECRET.*: 2/,
    );
    const other = await replica(changed);
    expect([other.output(), await listed(site.env)]).toEqual([
      expect.stringContaining("READGATE_SECRET has changed"),
      "",
    ]);
    for (const url of [site.server.url, other.url]) {
      site.behind = () => url;
      expect([(await read(...THREAD)).status, (await refresh(tokens.refresh_token)).json.error]).toEqual([
        401,
        "invalid_grant",
      ]);
    }
    expect((await (await site.signIn({ query })).read(...THREAD)).text).toContain("ship the cache");
  });

  test("a sign-in's run key is no bearer, so an old secret and a copy of the store do not let anyone read", async () => {
    const site = await onStore();
    await site.signIn();
    const [{ id, sealed }] = await rows(site.env.READGATE_STORE, "SELECT id, sealed FROM sign_ins");
    const key = unseal(sealed, SECRET, `run key ${id}`);
    expect([key, (await site.read(key, ...THREAD)).status]).toEqual([expect.stringMatching(/^rgk_/), 401]);
  });

  test("a person who is removed loses their tokens, their Slack token and nobody else's", async () => {
    const site = await onStore();
    const [dana, sam] = [await site.signIn(), await site.signIn({ person: "T0ACME U0SAM" })];
    expect((await readgate(["signins", "list"], site.env)).stdout).toMatch(
      /U0DANA +T0ACME +granted +Claude \(claude.ai\) +public/,
    );
    const removed = await readgate(["signins", "remove", "U0DANA", "--by", "kim"], site.env);
    expect(removed.stdout).toMatch(/^Ended 1 sign-in of U0DANA, and forgot their Slack token\./);
    expect([(await dana.read(...THREAD)).status, (await sam.read(...THREAD)).status]).toEqual([401, 200]);
    expect((await dana.refresh(dana.tokens.refresh_token)).json.error).toBe("invalid_grant");
    expect(JSON.parse(await listed(site.env))).toMatchObject({ user: "U0SAM", sign_ins: [{ client: "Claude" }] });
    expect(await rows(site.env.READGATE_STORE, "SELECT action, target, author FROM changes")).toEqual([
      { action: "remove-sign-ins", target: "U0DANA", author: "kim" },
    ]);
    expect(await readgate(["signins", "remove", "U0DANA"], site.env)).toMatchObject({
      code: 2,
      stderr: expect.stringContaining("not signed in"),
    });
  });

  test("an expired token stops at once, and expired rows are swept", async () => {
    const site = await onStore();
    const store = site.env.READGATE_STORE;
    const { read, refresh, tokens } = await site.signIn();
    const age = async (hours: number) => {
      for (const table of ["sign_ins", "sign_in_records"])
        await rows(store, `UPDATE ${table} SET expires_at_ms = expires_at_ms - ${hours * 3_600_000} RETURNING 1`);
    };
    await age(9);
    expect([(await read(...THREAD)).status, await listed(site.env)]).toEqual([401, expect.stringContaining("Claude")]);
    const { json } = await refresh(tokens.refresh_token);
    expect((await site.read(json.access_token, ...THREAD)).status).toBe(200);
    await age(31 * 24);
    expect((await refresh(json.refresh_token)).json.error).toBe("invalid_grant");
    await age(60 * 24);
    await replica(site.env);
    await expect
      .poll(() => rows(store, "SELECT id FROM sign_ins UNION SELECT key_hash FROM sign_in_records"))
      .toEqual([]);
  });

  test("neither the store nor the log holds a token, a code or a key in clear", async () => {
    const site = await onStore({ READGATE_LOG_LEVEL: "debug" });
    const tab = site.browser();
    const { tokens, back, read } = await site.signIn({ tab });
    await read("slack_search", { query: "cache" });
    const { code } = site.sandbox.calls.find(({ method }) => method === "oauth.v2.access").params;
    const tables = ["sign_ins", "sign_in_records", "search_grants", "runs", "audit"];
    const stored = await Promise.all(tables.map((table) => rows(site.env.READGATE_STORE, `SELECT * FROM ${table}`)));
    expect(stored.map(({ length }) => length)).not.toContain(0);
    const all = JSON.stringify(stored) + site.server.output();
    const secrets = [tokens.access_token.slice(4), tokens.refresh_token.slice(4), back.searchParams.get("code"), code];
    for (const secret of [
      ...secrets,
      tab.cookies.get("__Host-readgate_browser"),
      SECRET,
      site.env.SLACK_CLIENT_SECRET,
      "xoxp-",
      "rgk_",
    ])
      expect(all).not.toContain(secret);
  });
});

test("a stolen code is no use without its verifier, client and redirect, and its reuse ends the sign-in", async () => {
  const site = await withSignIn();
  const { url, redeem } = site.authorization();
  const code = (await site.consent(url)).next.searchParams.get("code");
  for (const change of [
    { code_verifier: "" },
    { code_verifier: "a".repeat(43) },
    { client_id: "https://chatgpt.com/oauth/client.json" },
    { redirect_uri: "http://localhost/callback" },
  ])
    expect((await redeem(code, change)).json.error).toBe("invalid_grant");
  const { access_token } = (await redeem(code)).json;
  expect((await site.read(access_token, ...THREAD)).status).toBe(200);
  expect([(await redeem(code)).json.error, (await site.read(access_token, ...THREAD)).status]).toEqual([
    "invalid_grant",
    401,
  ]);
});

test("a request without PKCE, or for another server, gets no code", async () => {
  const { authorization, browser } = await withSignIn();
  for (const [query, error] of [
    [{ code_challenge: "", code_challenge_method: "" }, "invalid_request"],
    [{ code_challenge_method: "plain" }, "invalid_request"],
    [{ resource: "https://other.example/mcp" }, "invalid_target"],
  ]) {
    const { next } = await browser().go(authorization(query).url);
    expect(Object.fromEntries(next.searchParams)).toMatchObject({ error, state: "xyz", iss: PUBLIC });
  }
});

test("a token is good only as an access token, at /mcp, and at the address that issued it", async () => {
  const site = await withSignIn();
  const { tokens, read } = await site.signIn();
  expect((await site.read(tokens.refresh_token.replace("rgr_", "rga_"), ...THREAD)).status).toBe(401);
  expect((await site.read(tokens.refresh_token, ...THREAD)).status).toBe(401);
  for (const path of ["/v1/tools", "/metrics"])
    expect((await site.request(PUBLIC + path, { key: tokens.access_token })).status).toBe(401);
  const other = await replica({ ...site.env, READGATE_PUBLIC_URL: `${PUBLIC}:8443` });
  site.behind = () => other.url;
  expect((await read(...THREAD)).status).toBe(401);
});

test("a client that revokes its token ends its sign-in", async () => {
  const site = await withSignIn();
  const { tokens, read } = await site.signIn();
  const revoke = (client_id) => site.postForm(`${PUBLIC}/oauth/revoke`, { client_id, token: tokens.refresh_token });
  await revoke("https://chatgpt.com/oauth/client.json");
  expect((await read(...THREAD)).status).toBe(200);
  await revoke("https://claude.ai/oauth/mcp-oauth-client-metadata");
  expect((await read(...THREAD)).status).toBe(401);
});

test("a state from another browser leads nowhere, and a state works once", async () => {
  const site = await withSignIn();
  const [tab, other] = [site.browser(), site.browser()];
  await other.go(site.authorization().url);
  const callback = (await site.consent(site.authorization().url, { tab, stopAt: /slack\/callback/ })).next.href;
  for (const stranger of [other, site.browser()]) expect((await stranger.go(callback)).title).toBe(CANNOT_GO_ON);
  expect(site.methods()).not.toContain("oauth.v2.access");

  const resume = (await tab.go(callback, undefined, { stopAt: /oauth\/authorize/ })).next.href;
  expect((await site.browser().go(resume)).title).toBe(CANNOT_GO_ON);
  expect((await tab.go(callback)).title).toBe(CANNOT_GO_ON);
  expect((await tab.go(resume)).next.searchParams.has("code")).toBe(true);
});

test("consent is given only by this browser's own form, and is asked for every time", async () => {
  const site = await withSignIn();
  const tab = site.browser();
  await site.signIn({ tab });
  const page = await tab.go(site.authorization({ prompt: "none" }).url);
  expect(page.headers).toMatchObject({
    "x-frame-options": "DENY",
    "content-security-policy": expect.stringContaining("frame-ancestors 'none'"),
  });
  expect(page.text).toContain('<input type="checkbox" name="private">');
  const allow = { decision: "allow" };
  expect((await page.submit({ ...allow, form_token: "" })).status).toBe(403);
  expect((await page.submit(allow, { headers: { origin: `${PUBLIC}:8443` } })).status).toBe(403);
  expect((await site.browser().go(page.url)).title).toBe(CANNOT_GO_ON);
  const slack = new URL((await page.submit(allow)).url);
  expect(Object.fromEntries(slack.searchParams)).toEqual({
    client_id: site.env.SLACK_CLIENT_ID,
    user_scope: "search:read.private,search:read.public",
    redirect_uri: `${PUBLIC}/slack/callback`,
    team: "T0ACME",
    state: expect.any(String),
  });
});

test("cancelling on either page tells the client so", async () => {
  const site = await withSignIn();
  const here = await (await site.browser().go(site.authorization().url)).submit({ decision: "deny" });
  for (const { next } of [here, await site.consent(site.authorization().url, { person: "" })])
    expect(Object.fromEntries(next.searchParams)).toMatchObject({ error: "access_denied", state: "xyz", iss: PUBLIC });
});

test("someone of another workspace or organisation is turned away, and nothing of theirs is kept", async () => {
  const site = await withSignIn();
  // Beta has a U0DANA of its own, whom the served workspace would take for its member.
  site.sandbox.addWorkspace(sampleWorkspace(BETA));
  for (const person of ["T0BETA U0DANA", "T0ACME U0PAT", "T0ACME U0GONE"]) {
    const { status, title } = await site.consent(site.authorization().url, { person });
    expect([status, title], person).toEqual([403, "That Slack account cannot be used here"]);
  }
  expect(await listed(site.env)).toBe("");
});

test("with several workspaces, a person reads the one that they chose at Slack", async () => {
  const site = await withSignIn();
  const { botToken } = site.sandbox.addWorkspace(sampleWorkspace(BETA));
  const both = await replica({ ...site.env, READGATE_MORE_WORKSPACES: "BETA", BETA_SLACK_BOT_TOKEN: botToken });
  site.behind = () => both.url;
  const { read } = await site.signIn({ person: "T0BETA U0DANA" });
  site.sandbox.calls.length = 0;
  expect((await read("slack_history", { channel: "C0FRONT" })).error).toBeUndefined();
  expect(new Set(site.sandbox.calls.map(({ token }) => token))).toEqual(new Set([botToken]));
});

test("with an app that is installed for a whole organisation, only the served workspace's people get in", async () => {
  const workspace = sampleWorkspace();
  workspace.team.enterprise = GRID;
  workspace.addUser({ id: "U0KIM", kind: "sibling" });
  workspace.token("xoxb-sandbox-bot").orgWide = true;
  const site = await withSignIn({ workspace, env: { READGATE_TEAM_ID: "T0ACME" } });
  expect((await site.consent(site.authorization().url, { person: "T0ACME U0KIM" })).status).toBe(403);
  expect((await (await site.signIn()).read("slack_history", { channel: "C0FRONT" })).text).toContain("#frontend");
});

test("when Slack fails, the page says what to do, and a failed lookup is later and not no", async () => {
  const site = await withSignIn();
  const attempt = async (fault) => {
    site.sandbox.clearFaults();
    site.sandbox.inject(fault);
    return site.consent(site.authorization().url);
  };
  expect(await attempt({ method: "oauth.v2.access", error: "bad_redirect_uri" })).toMatchObject({
    status: 502,
    text: expect.stringContaining("bad_redirect_uri"),
  });
  expect(await attempt({ method: "oauth.v2.access", status: 500 })).toMatchObject({
    status: 502,
    text: expect.stringContaining("unreachable"),
  });
  expect(await attempt({ method: "users.info", status: 500 })).toMatchObject({
    status: 503,
    title: "readgate cannot sign you in just now",
  });
  expect(await listed(site.env)).toBe("");
});

describe("behind a TLS proxy", () => {
  test("addresses and cookies follow the setting, whatever the headers say", async () => {
    const site = await withSignIn();
    const tab = site.browser();
    const headers = { host: "127.0.0.1", "x-forwarded-proto": "http", "x-forwarded-host": "evil.example" };
    const page = await tab.go(site.authorization().url, undefined, { headers });
    const end = await (await page.submit({ decision: "allow" })).submit({ person: "T0ACME U0DANA" });
    expect([new URL(end.url).origin, end.next.searchParams.has("code")]).toEqual([PUBLIC, true]);
    for (const line of tab.setCookies)
      for (const trait of [/^__(Host|Secure)-/, /; secure/i, /; httponly/i, /samesite=lax/i])
        expect(line).toMatch(trait);
    expect([...tab.cookies.keys()]).toContain("__Host-readgate_browser");
  });

  test("one sender's flood stops only that sender, and a forged header does not dodge the limit", async () => {
    const site = await withSignIn();
    const from = (forwarded: string) =>
      site.request(`${PUBLIC}/slack/callback`, { headers: { "x-forwarded-for": forwarded } });
    for (let sent = 0; sent < 120; sent++) expect((await from(`198.51.100.${sent}, 203.0.113.9`)).status).toBe(400);
    expect(await from("198.51.100.200, 203.0.113.9")).toMatchObject({
      status: 429,
      headers: { "retry-after": expect.stringMatching(/^\d+$/) },
    });
    expect((await from("203.0.113.9, 203.0.113.10")).status).toBe(400);
    expect((await site.request(site.authorization({ state: "a".repeat(5_000) }).url)).status).toBe(413);
  });

  test("a flood from many addresses meets the limit for all, and those who are signed in carry on", async () => {
    const site = await withSignIn();
    const { read, refresh, tokens } = await site.signIn();
    const from = (last: number) =>
      site.request(`${PUBLIC}/slack/callback`, { headers: { "x-forwarded-for": `198.51.100.${last}` } });
    for (let round = 0; round < 6; round++) await Promise.all(Array.from({ length: 100 }, (_, last) => from(last)));
    const answers = [await from(200), await refresh(tokens.refresh_token), await read(...THREAD)];
    expect(answers.map(({ status }) => status)).toEqual([429, 200, 200]);
  });

  test.each([
    ["10.0.0.2", "192.0.2.1, 203.0.113.9", 1, "203.0.113.9"],
    ["::ffff:127.0.0.1", "192.0.2.1, 203.0.113.9:5678, 198.51.100.4", 2, "203.0.113.9"],
    ["10.0.0.2", "203.0.113.9", 0, "10.0.0.2"],
    ["10.0.0.2", "unknown", 1, "10.0.0.2"],
    ["10.0.0.2", undefined, 1, "10.0.0.2"],
    ["::ffff:198.51.100.4", "203.0.113.9", 1, "198.51.100.4"],
    ["::1", "[2001:db8:0:1::7]:443", 1, "8193:3512:0:1"],
    ["2001:0db8::1:a:b:c:d", undefined, 0, "8193:3512:0:1"],
  ])("a request from %s for %j, behind %i proxies, counts against %s", (peer, header, proxies, sender) => {
    expect(senderOf(peer, header, proxies)).toBe(sender);
  });
});
