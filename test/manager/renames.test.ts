import { describe, expect, onTestFinished, test } from "vitest";
import { applyRules } from "../../src/admin/rules.js";
import { openInstallation } from "../../src/app/installation.js";
import { openService } from "../../src/app/service.js";
import { readSettings } from "../../src/app/settings.js";
import { DEFAULT_RULES } from "../../src/domain/rules.js";
import { SAMPLE } from "../../src/sandbox/index.js";
import { readgate } from "../support/command.js";
import { inProcess } from "../support/server.js";
import { stores } from "../support/stores.js";
import { rulesFile } from "./support.js";

async function workspace(store?: string) {
  const server = await inProcess({ env: store ? { READGATE_STORE: store } : {} });
  const installation = openInstallation(server.env);
  onTestFinished(() => installation.close());
  const bot = server.data.token(server.sandbox.botToken).user;
  return {
    ...server,
    installation,
    apply: (fields) => applyRules(installation, "T0ACME", { ...DEFAULT_RULES, ...fields }, { by: "ana" }),
    addHr: (fields = {}) =>
      server.data.addChannel({ id: "C0PEOPLE", name: "staff", members: ["U0DANA", bot], ...fields }),
    /** Slack need not give a channel's former names, so by default this hides them. */
    rename: (previousNames = []) => server.data.updateChannel("C0PEOPLE", { name: "people", previousNames }),
    async ruleFor(requester = "U0SAM") {
      await (await server.open({ requester, origin: "direct", scope: "workspace" })).read("slack_history", {
        channel: "C0PEOPLE",
      });
      return server.decisions.findLast(({ source }) => source === "C0PEOPLE").rule;
    },
  };
}

describe.each([
  ["deny", "denied-source"],
  ["confine", "confined-source"],
])("a channel that %s covers by name", (field, refused) => {
  test.each(stores)("stays covered when it is renamed, until the entry is taken out, on $name", async ({ fresh }) => {
    const { addHr, apply, rename, ruleFor } = await workspace(await fresh());
    addHr();
    await apply({ [field]: ["#Sta*"] });
    rename();
    expect(await ruleFor()).toBe(refused);
    await apply({ [field]: ["#sta*", "#other"], files: false });
    expect(await ruleFor()).toBe(refused);
    await apply({ [field]: ["#other"] });
    expect(await ruleFor()).toBe("direct");
    await apply({ [field]: ["#sta*"] });
    expect(await ruleFor()).toBe("direct");
  });

  test("is remembered from the first call that sees it", async () => {
    const { addHr, apply, rename, ruleFor } = await workspace();
    await apply({ [field]: ["#staff"] });
    addHr();
    expect(await ruleFor()).toBe(refused);
    rename();
    expect(await ruleFor()).toBe(refused);
  });

  test("is known by Slack's list of its former names", async () => {
    const { addHr, apply, rename, ruleFor } = await workspace();
    await apply({ [field]: ["#staff"] });
    addHr();
    rename(["staff"]);
    expect(await ruleFor()).toBe(refused);
  });
});

test("a server finds a private channel that was made after the rules, though no agent asks for it", async () => {
  const { addHr, apply, rename, ruleFor, env } = await workspace();
  await apply({ deny: ["#staff"] });
  addHr({ private: true });
  await (await openService(readSettings(env))).close();
  rename();
  expect(await ruleFor("U0DANA")).toBe("denied-source");
});

test("`rules apply` lists the channels once, both to cover names and to warn of a mistyped one", async () => {
  const { env, sandbox } = await workspace();
  sandbox.calls.length = 0;
  const { stderr } = await readgate(["rules", "apply", await rulesFile({ deny: ["#frontend", "#finanse"] })], env);
  expect(stderr).toContain("deny: #finanse matches no channel");
  expect(sandbox.calls.filter(({ method }) => method === "conversations.list")).toHaveLength(1);
});

test("rules are applied while Slack is down, with a word on renames", async () => {
  const { apply, sandbox, open, rule } = await workspace();
  const mend = sandbox.inject({ error: "invalid_auth" });
  expect(await apply({ deny: ["#frontend"] })).toMatchObject({
    version: 1,
    warning: expect.stringContaining("rename"),
  });
  mend();
  await (await open()).resolve(SAMPLE.thread.link);
  expect(rule()).toBe("denied-source");
});

test("a channel that Slack excludes from AI is not read, listed or named", async () => {
  const { open, data, rule, methods } = await workspace();
  data.updateChannel("C0FRONT", { excludedFromAi: true });
  const run = await open({ scope: "workspace" });
  expect([(await run.resolve(SAMPLE.thread.link)).text, rule()]).toEqual([
    "I can't read that thread.",
    "excluded-from-ai",
  ]);
  expect(methods().filter((method) => /history|replies/.test(method))).toEqual([]);
  expect((await run.read("slack_channels")).text).not.toMatch(/frontend|C0FRONT/);
  expect((await run.resolve(SAMPLE.general.link)).text).toContain("is in #C0FRONT");
});
