import { expect, test } from "vitest";
import { ROUTES } from "../../src/console/routes.js";
import { HOST_KEY, send } from "../http/support.js";
import { readgate } from "../support/command.js";
import { world } from "../support/server.js";
import { managed, signIn, startCommand } from "./support.js";

const MINUTE_MS = 60_000;
const DISABLE = { kind: "disabled", reason: "A test" };

const statusOf = async (url: string, init = {}) => (await fetch(url, { redirect: "manual", ...init })).status;
const changesIn = async ({ installation }) => (await installation.store()).changes({});

test("the command listens on loopback, prints a link that works once, and gives another on Enter", async () => {
  const { link, nextLink, child, stop, stderr } = await startCommand(["console"], { READGATE_STORE: "/none/store.db" });
  expect(link).toMatch(/^http:\/\/127\.0\.0\.1:\d+\/\w{16}\/enter\?code=[\w-]{32}$/);
  expect(await statusOf(link, { method: "HEAD" })).toBe(401);
  expect(await statusOf(link, { headers: { "sec-purpose": "prefetch" } })).toBe(401);
  expect((await signIn(link)).home.text).toContain("From nothing to a first read");
  expect(await statusOf(link)).toBe(401);
  child.stdin.write("\n");
  expect(await statusOf(await nextLink())).toBe(200);
  expect([await stop(), stderr()]).toEqual([0, ""]);
});

test("a port in use and a blank author are refused by name", async () => {
  const { env, sandbox } = await world();
  const inUse = await readgate(["console", "--port", new URL(sandbox.apiUrl).port], env);
  expect(inUse).toMatchObject({ code: 1, stderr: expect.stringContaining("the port is in use") });
  expect(await readgate(["console", "--by", " "], env)).toMatchObject({
    code: 2,
    stderr: expect.stringContaining("--by"),
  });
});

test("a link lapses after 15 minutes, and when a newer one is made", async () => {
  const { invite, skip } = await (await managed()).browse();
  const [older, newer] = [invite(), invite()];
  expect(await statusOf(older)).toBe(401);
  skip(15 * MINUTE_MS);
  expect(await statusOf(newer)).toBe(401);
});

test.each([
  ["after an idle hour", [59, 60]],
  ["after 12 hours of use", [...Array(14).fill(50), 20]],
])("a session ends %s", async (_name, pauses) => {
  const { get, skip } = await (await managed()).browse();
  const statuses = [];
  for (const minutes of pauses) {
    skip(minutes * MINUTE_MS);
    statuses.push((await get("switches")).status);
  }
  expect(statuses).toEqual([...pauses.slice(1).map(() => 200), 401]);
});

test("signing out ends the session on the server", async () => {
  const { get, post } = await (await managed()).browse();
  expect((await post("sign-out")).text).toContain("You have signed out");
  expect((await get("overview")).status).toBe(401);
});

test("every route needs the session, and neither a run key nor a host key stands in for it", async () => {
  const server = await managed({ env: { READGATE_HOST_KEY: HOST_KEY } });
  const { key } = await server.open();
  const browser = await server.browse();
  const { at, formToken } = browser;
  for (const route of [...ROUTES.keys(), "POST sign-out", "GET /", "GET ../", "GET nothing"]) {
    const [method, page] = route.split(" ");
    const body = method === "POST" ? new URLSearchParams({ ...DISABLE, form_token: formToken }) : undefined;
    for (const secret of ["", key, HOST_KEY]) {
      const headers = { authorization: `Bearer ${secret}`, cookie: `readgate_console=${secret}` };
      expect([route, await statusOf(at(page), { method, body, headers })]).toEqual([route, 401]);
    }
  }
  for (const secret of [key, HOST_KEY]) expect(await statusOf(at(`../enter?code=${secret}`))).toBe(401);
  expect(await changesIn(browser)).toEqual([]);
});

test("the cookie is kept from scripts, from other sites and from other servers on this machine", async () => {
  const { setCookie, home } = await (await managed()).browse();
  const [, base] = new URL(home.url).pathname.split("/");
  expect(setCookie.split("; ").slice(1)).toEqual([`Path=/${base}`, "HttpOnly", "SameSite=Strict"]);
});

test("a change needs a form from the session's own page", async () => {
  const browser = await (await managed()).browse();
  const { post, at, cookie, formToken } = browser;
  const other = await signIn(browser.invite());
  const refused = [
    await post("stop", { ...DISABLE, form_token: "" }),
    await post("stop", { ...DISABLE, form_token: other.formToken }),
    await post("stop", DISABLE, { origin: "http://127.0.0.1:1" }),
    await post("stop", DISABLE, { origin: "null" }),
    await post("stop", DISABLE, { "sec-fetch-site": "same-site" }),
    await post("stop", DISABLE, { "content-type": "text/plain" }),
    await fetch(at("stop"), { method: "PUT", headers: { cookie } }),
    await post("stop", { ...DISABLE, padding: "x".repeat(4_000_000) }),
  ];
  expect(refused.map(({ status }) => status)).toEqual([403, 403, 403, 403, 403, 415, 405, 413]);
  for (const route of ROUTES.keys())
    await browser.get(route.split(" ")[1], { ...DISABLE, name: "a", role: "host", form_token: formToken });
  expect(await changesIn(browser)).toEqual([]);

  await post("stop", DISABLE, { origin: new URL(at("")).origin, "sec-fetch-site": "same-origin" });
  expect(await changesIn(browser)).toMatchObject([{ action: "disable" }]);
});

test.each([
  ["localhost:9000", 200],
  ["console.example", 403],
  ["127.0.0.1.example", 403],
  ["192.0.2.1", 403],
])("the Host %s gets %i", async (host, status) => {
  const { at, cookie } = await (await managed()).browse();
  expect((await send(at("switches"), { headers: { host, cookie } })).status).toBe(status);
});

test("every answer forbids all scripts but its own, frames and caching", async () => {
  const { get, at } = await (await managed()).browse();
  for (const { headers } of [await get("overview"), await get("export"), await get("nothing"), await fetch(at(""))]) {
    expect(headers.get("content-security-policy")).toMatch(
      /^default-src 'none'; style-src 'sha256-\S+'; script-src 'sha256-\S+'; connect-src 'self'; img-src data:; form-action 'self'; frame-ancestors 'none'; base-uri 'none'$/,
    );
    expect([headers.get("cache-control"), headers.get("x-content-type-options")]).toEqual(["no-store", "nosniff"]);
  }
});
