import { mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { KNOWN_VARIABLES, linkHosts, readSettings } from "../../src/app/settings.js";
import { BETA, GRID, SAMPLE, sampleWorkspace } from "../../src/sandbox/index.js";
import { decoded } from "../extract/support.js";
import { accountOf, connectTo, sandboxForTest, source, unavailable, value } from "./connected.js";

function tokenFile(content: string) {
  const folder = mkdtempSync(join(tmpdir(), "readgate-"));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  const path = join(folder, "token");
  writeFileSync(path, content);
  return path;
}

async function connectBy(sandbox, env, tokens?) {
  const observer = { slackCall() {}, error: vi.fn(), credential: vi.fn() };
  const settings = readSettings({ READGATE_SLACK_API_URL: sandbox.apiUrl, ...env }, tokens);
  return { ...(await connectTo(sandbox, { ...settings.slack, observer })), observer };
}

describe("a token that rotates", () => {
  test("is read again from its file when it has expired, once for calls that fail together", async () => {
    const sandbox = await sandboxForTest();
    const path = tokenFile(`\uFEFF${sandbox.botToken}\r\n`);
    const { workspace, observer } = await connectBy(sandbox, { SLACK_BOT_TOKEN_FILE: path });
    writeFileSync(path, sandbox.workspace.rotateToken(sandbox.botToken));
    sandbox.calls.length = 0;
    const answers = await Promise.all(["U0DANA", "U0SAM", "U0LEE"].map((id) => workspace.person(id)));
    expect(answers.map(({ ok }) => ok)).toEqual([true, true, true]);
    expect(sandbox.calls.filter(({ method }) => method === "auth.test")).toHaveLength(1);
    expect(observer.credential).not.toHaveBeenCalled();
  });

  test("is dead until its owner supplies another", async () => {
    const sandbox = await sandboxForTest();
    let token = sandbox.botToken;
    const { workspace, deadCredentials, observer } = await connectBy(
      sandbox,
      {},
      { SLACK_BOT_TOKEN: async () => token },
    );
    const next = sandbox.workspace.rotateToken(token);
    expect([await workspace.person("U0DANA"), await workspace.person("U0SAM")]).toEqual(
      Array(2).fill(unavailable("credential")),
    );
    expect(deadCredentials()).toEqual(["bot"]);
    token = next;
    expect((await workspace.person("U0DANA")).ok).toBe(true);
    expect(deadCredentials()).toEqual([]);
    expect(observer.credential.mock.calls.flat()).toEqual(
      [true, false].map((dead) => ({ workspace: "T0ACME", credential: "bot", dead })),
    );
  });

  test("serves the read account's downloads too", async () => {
    const sandbox = await sandboxForTest();
    const path = tokenFile(sandbox.accountToken);
    const env = { SLACK_BOT_TOKEN: sandbox.botToken, READGATE_READ_ACCOUNT: "READER", READER_FILE: path };
    const { workspace } = await connectBy(sandbox, env);
    const file = sandbox.workspace.addFile({ name: "a.txt", content: "Hello" });
    sandbox.workspace.addMessage("C0HR", { user: "U0SAM", files: [file] });
    writeFileSync(path, sandbox.workspace.rotateToken(sandbox.accountToken));
    const opened = value(await workspace.openFile(source("C0HR", "account"), file));
    expect(decoded(value(await value(await opened.load()).content()))).toMatchObject({ text: "Hello" });
  });

  test.each([
    [
      "can write",
      ({ workspace }) =>
        workspace.addToken({ user: "U0READER", scopes: ["channels:read", "channels:history", "chat:write"] }),
    ],
    [
      "is another person's",
      ({ workspace }) => workspace.addToken({ user: "U0SAM", scopes: ["channels:read", "channels:history"] }),
    ],
    ["is another workspace's", (sandbox) => sandbox.addWorkspace(sampleWorkspace(BETA)).accountToken],
    ["cannot be had", () => Promise.reject(new Error("xoxp-secret"))],
  ])("is not replaced by one that %s", async (_name, replacement) => {
    const sandbox = await sandboxForTest();
    const READER = vi.fn(() => replacement(sandbox)).mockReturnValueOnce(sandbox.accountToken);
    const env = { SLACK_BOT_TOKEN: sandbox.botToken, READGATE_READ_ACCOUNT: "READER" };
    const { workspace, observer, deadCredentials } = await connectBy(sandbox, env, { READER });
    sandbox.workspace.rotateToken(sandbox.accountToken);
    expect(await workspace.fetchHistory(source("C0HR", "account"), {}, 5)).toEqual(unavailable("credential"));
    expect(deadCredentials()).toEqual(["account"]);
    expect(observer.error.mock.calls.map(([during]) => during)).toEqual(["replacing READER"]);
  });

  test.each([
    [
      { SLACK_BOT_TOKEN_FILE: "xoxb-pasted-here" },
      {},
      /^SLACK_BOT_TOKEN_FILE names a file that cannot be read \(ENOENT\)[^x]*$/,
    ],
    [{}, { SLACK_BOT_TOKEN: () => undefined }, /must return the token/],
    [{}, { SLACK_BOT_TOKEN: () => "" }, /SLACK_BOT_TOKEN is empty/],
  ])("stops start-up when there is none (%o)", async (env, tokens, message) => {
    await expect(connectBy(await sandboxForTest(), env, tokens)).rejects.toThrow(message);
  });
});

describe("an organisation's token", () => {
  async function onGrid() {
    const sandbox = await sandboxForTest({ workspace: sampleWorkspace({ enterprise: GRID }) });
    for (const token of [sandbox.botToken, sandbox.accountToken]) sandbox.workspace.token(token).orgWide = true;
    return sandbox;
  }

  test("works with its workspace named", async () => {
    const sandbox = await onGrid();
    const { workspace, warnings } = await connectTo(sandbox, { teamId: "T0ACME", account: accountOf(sandbox) });
    const access = await workspace.lookUpAccess({ requester: "U0SAM", conversations: ["C0HR"], origin: "D0SAM" });
    const hr = value(access).conversations.get("C0HR").value;
    expect([workspace.id, hr.hasRequester]).toEqual(["T0ACME", true]);
    const others = [
      workspace.roster(),
      workspace.publicChannels(),
      workspace.groupNames(),
      workspace.groupMembers("S0WEB"),
    ];
    const thread = workspace.fetchThread(source("C0FRONT"), { message: SAMPLE.thread.ts, replies: 5 });
    for (const answer of await Promise.all([...others, thread])) expect(answer.ok).toBe(true);
    expect(warnings).toEqual([expect.stringContaining("READGATE_LINK_HOSTS")]);
  });

  test.each([
    [undefined, /Set READGATE_TEAM_ID/],
    ["T0ELSE", /no access to T0ELSE/],
  ])("stops start-up when the workspace is %s", async (teamId, message) => {
    await expect(connectTo(await onGrid(), { teamId })).rejects.toThrow(message);
  });

  test("is not stood in for by another workspace's own", async () => {
    await expect(connectTo(await sandboxForTest(), { teamId: "T0ELSE" })).rejects.toThrow(
      /another workspace than T0ELSE/,
    );
  });
});

describe("further workspaces", () => {
  const FIRST = {
    SLACK_BOT_TOKEN: "xoxb-a",
    READGATE_LINK_HOSTS: "a.slack.com",
    READGATE_READ_ACCOUNT: "A",
    A: "xoxp-a",
  };

  test("have their own credentials and hosts, and inherit none", () => {
    const env = {
      ...FIRST,
      READGATE_MORE_WORKSPACES: "BETA, GAMMA_",
      BETA_SLACK_BOT_TOKEN: "xoxb-b",
      GAMMA_SLACK_BOT_TOKEN: "xoxb-c",
      GAMMA_READGATE_LINK_HOSTS: "c.slack.com",
      GAMMA_READGATE_READ_ACCOUNT: "C",
      C: "xoxp-c",
    };
    expect(readSettings(env).moreWorkspaces).toMatchObject([
      { prefix: "BETA_", botToken: "xoxb-b", account: undefined, linkHosts: [] },
      { prefix: "GAMMA_", botToken: "xoxb-c", account: { token: "xoxp-c" }, linkHosts: ["c.slack.com"] },
    ]);
    expect(linkHosts(env)).toEqual(["a.slack.com", "c.slack.com"]);
  });

  test.each([
    [{ READGATE_MORE_WORKSPACES: "xoxb-pasted" }, /^READGATE_MORE_WORKSPACES is not a list/],
    [{ READGATE_MORE_WORKSPACES: "BETA" }, /^BETA_SLACK_BOT_TOKEN is not set/],
    [
      { READGATE_MORE_WORKSPACES: "B", B_SLACK_BOT_TOKEN: "xoxb-b", B_READGATE_TEAM_ID: "E0ORG" },
      /^B_READGATE_TEAM_ID/,
    ],
  ])("name their bad setting (%o)", (env, message) => {
    expect(() => readSettings({ ...FIRST, ...env })).toThrow(message);
  });
});

test("the known variables are those that the source names, and the manual lists each", () => {
  const files = readdirSync("src", { recursive: true }).filter((path) => path.endsWith(".ts"));
  const named = files.flatMap((path) => readFileSync(join("src", path), "utf8").match(/READGATE_[A-Z_]+/g) ?? []);
  expect([...new Set(named)].sort()).toEqual([...KNOWN_VARIABLES].sort());
  const manual = readFileSync("docs/settings.md", "utf8");
  expect(KNOWN_VARIABLES.filter((name) => !manual.includes(`\`${name}\``))).toEqual([]);
});
