import { createHash } from "node:crypto";
import { type Browser, chromium } from "playwright-core";
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from "vitest";
import { SAMPLE } from "../../src/sandbox/index.js";
import { CHROMIUM, expectUsable, FLAGS } from "../console/browser.support.js";
import { startCommand } from "../console/support.js";
import { listen, send, toolCall } from "../http/support.js";

const NAME = `<img src=x onerror=alert&#40;1&#41;>"'\u202e</bdi><h1>Claude`;
const SHOWN = `<img src=x onerror=alert&#40;1&#41;>"' </bdi><h1>Claude`;
const VERIFIER = "v".repeat(43);

describe.runIf(CHROMIUM)("in Chromium, on the demo", { timeout: 120_000 }, () => {
  let browser: Browser;
  let demo: Awaited<ReturnType<typeof startCommand>>;

  beforeAll(async () => {
    browser = await chromium.launch({ executablePath: CHROMIUM, args: FLAGS });
    demo = await startCommand(["demo", "--sign-in", "--port", "0"], {});
  }, 120_000);

  afterAll(async () => {
    await browser?.close();
    expect(await demo.stop()).toBe(0);
  });

  async function begin(options: object) {
    const at = (path: string) => new URL(path, demo.link).href;
    const redirect_uri = `${await listen((_request, response) => response.end("Back in the app"))}/callback`;
    const body = { client_name: NAME, redirect_uris: [redirect_uri] };
    const { client_id } = (await send(at("/oauth/register"), { body })).json;
    const code_challenge = createHash("sha256").update(VERIFIER).digest("base64url");
    const query = { client_id, redirect_uri, response_type: "code", code_challenge, code_challenge_method: "S256" };
    const context = await browser.newContext(options);
    onTestFinished(() => context.close());
    const page = await context.newPage();
    await page.goto(at(`/oauth/authorize?${new URLSearchParams(query)}`));
    const press = (name: string) => page.getByRole("button", { name }).click();

    /** Goes on from the consent page, and returns a function that reads the private thread. */
    async function finish() {
      await press("Continue with Slack");
      await press("Dana");
      await page.waitForURL(/\/callback\?code=.*iss=/);
      const code = new URL(page.url()).searchParams.get("code");
      const form = { grant_type: "authorization_code", client_id, redirect_uri, code, code_verifier: VERIFIER };
      const tokens = await (
        await fetch(at("/oauth/token"), { method: "POST", body: new URLSearchParams(form) })
      ).json();
      const call = toolCall("slack_thread", { link: SAMPLE.secret.link });
      return () => send(demo.link, { key: tokens.access_token, body: call });
    }
    async function connect() {
      await page.goto(at("/connect"));
      await press("Continue with Slack");
      await press("Dana");
      await page.getByText("Search is on").waitFor();
    }
    return { at, page, press, finish, connect };
  }

  test("without JavaScript, a person consents, the app reads, and the person ends it", async () => {
    const { page, press, finish, connect } = await begin({ javaScriptEnabled: false });
    expect(await page.getByRole("checkbox").isChecked()).toBe(false);
    await page.getByText("Also let it read my private conversations").click();
    const read = await finish();
    expect((await read()).json.result).toEqual({
      content: [{ type: "text", text: expect.stringContaining("[quote") }],
    });
    await connect();
    await press("End");
    await page.getByText("There are none.").waitFor();
    expect((await read()).status).toBe(401);
  });

  test.each([
    { colorScheme: "light", viewport: { width: 1100, height: 900 } },
    { colorScheme: "dark", viewport: { width: 360, height: 740 } },
  ])("a client's name stays text, and each page is usable, with %j", async (options) => {
    const { at, page, press, finish, connect } = await begin(options);
    async function look(name: string) {
      if (process.env.READGATE_TEST_SCREENSHOTS)
        await page.screenshot({
          path: `${process.env.READGATE_TEST_SCREENSHOTS}/${name}-${options.colorScheme}.png`,
          fullPage: true,
        });
      await expectUsable(page);
      expect([await page.locator("img").count(), await page.locator("h1").count()], name).toEqual([0, 1]);
    }
    expect(await page.locator("bdi").first().textContent()).toBe(SHOWN);
    await look("consent");
    expect((await (await finish())()).json.result.isError).toBe(true);
    await connect();
    expect(await page.locator("li bdi").first().textContent()).toBe(SHOWN);
    await look("connections");
    await press("End");
    await press("Sign out of this page");
    await page.getByText("See your connections").waitFor();
    await look("connect");
    await page.goto(at("/slack/callback?state=old"));
    await look("problem");
  });
});
