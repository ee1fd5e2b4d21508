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
    "#secret is private and #general may have people who aren't in it, so Dana's agent can't read #secret for an answer in #general.",
    "A bot that gives private answers shows the answer to Dana alone. Dana may share it in #general.",
    "Remedy: Dana can ask in #secret itself, or in a DM with the bot.",
    "",
    "Who asks  U0DANA · Dana · full member",
    "About     C0SECRET · #secret · private · Dana is in it · read by the bot",
    "Asked in  C0GENERAL · #general · public · Dana is in it",
    "",
  ]);
  expect((await explain(env, "D0DANA", "#design")).stdout).toMatch(
    /^Refused: not-invited\n.*\nRemedy: Type `\/invite @Agent` in #design/,
  );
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
    /^Refused: missing-scope\n.*lacks the permission `mpim:history`/,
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

test("a private channel is explained by name to someone who is not in it, and a guest is named", async () => {
  const { env } = await inProcess();
  const sam = await readgate(["explain", "--requester", "U0SAM", "--origin", "direct", "#secret"], env);
  expect(sam.stdout).toMatch(/^Refused: not-in-source\nSam isn't in #secret/);
  expect((await explain(env, "C0FRONT", "#general")).stdout).toMatch(
    /Lee is a guest in #frontend and can't see #general.*add Lee to #general/s,
  );
});
