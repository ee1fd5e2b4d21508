import { execFile } from "node:child_process";
import { promisify } from "node:util";
import { expect, test } from "vitest";
import { readgate } from "../support/command.js";
import { behindProxy } from "../support/proxy.js";
import { HOST_KEY, overHttp } from "./support.js";

const LIBRARY = new URL("../../dist/index.js", import.meta.url);

async function start() {
  const server = await overHttp();
  const proxy = await behindProxy(Number(new URL(server.url).port), { credentials: "me:secret" });
  const env = {
    READGATE_URL: proxy.origin,
    READGATE_RUN_KEY: (await server.open({ scope: "workspace" })).key,
    HTTPS_PROXY: `http://me:secret@${proxy.proxyHost}`,
    NODE_EXTRA_CA_CERTS: proxy.certificatePath,
  };
  return { proxy, env, call: (more = {}) => readgate(["call", "slack_emoji"], { ...env, ...more }) };
}

test("readgate call goes through HTTPS_PROXY, which sees no key, unless NO_PROXY names the server", async () => {
  const { proxy, env, call } = await start();
  for (const more of [{}, { NO_PROXY: "localhost" }]) {
    expect(await call(more)).toMatchObject({ code: 0, stdout: expect.stringContaining(":shipit:") });
    expect(proxy.tunnels).toEqual([new URL(proxy.origin).host]);
  }
  expect(proxy.seenByProxy()).not.toContain(env.READGATE_RUN_KEY);
});

test("a proxy that refuses, an unusable one and an unknown certificate are each named", async () => {
  const { proxy, call } = await start();
  expect((await call({ HTTPS_PROXY: proxy.proxyHost })).stderr).toMatch(/407.*proxy/);
  expect(await call({ HTTPS_PROXY: "socks5://a" })).toMatchObject({
    code: 2,
    stderr: expect.stringContaining("HTTPS_PROXY"),
  });
  expect((await call({ NODE_EXTRA_CA_CERTS: "" })).stderr).toContain("SELF_SIGNED_CERT");
});

test("the library goes through it too, on one tunnel, and lets its process end", async () => {
  const { proxy, env } = await start();
  const code = `import { connectReadgate } from "${LIBRARY}";
    const gate = connectReadgate({ url: "${proxy.origin}", hostKey: "${HOST_KEY}" });
    const run = await gate.openRun({ requester: "U0DANA", origin: "direct", task: "t" });
    process.stdout.write((await run.checkPublication("direct", "Hi")).text);`;
  const { stdout } = await promisify(execFile)(process.execPath, ["--input-type=module", "-e", code], { env });
  expect([stdout, proxy.tunnels.length]).toEqual(["Hi", 1]);
});
