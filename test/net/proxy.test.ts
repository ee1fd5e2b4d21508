import { execFile } from "node:child_process";
import { describe, expect, test } from "vitest";
import { proxyFor } from "../../src/net/proxy.js";
import { behindProxy } from "../support/proxy.js";
import { MAIN, overStdio, world } from "../support/server.js";

test.each([
  ["https://slack.com/", "", true],
  ["http://slack.com/", "", false],
  ["https://slack.com/", "*", false],
  ["https://slack.com/", "example.com, SLACK.com", false],
  ["https://files.slack.com/", "slack.com", false],
  ["https://files.slack.com/", ".slack.com", false],
  ["https://files.slack.com/", "*.slack.com", false],
  ["https://notslack.com/", "slack.com", true],
  ["https://slack.com/", "slack.com:443", false],
  ["https://slack.com/", "slack.com:8443", true],
  ["https://[::1]:8443/", "::1", false],
  ["https://slack.com/", ",, .", true],
])("%s with NO_PROXY=%s goes through the proxy: %s", (url, NO_PROXY, expected) => {
  expect(proxyFor(new URL(url), { https_proxy: "proxy.example.com:3128", NO_PROXY })?.href).toBe(
    expected ? "http://proxy.example.com:3128/" : undefined,
  );
});

test.each(["socks5://me:secret@proxy", "http://me:secret%@proxy", "http://me:secret@"])(
  "%s is refused without being repeated",
  (HTTPS_PROXY) => {
    expect(() => proxyFor(new URL("https://slack.com/"), { HTTPS_PROXY })).toThrow(/^HTTPS_PROXY is not(?!.*secret)/);
  },
);

describe("the built command, with Slack behind TLS", () => {
  async function throughProxy(more = {}) {
    const { sandbox, data, env } = await world();
    const plain = new URL(sandbox.apiUrl);
    const proxy = await behindProxy(Number(plain.port), { credentials: "me:p@ss" });
    sandbox.inject({
      method: "files.info",
      rewrite: (body) => JSON.stringify(body).replaceAll(plain.origin, proxy.origin),
    });
    const variables = {
      ...env,
      READGATE_SLACK_API_URL: `${proxy.origin}/api/`,
      HTTPS_PROXY: `http://me:p%40ss@${proxy.proxyHost}`,
      NODE_EXTRA_CA_CERTS: proxy.certificatePath,
      ...(typeof more === "function" ? more(proxy) : more),
    };
    return { sandbox, data, proxy, env: variables };
  }

  const doctor = (env) =>
    new Promise((resolve) =>
      execFile(process.execPath, [MAIN, "doctor"], { env }, (error, stdout) =>
        resolve({ failed: Boolean(error), stdout }),
      ),
    );

  test("reads a message and a file through tunnels that are kept alive and show the proxy nothing", async () => {
    const { sandbox, data, proxy, env } = await throughProxy();
    const file = data.addFile({ name: "a.txt", content: "Through the tunnel" });
    const link = data.permalink("C0FRONT", data.addMessage("C0FRONT", { user: "U0SAM", files: [file] }));
    const run = await (await overStdio(env)).open();
    await run.resolve(link);
    expect((await run.read("slack_file", { link, file })).text).toContain("Through the tunnel");
    expect(new Set(proxy.tunnels)).toEqual(new Set([new URL(proxy.origin).host]));
    expect(proxy.tunnels.length).toBeLessThan(sandbox.calls.length);
    expect(proxy.seenByProxy()).not.toContain(sandbox.botToken);
  });

  test("goes direct to a host of NO_PROXY", async () => {
    const { proxy, env } = await throughProxy({ NO_PROXY: "localhost" });
    expect([(await doctor(env)).failed, proxy.tunnels]).toEqual([false, []]);
  });

  test.each([
    [
      "the proxy refuses the password",
      (proxy) => ({ HTTPS_PROXY: `http://me:wrong@${proxy.proxyHost}` }),
      /refused the login.*HTTPS_PROXY/,
    ],
    ["the certificate is not trusted", { NODE_EXTRA_CA_CERTS: "" }, /not trusted.*NODE_EXTRA_CA_CERTS/],
    [
      "the proxy has no TLS",
      (proxy) => ({ HTTPS_PROXY: `https://me:wrong@${proxy.proxyHost}` }),
      /not speak TLS.*HTTPS_PROXY/,
    ],
    [
      "the certificate is for another name",
      ({ origin }) => ({ READGATE_SLACK_API_URL: `${origin.replace("localhost", "127.0.0.1")}/api/`, NO_PROXY: "*" }),
      /for another name.*READGATE_SLACK_API_URL/,
    ],
  ])("sends nothing when %s, and names the cause and the remedy", async (_name, more, says) => {
    const { sandbox, env } = await throughProxy(more);
    const { failed, stdout } = await doctor(env);
    expect([failed, stdout.replace(/\s+/g, " ")]).toEqual([true, expect.stringMatching(says)]);
    expect(stdout).not.toContain("wrong");
    expect(sandbox.calls).toEqual([]);
  });
});
