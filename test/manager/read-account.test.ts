import { expect, test } from "vitest";
import { SAMPLE } from "../../src/sandbox/index.js";
import { readgate } from "../support/command.js";
import { inProcess, world } from "../support/server.js";

const READ = ["channels:read", "channels:history"];
const CONTENT = ["conversations.history", "conversations.replies", "files.info", "download"];
const readers = ({ calls }) => [
  ...new Set(calls.filter(({ method }) => CONTENT.includes(method)).map(({ identity }) => identity)),
];

test("with the bot absent, only a read account reads a public channel", async () => {
  const alone = await inProcess();
  expect((await (await alone.open()).resolve(SAMPLE.design.link)).text).toContain("/invite");
  expect(alone.rule()).toBe("not-invited");

  const { open, sandbox } = await inProcess({ withAccount: true });
  expect((await (await open()).resolve(SAMPLE.design.link)).text).toContain(SAMPLE.design.text);
  expect(readers(sandbox)).toEqual(["U0READER"]);
});

test("a private channel is read when the account and the requester are both in it", async () => {
  const { open, rule, data } = await inProcess({ withAccount: true });
  await (await open()).resolve(SAMPLE.hr.link);
  expect(rule()).toBe("not-in-source");
  const sam = await open({ requester: "U0SAM", origin: "D0SAM" });
  expect((await sam.resolve(SAMPLE.hr.link)).text).toContain(SAMPLE.hr.text);
  data.leave("C0HR", "U0READER");
  await sam.resolve(SAMPLE.hr.link);
  expect(rule()).toBe("source-unseen");
});

test.each([
  ["the origin", "C0FRONT", SAMPLE.thread],
  ["a DM", "direct", SAMPLE.danaDm],
  ["a group DM", "direct", SAMPLE.trio],
  ["a channel that only it can see", "direct", SAMPLE.secret],
])("the bot reads %s", async (_name, origin, { link, text }) => {
  const { open, sandbox, data } = await inProcess({ withAccount: true });
  data.leave("C0SECRET", "U0READER");
  expect((await (await open({ origin })).resolve(link)).text).toContain(text.split("\n")[0]);
  expect(readers(sandbox)).toEqual(["U0BOT"]);
});

test("the account's own DMs are never read, not even by the other party", async () => {
  const { open, sandbox, data } = await inProcess({ withAccount: true });
  data.addGroupDm({ id: "G0SIDE", members: ["U0DANA", "U0SAM", "U0READER"] });
  for (const requester of ["U0DANA", "U0READER"]) {
    const run = await open({ requester, origin: "direct", scope: "workspace" });
    for (const channel of ["D0READER", "G0SIDE"])
      expect((await run.read("slack_history", { channel })).error).toBe("refused");
  }
  expect(readers(sandbox)).toEqual([]);
});

test.each([
  ["direct", "U0READER"],
  ["C0GENERAL", "U0BOT"],
])("asked from %s, a file is downloaded by %s, who read its message", async (origin, identity) => {
  const { open, sandbox, methods } = await inProcess({ withAccount: true });
  const run = await open({ origin, scope: "workspace" });
  expect((await run.read("slack_file", { link: SAMPLE.file.link, file: SAMPLE.file.file })).text).toContain(
    "Release 4.2",
  );
  expect(methods()).toContain("download");
  expect(readers(sandbox)).toEqual([identity]);
});

test("a fresh and an inherited export into another shared channel are both stopped", async () => {
  const { open, data, rule } = await inProcess({ withAccount: true });
  data.join("C0VENDOR", "U0DANA");
  const fresh = await open({ origin: "C0VENDOR" });
  expect((await fresh.resolve(SAMPLE.partner.link)).data.references[0].status).toBe("refused");
  expect(rule()).toBe("shared-destination");

  const first = await open({ origin: "C0PARTNER", task: "t" });
  expect((await first.resolve(SAMPLE.partner.link)).data.references[0].status).toBe("quoted");
  const heir = await open({ origin: "C0VENDOR", task: "t" });
  expect(await heir.sources()).toMatchObject({ allowed: false, receipts: [{ status: "revoked" }] });
  expect(await heir.publish("C0VENDOR")).toEqual({ allowed: false, advice: "answer_privately" });
});

test.each([
  ["is unset", undefined, 2, /names SLACK_READ_TOKEN, which is not set/],
  ["is a bot's", { user: "U0BOT" }, 1, /is a bot's/],
  ["is a guest's", { user: "U0LEE" }, 1, /is a guest's/],
  ["is another workspace's", { user: "U0PAT" }, 1, /another workspace/],
  ["is revoked", { revoked: true }, 1, /revoked/],
  ["is short of a scope", { scopes: ["channels:read"] }, 1, /lacks channels:history/],
  ["can write", { scopes: [...READ, "chat:write"] }, 1, /chat:write, outside the read allowlist/],
  ["rotated away", { token: "xoxe.xoxp-1", revoked: true }, 1, /12 hours/],
])("the server does not start, and doctor fails, when the account's token %s", async (_name, seed, code, cause) => {
  const { env, data } = await world({ withAccount: true });
  env.SLACK_READ_TOKEN = seed ? data.addToken({ user: "U0SAM", scopes: READ, ...seed }) : "";
  const [server, doctor] = await Promise.all([readgate(["stdio", "--host"], env), readgate(["doctor"], env)]);
  expect([server.code, server.stdout, doctor.code]).toEqual([code, "", 1]);
  expect(server.stderr).toMatch(cause);
  expect(/^failed +read account +(.*)/m.exec(doctor.stdout)[1]).toMatch(cause);
  expect(JSON.stringify([server, doctor])).not.toMatch(/xox[bp]-\w/);
});
