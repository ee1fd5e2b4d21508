import type { Page } from "playwright-core";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { SAMPLE } from "../../src/sandbox/index.js";
import { sqlite } from "../support/stores.js";
import { CHROMIUM, expectUsable, sharedBrowser } from "./browser.support.js";
import { managersQuestions } from "./questions.js";
import { consoleOn, managed, startCommand } from "./support.js";

const SECTIONS = ["overview", "activity", "people", "access", "rules", "switches", "setup"];
const DEMO_PAGES = [
  ...SECTIONS,
  "person?id=Chen",
  "channel?id=leadership",
  "access?person=Amara&about=sales&place=releases",
  "restore-rules?version=0",
  "keep-out?id=C0GENERAL",
  "stop?kind=requester&target=Sam",
  "remove-key?name=support-bot",
  "end-sign-ins?person=U0CHEN",
  "create-app?files:read=on",
];

describe.runIf(CHROMIUM)("in Chromium", { timeout: 180_000 }, () => {
  const visit = sharedBrowser();
  let demo: Awaited<ReturnType<typeof startCommand>>;

  beforeAll(async () => {
    demo = await startCommand(["demo", "--console"], {});
  }, 180_000);

  afterAll(async () => {
    expect([await demo.stop(), demo.stderr()]).toEqual([0, ""]);
  });

  function visitDemo(options = {}) {
    demo.child.stdin.write("\n");
    return demo.nextLink().then((link) => visit(link, options));
  }

  /** Our own terms may stand only in code, such as a rule's id or a command's flag. */
  async function expectPlainWords(page: Page) {
    const text = await page.evaluate(`(() => {
      const main = document.querySelector("main").cloneNode(true);
      for (const code of main.querySelectorAll("code, pre")) code.remove();
      return main.textContent;
    })()`);
    expect([page.url(), /\b(source|destination|requester|origin)s?\b/i.exec(text)?.[0]]).toEqual([
      page.url(),
      undefined,
    ]);
  }

  managersQuestions(visit);

  test.each([
    ["light", { colorScheme: "light" }],
    ["dark and narrow", { colorScheme: "dark", viewport: { width: 340, height: 700 } }],
  ])(
    "every page of the demo passes axe, fits the window and uses none of our own terms, %s",
    async (_name, options) => {
      const { page, go } = await visitDemo(options);
      await go("activity?show=shared");
      const request = await page.getByRole("link", { name: "Steps" }).first().getAttribute("href");
      for (const address of [...DEMO_PAGES, request]) {
        await go(address);
        await expectUsable(page);
        await expectPlainWords(page);
      }
    },
  );

  test("each total of the demo's week leads to a list of just as many requests", async () => {
    const { page, go } = await visitDemo();
    expect(await page.innerText("main")).toMatch(/Working.*The bot isn't in #design.*unknown link.*password or key/s);
    for (const address of ["overview", "access", "channel?id=leadership"]) {
      await go(address);
      const totals = await page
        .locator("main a[href^=activity]")
        .evaluateAll((links) =>
          links
            .map((link) => [link.getAttribute("href"), /\d+/.exec(link.textContent)?.[0]])
            .filter(([, total]) => total),
        );
      expect(totals.length).toBeGreaterThanOrEqual(address === "overview" ? 9 : 1);
      for (const [href, total] of totals) {
        await go(href);
        expect([href, await page.innerText("h2")]).toEqual([
          href,
          `${total} ${total === "1" ? "request" : "requests"}`,
        ]);
      }
    }
  });

  test("the demo's week has guests, private answers, shares and sign-ins, which can be ended", async () => {
    const { page, go } = await visitDemo();
    await go("activity");
    const activity = await page.innerText("main");
    expect(activity).toContain(
      "Amara asked in #releases about #sales. Gil is a guest in #releases and can't see #sales, so only Amara got the answer.",
    );
    expect(activity).toMatch(/Bruno asked in #sales about #leadership\..*, and then chose to share it there\./);
    await go("person?id=Amara");
    expect(await page.innerText("main")).toMatch(/Cursor \(localhost\)\s+Public channels.*asked through Cursor/s);
    await page.getByRole("link", { name: "End…" }).click();
    await page.getByLabel("Reason").fill("Lost laptop");
    await page.getByRole("button", { name: "End the sign-ins" }).click();
    await page.getByText("Amara is signed out of every AI app.").waitFor();
    expect(await page.innerText("main")).not.toContain("Cursor");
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
    await page.keyboard.type("a");
    await page.getByRole("option", { name: /Dana/ }).waitFor();
    await page.keyboard.press("ArrowDown");
    await expectUsable(page);
    await page.keyboard.press("Enter");
    expect(await page.inputValue("#target")).toBe("Dana (U0DANA)");
    await enter();
    await tabTo("#reason");
    await enter("Left the pilot");
    expect(await page.innerText("main")).toMatch(/Dana is stopped.*Dana U0DANA\s+Left the pilot/s);
  });

  test("names and task ids stay text, and a long one does not widen the page", async () => {
    const markup = '"><img src=x><i>';
    const { browse, open, data } = await managed();
    data.updateUser("U0DANA", { name: markup });
    data.updateChannel("C0FRONT", { name: markup });
    const task = `${markup}\u202e${"w".repeat(200)}`;
    const { run, resolve } = await open({ task });
    await resolve(SAMPLE.thread.link);
    const { page, go } = await visit((await browse()).invite());
    const id = encodeURIComponent(task);
    for (const address of [
      "activity",
      `request?id=${run}`,
      "person?id=U0DANA",
      "channel?id=C0FRONT",
      `stop?kind=task&target=${id}`,
      "access?person=U0DANA&about=C0FRONT",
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
