import { spawn } from "node:child_process";
import { once } from "node:events";
import { readFileSync, writeFileSync } from "node:fs";
import { type AddressInfo, createServer, type Server } from "node:net";
import { dirname, join, resolve } from "node:path";
import { pipeline } from "node:stream";
import { connect } from "node:tls";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { SAMPLE } from "../../src/sandbox/index.js";
import { HOST_KEY } from "../http/support.js";
import { PUBLIC, withSignIn } from "../signin/support.js";
import { sqlite } from "../support/stores.js";

/** Set by test/deploy/check. */
const CADDY = process.env.READGATE_TEST_CADDY;
const HOSTNAME = new URL(PUBLIC).hostname;

async function portOf(server: Server): Promise<number> {
  await once(server.listen(0, "127.0.0.1"), "listening");
  return (server.address() as AddressInfo).port;
}

/** A server with sign-in, behind deploy/Caddyfile. Caddy stays on loopback, and signs its own certificate. */
async function behindCaddy() {
  const site = await withSignIn({ env: { READGATE_HOST_KEY: HOST_KEY } });
  const home = dirname(await sqlite.fresh());
  const placeholder = createServer();
  const port = await portOf(placeholder);
  await once(placeholder.close(), "close");
  const config = join(home, "Caddyfile");
  writeFileSync(
    config,
    `{
      admin off
      default_bind 127.0.0.1
      https_port ${port}
      auto_https disable_redirects
      local_certs
      skip_install_trust
      ocsp_stapling off
    }
    import "${resolve("deploy/Caddyfile")}"`,
  );
  const env = { HOME: home, XDG_DATA_HOME: home, PUBLIC_HOSTNAME: HOSTNAME, UPSTREAM: new URL(site.server.url).host };
  const caddy = spawn(CADDY, ["run", "--config", config], { env });
  const closed = once(caddy, "close");
  onTestFinished(async () => {
    caddy.kill("SIGKILL");
    await closed;
  });
  let log = "";
  caddy.stderr.on("data", (chunk) => {
    log += chunk;
  });
  await vi.waitFor(() => expect(log).toContain("certificate obtained successfully"), 20_000);

  // The sign-in helpers speak plain HTTP, so this tunnel carries their bytes over verified TLS.
  const ca = readFileSync(join(home, "caddy/pki/authorities/local/root.crt"));
  const tunnel = createServer((plain) => {
    pipeline(plain, connect({ host: "127.0.0.1", port, servername: HOSTNAME, ca }), plain, () => {});
  });
  const tunnelPort = await portOf(tunnel);
  onTestFinished(() => void tunnel.close());
  site.behind = () => `http://127.0.0.1:${tunnelPort}`;
  await vi.waitFor(() => site.request(`${PUBLIC}/healthz`), 20_000);
  return { ...site, log: () => log };
}

describe.runIf(CADDY)("behind the proxy", { timeout: 60_000 }, () => {
  test("an app finds the server, and a person signs in, reads and stays signed in", async () => {
    const site = await behindCaddy();
    const challenged = await site.mcp(undefined, {});
    expect(challenged).toMatchObject({ status: 401, headers: { "strict-transport-security": "max-age=31536000" } });
    const [, metadata] = /resource_metadata="(.*?)"/.exec(challenged.headers["www-authenticate"]);
    expect((await site.request(metadata)).json.authorization_servers).toEqual([PUBLIC]);

    const tab = site.browser();
    const dana = await site.signIn({ tab });
    expect(tab.setCookies).not.toEqual([]);
    expect(tab.setCookies.filter((cookie) => !/; secure/i.test(cookie))).toEqual([]);
    const { json: renewed } = await dana.refresh(dana.tokens.refresh_token);
    const read = await site.read(renewed.access_token, "slack_thread", { link: SAMPLE.thread.link });
    expect(read).toMatchObject({ status: 200, error: undefined, text: expect.stringContaining("[quote ") });

    expect((await site.request(`${PUBLIC}/v1/tools`, { key: HOST_KEY })).status).toBe(200);
    expect((await site.request(`${PUBLIC}/metrics`)).status).toBe(401);
    expect(site.server.output()).not.toContain('"level"');
    expect(site.log()).not.toContain(renewed.access_token);
  });

  test("a caller's own X-Forwarded-For does not change whom a sign-in counts against", async () => {
    const site = await behindCaddy();
    const statuses = [];
    for (let sent = 0; sent <= 120; sent++) {
      const headers = { "x-forwarded-for": `203.0.113.${sent}` };
      statuses.push((await site.request(`${PUBLIC}/oauth/authorize`, { headers })).status);
    }
    expect(statuses.indexOf(429)).toBe(120);
  });

  test("the alerts name only metrics that the server has", async () => {
    const { text } = await (await behindCaddy()).request(`${PUBLIC}/metrics`, { key: HOST_KEY });
    const used = readFileSync("deploy/alerts.yaml", "utf8").match(/readgate_\w+/g);
    expect(used.filter((name) => !text.includes(`# TYPE ${name.replace(/_count$/, "")} `))).toEqual([]);
  });
});
