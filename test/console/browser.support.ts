import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";
import axe from "axe-core";
import { type Browser, chromium, type Page } from "playwright-core";
import { afterAll, beforeAll, expect, onTestFinished } from "vitest";

export const CHROMIUM =
  process.env.READGATE_TEST_CHROMIUM ??
  (process.env.PATH ?? "")
    .split(delimiter)
    .map((folder) => join(folder, "chromium"))
    .find(existsSync);
if (!CHROMIUM) {
  process.stderr.write("Left out: the console's browser tests. Install chromium, or set READGATE_TEST_CHROMIUM.\n");
}

export const FLAGS = [
  "--disable-gpu",
  "--disable-quic",
  "--disable-background-networking",
  "--disable-component-update",
];

/** One browser for a whole suite. It returns a way to open a sign-in link in a fresh profile. */
export function sharedBrowser() {
  let browser: Browser;
  beforeAll(async () => {
    browser = await chromium.launch({ executablePath: CHROMIUM, args: FLAGS });
  }, 180_000);
  afterAll(() => browser?.close());

  /** Whatever the browser's console shows fails the test, unless the test takes it from `logged`. */
  return async function visit(link: string, options = {}, arrive = (page: Page) => page.goto(link)) {
    const context = await browser.newContext(options);
    const page = await context.newPage();
    const logged: string[] = [];
    page.on("console", (message) => logged.push(message.text())).on("pageerror", (error) => logged.push(error.message));
    onTestFinished(async () => {
      await context.close();
      // A form that is sent back with a problem has this status.
      expect(logged.filter((line) => !line.includes("status of 422"))).toEqual([]);
    });
    await arrive(page);
    await page.waitForURL(/\/(overview|setup)$/);
    const home = page.url();
    const text = async () => (await page.innerText("main")).replace(/\s+/g, " ");
    return {
      page,
      logged,
      text,
      go: (address: string) => page.goto(new URL(address, home).href).then(text),
      /** Presses a button, and gives the text of the page that follows. */
      async press(name: string) {
        await Promise.all([page.waitForEvent("load"), page.getByRole("button", { name }).click()]);
        return text();
      },
    };
  };
}

export async function expectUsable(page: Page) {
  await page.evaluate(axe.source);
  // Preloading is axe's own fetch of the styles, which the content security policy would refuse.
  const { violations } = await page.evaluate("axe.run({ preload: false })");
  const found = violations.map(({ id, nodes }) => `${id}: ${nodes[0].html}`);
  const overflow = await page.evaluate("document.documentElement.scrollWidth - innerWidth");
  expect({ url: page.url(), found, overflow }).toEqual({ url: page.url(), found: [], overflow: 0 });
}
