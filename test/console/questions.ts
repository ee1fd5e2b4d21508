// What a new manager does in a browser. browser.test.ts runs these, so that all share one browser.
import { createHash } from "node:crypto";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { createServer } from "node:http";
import type { Page } from "playwright-core";
import { describe, expect, onTestFinished, test } from "vitest";
import { applyRules } from "../../src/admin/rules.js";
import { DEFAULT_RULES } from "../../src/domain/rules.js";
import { SAMPLE } from "../../src/sandbox/index.js";
import { managed } from "./support.js";

const UNINVITED = Array.from({ length: 14 }, (_, index) => `team-${index + 10}`);
const idOf = (name: string) => `C0${name.replace("-", "").toUpperCase()}`;

/** A day's work: a stopped answer, a refusal in each of 14 channels of which 10 have invited the bot since, and a rule with a slip. */
async function company() {
  const server = await managed();
  const { data, open } = server;
  data.addUser({ id: "U0WILL", name: "Will" });
  data.addUser({ id: "U0JOSE", name: "José", realName: "José García" });
  data.addUser({ id: "U0SAM2", name: "Sam", realName: "Sam Okafor", title: "Sales" });
  const dana = await open();
  await dana.resolve(`${SAMPLE.thread.link} ${SAMPLE.secret.link}`);
  await dana.publish("C0GENERAL", "An answer");
  for (const [index, name] of UNINVITED.entries()) {
    const channel = data.addChannel({ id: idOf(name), name, members: ["U0SAM"] });
    await (await open({ requester: "U0SAM", origin: "D0SAM", scope: "workspace" })).read("slack_history", { channel });
    if (index < 10) data.join(channel, "U0BOT");
  }
  const read = async () => (await open({ scope: "workspace" })).read("slack_history", { channel: "C0GENERAL" });
  const { installation } = await server.browse();
  const apply = (rules) =>
    applyRules(installation, "T0ACME", { ...DEFAULT_RULES, ...rules }, { by: "Ben", reason: "Theirs" });
  await apply({ deny: ["#finanse", "#frontend"] });
  return { ...server, read, installation };
}

async function download(page: Page, button: string) {
  const [file] = await Promise.all([page.waitForEvent("download"), page.getByRole("button", { name: button }).click()]);
  return readFileSync(await file.path(), "utf8");
}

/** A page on another site, as a chat or a web terminal is, that holds the link. */
async function clickFromAnotherSite(page: Page, link: string) {
  const site = createServer((_request, response) =>
    response.setHeader("content-type", "text/html").end(`<link rel="icon" href="data:,"><a href="${link}">Open</a>`),
  );
  await once(site.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => void site.close());
  await page.goto(`http://localhost:${site.address().port}/`);
  await page.getByRole("link", { name: "Open" }).click();
}

const STATES = {
  healthy: () => {},
  /** Slower than any page waits. */
  slow: ({ sandbox }) => sandbox.inject({ delayMs: 2_600 }),
  down: ({ sandbox }) => sandbox.inject({ status: 503 }),
  "refusing the token": ({ sandbox, data }) => data.revokeToken(sandbox.botToken),
};

