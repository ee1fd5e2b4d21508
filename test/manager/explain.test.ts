import { expect, test } from "vitest";
import { SAMPLE } from "../../src/sandbox/index.js";
import { readgate } from "../support/command.js";
import { inProcess } from "../support/server.js";
import { jsonLines } from "./support.js";

const explain = (env, origin, ...rest) =>
  readgate(["explain", "--requester", "U0DANA", "--origin", origin, ...rest], env);

test("a refusal comes with its facts and remedy", async () => {
  const { env } = await inProcess();
  const { code, stdout } = await explain(env, "C0GENERAL", SAMPLE.secret.link);
  expect(code).toBe(0);
  expect(stdout.split("\n")).toEqual([
    "Refused: private-source",
    "The source is private, and the destination's audience may be wider than its own.",
    "Remedy: Have the requester ask in their DM with the bot, or in the source itself.",
    "",
    "Requester  U0DANA · Dana · full member",
    "Source     C0SECRET · #secret · private channel · not shared · requester is in it · read by the bot",
    "Origin     C0GENERAL · #general · public channel · not shared · requester is in it",
    "",
  ]);
  expect((await explain(env, "D0DANA", "#design")).stdout).toMatch(/^Refused: not-invited\n.*\nRemedy: Invite the bot/);
});

test("--json has the same, for each destination", async () => {
  const { env } = await inProcess({ withAccount: true });
  expect(
    jsonLines(await explain(env, "direct", "design", "--destination", "C0HR", "--destination", "C0NONE", "--json")),
  ).toMatchObject([
    {
      allowed: false,
      rule: "not-in-destination",
      destination: "C0HR",
      requester: { id: "U0DANA", standing: "member" },
      source: { id: "C0DESIGN", seen: true, reader: "account", private: false, has_requester: true },
      destinations: [{ id: "direct" }, { id: "C0HR", has_requester: false }, { id: "C0NONE", seen: false }],
    },
  ]);
});

test("a source whose messages the reader has no scope for is refused, as its read is", async () => {
  const { env, data, sandbox, open, rule } = await inProcess();
  expect((await explain(env, "direct", "G0TRIO")).stdout).toMatch(/^Allowed: direct\n/);
  data.removeScope(sandbox.botToken, "mpim:history");
  await (await open({ origin: "direct" })).resolve(SAMPLE.trio.link);
  expect(rule()).toBe("missing-scope");
  expect((await explain(env, "direct", "G0TRIO")).stdout).toMatch(
    /^Refused: missing-scope\n.*the bot lacks mpim:history/,
  );
});

test("a failed lookup is named, and names from Slack cannot drive the terminal", async () => {
  const { env, data, sandbox } = await inProcess();
  data.updateUser("U0DANA", { name: "Da\u001b[2J\nAllowed\u202ena" });
  sandbox.inject({ method: "conversations.info", drop: "channel.is_private" });
  sandbox.inject({ method: "users.conversations", drop: "channels" });
  const { stdout } = await explain(env, "direct", "C0FRONT");
  expect(stdout).toContain("Da\ufffd[2J\ufffdAllowed\ufffdna");
  expect(stdout).toContain("C0FRONT · lookup failed: Slack's answer lacked a needed fact");
});

test("a link into another workspace is a wrong value", async () => {
  const { env } = await inProcess();
  const result = await explain(env, "direct", "https://other.slack.com/archives/C0FRONT");
  expect(result).toEqual({ code: 2, stdout: "", stderr: expect.stringContaining("READGATE_LINK_HOSTS") });
});
