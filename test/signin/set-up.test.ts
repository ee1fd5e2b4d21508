import { expect, test } from "vitest";
import { listen, replica, send } from "../http/support.js";
import { readgate } from "../support/command.js";
import { world } from "../support/server.js";
import { PUBLIC, SIGN_IN } from "./support.js";

test.each([
  [{ SLACK_CLIENT_ID: "" }, "needs SLACK_CLIENT_ID"],
  [{ SLACK_CLIENT_SECRET: "" }, "needs SLACK_CLIENT_SECRET"],
  [{ READGATE_SECRET: "" }, "needs READGATE_SECRET"],
  [{ READGATE_SECRET: "short" }, "READGATE_SECRET has fewer than 32"],
  [{ READGATE_PUBLIC_URL: "http://readgate.example" }, "READGATE_PUBLIC_URL is not"],
  [{ READGATE_PUBLIC_URL: `${PUBLIC}/slack` }, "READGATE_PUBLIC_URL is not"],
  [{ READGATE_SIGN_IN_CLIENTS: "/dev/null/clients.json" }, "READGATE_SIGN_IN_CLIENTS: the file cannot be read"],
])("%j stops serve with one line", async (change, line) => {
  const { code, stderr } = await readgate(["serve", "--port", "0"], {
    SLACK_BOT_TOKEN: "xoxb-1",
    ...SIGN_IN,
    ...change,
  });
  expect([code, stderr.split("\n")]).toEqual([2, [expect.stringContaining(line), ""]]);
});

test("with sign-in off, none of its routes is served", async () => {
  const { url } = await replica((await world()).env);
  for (const path of ["/connect", "/oauth/authorize", "/.well-known/oauth-authorization-server"])
    expect((await send(url + path)).status).toBe(404);
});

test("the manifest gains the redirect and the two search scopes, which a read account's token may then hold", async () => {
  const config = async (flags, env = {}) =>
    JSON.parse((await readgate(["manifest", "--json", ...flags], env)).stdout).manifest.oauth_config;
  expect(await config(["--no-read-account", "--public-url", `${PUBLIC}/mcp`])).toMatchObject({
    redirect_urls: [`${PUBLIC}/slack/callback`],
    scopes: { user: ["search:read.private", "search:read.public"] },
  });
  const { user } = (await config([], SIGN_IN)).scopes;
  expect(user).toEqual(expect.arrayContaining(["search:read.private", "channels:history"]));
  const { env, data, sandbox } = await world({ withAccount: true });
  data.setScopes(sandbox.accountToken, user);
  expect(await readgate(["stdio", "--host"], env)).toMatchObject({ code: 0, stderr: "" });
});

test("doctor follows a sign-in as far as it can, and names what is wrong", async () => {
  let [upstream, dropped] = ["", ""];
  const proxy = await listen(async (request, response) => {
    const { status, headers, text } = await send(upstream + request.url);
    delete headers[dropped];
    response.writeHead(status, headers).end(text);
  });
  const { env, sandbox } = await world({ env: { ...SIGN_IN, READGATE_PUBLIC_URL: proxy } });
  const server = await replica(env);
  upstream = server.url;
  async function lines(change = {}) {
    const { checks } = JSON.parse((await readgate(["doctor", "--json"], { ...env, ...change })).stdout);
    return checks.flatMap(({ name, status, detail }) => (name === "sign-in" ? `${status}: ${detail}` : [])).join("\n");
  }

  const healthy = await lines();
  expect(healthy).toContain(`ok: People add ${proxy}/mcp to their AI app.\nok: Slack did not reject`);
  expect(healthy.includes("supports Node 22")).toBe(Number.parseInt(process.versions.node, 10) < 22);
  dropped = "www-authenticate";
  expect(await lines({ SLACK_CLIENT_SECRET: "wrong" })).toMatch(
    /failed: .*WWW-Authenticate.*\nfailed: Slack rejects SLACK_CLIENT_SECRET/,
  );
  dropped = "set-cookie";
  expect(await lines({ SLACK_CLIENT_ID: "1.2" })).toMatch(
    /failed: .*cookie.*\nfailed: Slack does not know SLACK_CLIENT_ID/,
  );
  expect(await lines({ READGATE_PUBLIC_URL: server.url })).toMatch(/failed: .*another READGATE_PUBLIC_URL/);
  expect(await lines({ READGATE_PUBLIC_URL: new URL(sandbox.apiUrl).origin })).toMatch(/failed: .*HTTP 404/);
  expect(await lines({ SLACK_CLIENT_ID: "" })).toMatch(/^failed: .*needs SLACK_CLIENT_ID/);
  server.child.kill();
  await server.exited;
  expect(await lines({ READGATE_PUBLIC_URL: server.url })).toMatch(
    /warning: .*cannot be reached from here \(ECONNREFUSED\)/,
  );
});