export function managersQuestions(visit) {
  /** The steps that need only the store, and must give the same whatever Slack does. */
  async function expectStoreWork({ page, go, press }, { installation }) {
    // A total is as long as its list, and an answer that rests on several conversations is one row.
    await go("overview");
    await Promise.all([page.waitForEvent("load"), page.getByRole("link", { name: /15\s*Refused/ }).click()]);
    expect(await page.locator("tbody tr").count()).toBe(15);
    expect(await page.locator("tbody tr", { hasText: "the answer was held back" }).allInnerTexts()).toEqual([
      expect.stringMatching(/Dana asked.*Refused/s),
    ]);
    expect(await page.getByLabel("Reason").locator("option").count()).toBeLessThanOrEqual(10);

    // An export holds what is typed, though it was never sent as a filter.
    await page.getByLabel("Person").fill("U0DANA");
    const [, ...rows] = (await download(page, "Export CSV")).trim().split("\r\n");
    expect(rows).toEqual([expect.stringMatching(/"Dana","a DM".*Dana asked in a DM about/)]);

    await go("setup");
    for (const scope of ["groups:history", "groups:read", "files:read"])
      await page.locator(`[name="${scope}"]`).uncheck();
    await press("Create the app in Slack");
    const link = new URL(await page.getByRole("link", { name: "Continue to Slack" }).getAttribute("href"));
    const { bot } = JSON.parse(link.searchParams.get("manifest_json")).oauth_config.scopes;
    expect([bot.includes("pins:read"), bot.filter((scope) => /^(groups|files):/.test(scope))]).toEqual([true, []]);

    await go("switches");
    await page.getByLabel("New key's name").fill("support bot");
    await page.getByLabel("Reason").fill("Pilot");
    expect([await press("Add key"), await page.inputValue("#reason")]).toEqual([
      expect.stringContaining("Expected a name"),
      "Pilot",
    ]);
    await page.getByLabel("New key's name").fill("support-bot");
    // As in a double click, the first answer reaches the browser and is thrown away.
    await page.evaluate(`{
      const form = document.querySelector("[action=add-key]");
      fetch("add-key", { method: "POST", body: new URLSearchParams(new FormData(form)) }).then((reply) => reply.text());
    }`);
    const [key] = /rgh_\S{43}/.exec(await press("Add key"));
    await page.getByRole("button", { name: "Copy" }).click();
    expect(await page.evaluate("navigator.clipboard.readText()")).toBe(key);
    const store = await installation.store();
    expect(await store.keyByHash(createHash("sha256").update(key).digest("hex"))).toMatchObject({
      name: "support-bot",
    });

    await go("rules");
    await page.getByLabel("Trusted links").fill("docs.example.com");
    await store.applyRules("T0ACME", { ...DEFAULT_RULES, deny: ["#finanse", "#frontend", "C0HR"] }, 1, {
      by: "Ben",
      atMs: Date.now(),
    });
    const conflict = /Ben applied version 2 while you were editing Never read: added/;
    expect(await press("Preview the change")).toMatch(conflict);
    await page.getByLabel("Reason").fill("Mine");
    expect([await press("Keep editing"), await page.inputValue("#deny")]).toEqual([
      expect.stringMatching(conflict),
      expect.stringContaining("C0HR"),
    ]);
    // The rules in force would refuse the day's read of #frontend, and that is not credited to the change.
    expect(await press("Preview the change")).toMatch(
      /What changes Trusted links: added docs\S+ What it would.*(Nothing would|nothing to)/,
    );
    expect(await press("Apply as version 3")).toMatch(/Version 3 is in force.*Mine/);
  }

  describe.each(Object.keys(STATES))("with Slack %s", (state) => {
    test("a link from another site signs in, the verdict is true, and what needs only the store works", async () => {
      const server = await company();
      STATES[state](server);
      if (state !== "slow") await server.read();
      const { invite, home } = await server.browse();
      const link = invite();
      const options = { permissions: ["clipboard-read", "clipboard-write"] };
      const browser = await visit(link, options, (page) => clickFromAnotherSite(page, link));
      const verdict = { healthy: /^Working$/, slow: /^(Not known yet|Working)$/ }[state] ?? /^Not working$/;
      expect(await browser.page.locator(".banner strong").first().innerText()).toMatch(verdict);
      // The very first page did not wait for a slow Slack. By the browser's, the answer may have come.
      if (state === "slow") expect(home.text).toContain("Not known yet Slack has not answered yet");

      if (state === "down" || state === "refusing the token") {
        const access = await browser.go("access");
        expect(access).toContain("Could not check whether the bot has been invited since");
        expect(access).not.toMatch(/\/invite|The bot is in no channel/);
        expect(await browser.go("rules")).toMatch(/could not be checked/);
        expect(await browser.go("access?person=U0DANA&about=%23secret")).toMatch(/Check Could not check/);
        // The store knows one Dana and Slack may know more, so the manager chooses.
        expect(await browser.go("activity?person=Dana")).toMatch(
          /could not be checked.*Did you mean one of these\? Dana/,
        );
      }
      await expectStoreWork(browser, server);
      if (state !== "slow") return;
      // What a page did not wait for is there on a later one.
      await expect
        .poll(() => browser.go("overview"), { timeout: 60_000 })
        .toMatch(/Working .*isn't in #team-23, #team-22, #team-21, #team-20\./);
    });
  });

  test.each([
    ["the token is revoked", STATES["refusing the token"], /Slack rejected SLACK_BOT_TOKEN/],
    [
      "one method fails",
      ({ sandbox }) => sandbox.inject({ method: "conversations.history", error: "internal_error" }),
      /the last 2 calls of slack_history failed, most recently less than a minute ago/,
    ],
  ])("Overview turns from green to red when %s, and stays red after Check again", async (_name, spoil, cause) => {
    const server = await company();
    const { invite, skip } = await server.browse();
    const { page, go, press } = await visit(invite());
    skip(20_000);
    expect(await page.locator(".banner.good").innerText()).toMatch(/^Working/);
    spoil(server);
    for (const _ of [1, 2]) await server.read();
    for (const text of [await go("overview"), await press("Check again")]) {
      expect(text).toMatch(/Not working.*The token was checked less than a minute ago/);
      expect(text).toMatch(cause);
    }
  });

  test("every channel that still lacks the bot is listed, with what to type", async () => {
    const { go, text } = await visit((await (await company()).browse()).invite());
    expect(await text()).toMatch(/The bot isn't in #team-23, #team-22, #team-21, #team-20\. .*\/invite @Agent/);
    expect(/isn't in.*readgate can reach/.exec(await go("access"))[0].match(/#team-\d+/g)).toHaveLength(4);
  });

  test("Access gives the true reason for a private channel by name, and names a guest", async () => {
    const { page, go, press } = await visit((await (await company()).browse()).invite());
    async function ask(person: string, about: string, place = "") {
      await go("access");
      for (const [id, value] of Object.entries({ person, about, place })) await page.fill(`#${id}`, value);
      await page.keyboard.press("Escape");
      return press("Check");
    }
    expect(await ask("Will", "#secret")).toContain("No Will isn't in #secret");
    expect(await ask("U0SAM", "#hr")).toMatch(
      /If it is private, Sam must be in it, and a member must type \/invite @Agent/,
    );
    expect(await ask("Dana", "general", "#frontend")).toMatch(
      /Only privately Lee is a guest in #frontend and can't see #general.*may share it.*add Lee to #general/,
    );
  });

  test.each([
    ["with", true],
    ["without", false],
  ])(
    "%s JavaScript, WILL is a name, jose is José, and the manager chooses between two Sams",
    async (_name, javaScriptEnabled) => {
      const { page, go, press } = await visit((await (await company()).browse()).invite(), { javaScriptEnabled });
      async function open(typed: string, choice: RegExp) {
        await go("people");
        await page.getByLabel("Open a person's page").fill(typed);
        if (javaScriptEnabled) await page.getByRole("option", { name: choice }).click();
        const text = await press("Open");
        if (!text.includes("Which one?")) return text;
        await page.getByRole("radio", { name: choice }).check();
        return press("Open");
      }
      expect(await open("WILL", /@will/)).toMatch(/^Will .*U0WILL/);
      expect(await open("jose", /José García/)).toMatch(/^José .*U0JOSE/);
      expect(await open("Sam", /Sam Okafor/)).toMatch(/^Sam .*U0SAM2/);
    },
  );

  test("an entry that matches nothing is flagged where it stands, and a user group is picked by name", async () => {
    const { page, go, press, text } = await visit((await (await company()).browse()).invite());
    expect(await text()).toContain("1 entry in your rules matches nothing #finanse");
    await go("rules");
    expect(await page.innerText("#deny-notes")).toContain("#finanse matches no channel");
    await page.getByLabel("Who may ask").pressSequentially("web");
    await page.getByRole("option", { name: /@web-team/ }).click();
    expect(await press("Preview the change")).toMatch(/Who may ask: added @web-team/);
    await page.getByLabel("Reason").fill("Pilot");
    await press("Apply as version 2");
    expect([await page.inputValue("#requesters"), await page.innerText("#deny-notes")]).toEqual([
      "@web-team (S0WEB)",
      expect.stringContaining("#finanse matches no channel"),
    ]);
  });
}
