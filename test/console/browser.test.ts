import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";
import axe from "axe-core";
import { type Browser, chromium, type Page } from "playwright-core";
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from "vitest";
import { SAMPLE } from "../../src/sandbox/index.js";
import { sqlite } from "../support/stores.js";
import { consoleOn, managed, startCommand } from "./support.js";

const CHROMIUM =
  process.env.READGATE_TEST_CHROMIUM ??
  (process.env.PATH ?? "")
    .split(delimiter)
    .map((folder) => join(folder, "chromium"))
    .find(existsSync);
if (!CHROMIUM) {
  process.stderr.write("Left out: the console's browser tests. Install chromium, or set READGATE_TEST_CHROMIUM.\n");
}

const FLAGS = ["--disable-gpu", "--disable-quic", "--disable-background-networking", "--disable-component-update"];
const SECTIONS = ["overview", "activity", "access", "rules", "switches", "setup"];
const DEMO_PAGES = [
  ...SECTIONS,
  "task?id=board-update",
  "task?id=refund-request-88",
  "access?person=Dana&source=leadership&destination=general",
  "restore-rules?version=0",
  "stop?kind=requester&target=Sam",
  "remove-key?name=support-bot",
];

describe.runIf(CHROMIUM)("in Chromium", { timeout: 180_000 }, () => {
  let browser: Browser;
  let demo: Awaited<ReturnType<typeof startCommand>>;

  beforeAll(async () => {
    browser = await chromium.launch({ executablePath: CHROMIUM, args: FLAGS });
    demo = await startCommand(["demo", "--console"], {});
  }, 180_000);

  afterAll(async () => {
    await browser?.close();
    expect([await demo.stop(), demo.stderr()]).toEqual([0, ""]);
  });

  /** Whatever the browser's console shows fails the test, unless the test takes it from `logged`. */
  async function visit(link: string, options = {}) {
    const context = await browser.newContext(options);
    const page = await context.newPage();
    const logged: string[] = [];
    page.on("console", (message) => logged.push(message.text())).on("pageerror", (error) => logged.push(error.message));
    onTestFinished(async () => {
      await context.close();
      expect(logged).toEqual([]);
    });
    await page.goto(link);
    const home = page.url();
    return { page, logged, go: (address: string) => page.goto(new URL(address, home).href) };
  }

  function visitDemo(options = {}) {
    demo.child.stdin.write("\n");
    return demo.nextLink().then((link) => visit(link, options));
  }

  async function expectUsable(page: Page) {
    await page.evaluate(axe.source);
    // Preloading is axe's own fetch of the styles, which the content security policy would refuse.
    const { violations } = await page.evaluate("axe.run({ preload: false })");
    const found = violations.map(({ id, nodes }) => `${id}: ${nodes[0].html}`);
    const overflow = await page.evaluate("document.documentElement.scrollWidth - innerWidth");
    expect({ url: page.url(), found, overflow }).toEqual({ url: page.url(), found: [], overflow: 0 });
  }

  test.each([
    ["light", { colorScheme: "light" }],
    ["dark and narrow", { colorScheme: "dark", viewport: { width: 340, height: 700 } }],
  ])("every page of the demo passes axe and fits the window, %s", async (_name, options) => {
    const { page, go } = await visitDemo(options);
    for (const address of DEMO_PAGES) {
      await go(address);
      await expectUsable(page);
    }
  });

  test("the demo's week has allowed, refused and delayed requests, and things that wait", async () => {
    const { page } = await visitDemo();
    const totals = (await page.locator(".totals b").allInnerTexts()).map((text) => Number(text.replace(",", "")));
    expect(totals.map((total) => total > 0)).toEqual([true, true, true]);
    expect(await page.innerText("main")).toMatch(/Working.*without an invitation.*no source wrote.*secret was masked/s);
  });

  test("every page of an empty installation passes too, and so does the door", async () => {
    const { invite } = await consoleOn({ READGATE_STORE: await sqlite.fresh() });
    const { page, go } = await visit(invite());
    await expectUsable(page);
    await page.getByRole("button", { name: "Create a new store" }).click();
    await page.getByText("Created the store.").waitFor();
    for (const address of SECTIONS) {
      await go(address);
      await expectUsable(page);
    }
    await page.getByRole("button", { name: "Sign out" }).click();
    await page.getByRole("heading", { name: "You have signed out" }).waitFor();
    await expectUsable(page);
  });

  test("a person is stopped by keyboard alone, past a wrong value", async () => {
    const { page, logged } = await visit((await (await managed()).browse()).invite());
    async function tabTo(focused: string) {
      for (let presses = 0; presses < 30; presses++) {
        await page.keyboard.press("Tab");
        if (await page.locator(`${focused}:focus`).count()) return;
      }
      throw new Error(`Tab never reaches ${focused}.`);
    }
    async function enter(text = "") {
      await page.keyboard.type(text);
      await Promise.all([page.waitForEvent("load"), page.keyboard.press("Enter")]);
    }
    await tabTo("[href=switches]");
    await enter();
    await tabTo("#target");
    await enter("Dan");
    await page.locator("#target[aria-invalid]:focus").waitFor();
    await expectUsable(page);
    expect(logged.splice(0)).toEqual([expect.stringContaining("status of 422")]);
    await page.keyboard.press("End");
    await enter("a");
    await tabTo("#reason");
    await enter("Left the pilot");
    expect(await page.innerText("main")).toMatch(/Revoked U0DANA.*Dana U0DANA\s+Left the pilot/s);
  });

  test("rules are edited, previewed and applied", async () => {
    const { page, go } = await visit((await (await managed()).browse()).invite());
    await go("rules");
    await page.getByLabel("Never read").fill("#hr\n#legal-*");
    await page.getByLabel("Read files").uncheck();
    await page.getByRole("button", { name: "Preview the change" }).click();
    await page.getByLabel("Reason").fill("Review");
    await page.getByRole("button", { name: "Apply as version 1" }).click();
    await page.getByText("Version 1 is in force.").waitFor();
    expect([await page.inputValue("#deny"), await page.getByLabel("Read files").isChecked()]).toEqual([
      "#hr\n#legal-*",
      false,
    ]);
  });

  test("names and task ids stay text, and a long one does not widen the page", async () => {
    const markup = '"><img src=x><i>';
    const { browse, open, data } = await managed();
    data.updateUser("U0DANA", { name: markup });
    data.updateChannel("C0FRONT", { name: markup });
    const task = `${markup}\u202e${"w".repeat(200)}`;
    await (await open({ task })).resolve(SAMPLE.thread.link);
    const { page, go } = await visit((await browse()).invite());
    const id = encodeURIComponent(task);
    for (const address of [
      "activity",
      `task?id=${id}`,
      `stop?kind=task&target=${id}`,
      "access?person=U0DANA&source=C0FRONT",
    ]) {
      await go(address);
      const text = await page.innerText("main");
      expect([text.includes(markup), text.includes("\u202e"), await page.locator("img, i").count()]).toEqual([
        true,
        false,
        0,
      ]);
      await expectUsable(page);
    }
  });
});
