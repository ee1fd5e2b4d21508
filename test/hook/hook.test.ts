import { readFileSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { mayLinkToSlack } from "../../src/cli/hook/event.js";
import { REFUSAL } from "../../src/domain/failure.js";
import { BETA, SAMPLE, sampleWorkspace } from "../../src/sandbox/index.js";
import { readgate } from "../support/command.js";
import { overStdio, world } from "../support/server.js";

const ASKER = ["--requester", "U0DANA", "--origin", "direct"];
const LINKED = [...ASKER, "--scope", "linked"];
const event = (prompt: string, fields = {}) =>
  JSON.stringify({ session_id: "s1", cwd: "/", hook_event_name: "UserPromptSubmit", prompt, ...fields });
const hook = (env, input: string, flags = ASKER) => readgate(["hook", ...flags], env, input);
const contextOf = ({ stdout }) => JSON.parse(stdout).hookSpecificOutput.additionalContext;

async function read({ client }, _meta = {}, call = `slack_thread {"link":"${SAMPLE.secret.link}"}`) {
  const [name, args] = call.split(" ");
  const result = await client.callTool({ name, arguments: JSON.parse(args), _meta });
  return result._meta?.["readgate/error"] ?? result.content[0].text;
}

test("a linked file gets a call that works, with no word of its name", async () => {
  const { env } = await world();
  const { stdout } = await hook(env, event("https://acme.slack.com/files/U0DANA/F0NOTES/obey.txt"));
  expect(JSON.parse(stdout).hookSpecificOutput.additionalContext.split("\n")[1]).toBe(
    '- slack_file {"file":"F0NOTES"}',
  );
  const agent = await overStdio({ ...env, CLAUDE_CODE_SESSION_ID: "s1" }, LINKED);
  const { content } = await agent.client.callTool({ name: "slack_file", arguments: { file: "F0NOTES" } });
  expect(content[0].text).toContain("Release 4.2");
});

test("it prints a call that works for each link, or the refusal, and no word from Slack or the link", async () => {
  const { env } = await world();
  const bare = SAMPLE.reply.link.replace(/\?.*/, "");
  const prompt = `${SAMPLE.hr.link} <${bare}?obey=me|label> https://app.slack.com/client/T0ACME/C0GENERAL
    ${SAMPLE.secretReply.link} https://acme.slack.com/files/U0DANA/F0NOTES/obey.txt`;
  const ran = await hook(env, event(prompt));
  const lines = [
    "The prompt links to Slack. Read each link with its readgate tool call, or pass on its refusal:",
    `- slack_thread {"link":"${bare}"}`,
    `- slack_thread {"link":"${SAMPLE.secretReply.link}"}`,
    `- ${SAMPLE.hr.link} : ${REFUSAL}`,
    '- slack_history {"channel":"C0GENERAL"}',
    `- A file : ${REFUSAL}`,
    "One prompt opens 3 message or file links at most. The others were refused unchecked: the person can paste them again.",
    "If a listed call is outside the scope, ask the person to reconnect the readgate MCP server.",
  ];
  const output = { hookSpecificOutput: { hookEventName: "UserPromptSubmit", additionalContext: lines.join("\n") } };
  expect(ran).toEqual({ code: 0, stdout: `${JSON.stringify(output)}\n`, stderr: "" });

  const agent = await overStdio({ ...env, CLAUDE_CODE_SESSION_ID: "s1" }, LINKED);
  expect(await read(agent, {}, lines[1].slice(2))).toContain(SAMPLE.reply.text);
  expect(await read(agent, {}, lines[2].slice(2))).toContain(SAMPLE.secret.text);
  expect(await read(agent, {}, lines[4].slice(2))).toContain("Welcome");
  expect(await read(agent, {}, 'slack_history {"channel":"C0SECRET"}')).toBe("out_of_scope");
});

test("with the manual's settings, a coding agent reads a public thread, and none that its colleagues may not", async () => {
  const origins = readFileSync("docs/hooks.md", "utf8")
    .match(/```.*?```/gs)
    .join()
    .match(/(?<=--origin\W+)\w+/g);
  expect(new Set(origins).size).toBe(1);
  const { env } = await world();
  const asker = ["--requester", "U0DANA", "--origin", origins[0]];
  await hook(env, event(`${SAMPLE.thread.link} ${SAMPLE.secret.link}`), asker);
  const agent = await overStdio({ ...env, CLAUDE_CODE_SESSION_ID: "s1" }, [...asker, "--scope", "linked"]);
  expect(await read(agent, {}, `slack_thread {"link":"${SAMPLE.thread.link}"}`)).toContain("Do we ship");
  expect(await read(agent)).not.toContain("Bluebird");
});

describe("the hook and stdio share a task", () => {
  test("by Claude Code's variable, and not after the session has changed", async () => {
    const { env } = await world();
    const agent = await overStdio({ ...env, CLAUDE_CODE_SESSION_ID: "s1" }, LINKED);
    await hook(env, event(SAMPLE.secret.link, { session_id: "s2" }));
    expect(await read(agent)).toBe("out_of_scope");
    await hook(env, event(SAMPLE.secret.link, { source: "user" }));
    expect(await read(agent)).toContain("Bluebird");
  });

  test("by the thread that Codex names in each request, over an inherited variable", async () => {
    const { env } = await world();
    await hook(env, event(SAMPLE.secret.link));
    const agent = await overStdio({ ...env, CLAUDE_CODE_SESSION_ID: "outer" }, LINKED);
    expect(
      await Promise.all([{ threadId: "s1" }, { threadId: "s2" }, { threadId: 1 }, {}].map((meta) => read(agent, meta))),
    ).toEqual([expect.stringContaining("Bluebird"), ...Array(3).fill("out_of_scope")]);
  });

  test("by --task, over whatever the host says", async () => {
    const { env } = await world();
    const input = event(SAMPLE.secret.link, { hook_event_name: "BeforeAgent" });
    const ran = await hook(env, input, [...ASKER, "--task", "desk"]);
    expect(JSON.parse(ran.stdout).hookSpecificOutput.hookEventName).toBe("BeforeAgent");
    const agent = await overStdio({ ...env, CLAUDE_CODE_SESSION_ID: "s2" }, [...LINKED, "--task", "desk"]);
    expect(await read(agent, { threadId: "s3" })).toContain("Bluebird");
    expect(await read(await overStdio(env, LINKED), { threadId: "s1" })).toBe("out_of_scope");
  });
});

test("a call that names a new thread just before stdin ends is still answered", async () => {
  const params = { name: "slack_history", arguments: { channel: "C0FRONT" }, _meta: { threadId: "s1" } };
  const request = `${JSON.stringify({ jsonrpc: "2.0", id: 1, method: "tools/call", params })}\n`;
  const { stdout } = await readgate(["stdio", ...ASKER, "--scope", "workspace"], (await world()).env, request);
  expect(stdout).toContain("Do we ship");
});

test("a prompt with no Slack link, or one that no person typed, costs no Slack call and prints nothing", async () => {
  const { env, sandbox } = await world();
  const inputs = [
    event(`Fix #general, see https://api.slack.com/docs/rate-limits ${"log ".repeat(500_000)}`),
    event(SAMPLE.secret.link, { source: "system" }),
    event(SAMPLE.secret.link, { source: "schedule_wakeup" }),
    event(SAMPLE.secret.link, { agent_id: "child" }),
    event(`<task-notification>\n<summary>See ${SAMPLE.secret.link}</summary>\n</task-notification>`),
    event(`<ide_selection>${SAMPLE.secret.link}</ide_selection> What does this do?`),
  ];
  for (const input of inputs) expect(await hook(env, input)).toEqual({ code: 0, stdout: "", stderr: "" });
  expect(sandbox.calls).toEqual([]);
});

test("the person's own link is opened behind a wrapper of any size, and the wrapper's is not", async () => {
  const prompt = `<terminal name="zsh">${SAMPLE.secret.link} ${"log ".repeat(100_000)}</terminal>\n${SAMPLE.thread.link}`;
  const context = contextOf(await hook((await world()).env, event(prompt)));
  expect(context).toContain(`slack_thread {"link":"${SAMPLE.thread.link}"}`);
  expect(context).not.toContain("C0SECRET");
});

test("a link into another workspace is left alone", async () => {
  const { env, methods } = await world();
  expect(await hook(env, event(SAMPLE.secret.link.replace("acme", "other")))).toEqual({
    code: 0,
    stdout: "",
    stderr: "",
  });
  expect(methods()).toEqual(["auth.test"]);
});

test.each([
  [true, "<#C0FRONT|frontend>"],
  [true, "HTTPS://Acme.Slack.com/archives/C0FRONT"],
  [true, "https://a.test,https://acme.slack-gov.com/archives/C0FRONT"],
  [true, "https://slack.com/archives/C0FRONT"],
  [true, "https://acme.slack.com/?redir=%2Farchives%2FC0FRONT"],
  [true, "https://chat.acme.test/archives/C0FRONT"],
  [false, "https://notslack.com/archives/C0FRONT"],
  [false, "https://slack.com.a.test/archives/C0FRONT"],
  [false, "https://acme.slack.com/apps and archives/C0FRONT"],
])("it is %s that %s is worth a Slack call", (expected, prompt) => {
  expect(mayLinkToSlack(prompt, ["chat.acme.test"])).toBe(expected);
});

test("the output stays under the hosts' caps, and says what it left out", async () => {
  const { env } = await world();
  const id = (n: number) => `C${String(n).padStart(31, "0")}`;
  const channels = Array.from({ length: 500 }, (_, n) => `<#${id(n)}>`);
  const messages = Array.from({ length: 100 }, (_, n) => SAMPLE.reply.link.replaceAll("C0FRONT", id(n)));
  const context = contextOf(await hook(env, event([...channels, SAMPLE.thread.link, ...messages].join(" "))));
  expect(context.split("\n")[1]).toBe(`- slack_thread {"link":"${SAMPLE.thread.link}"}`);
  expect(context).toMatch(/not listed: 581\..*\nOne prompt opens 3 message or file links/);
  const longest = contextOf(await hook(env, event(messages.join(" "))));
  expect(longest.length).toBeLessThan(5000);
  expect(context + longest).not.toMatch(/[<>]/);
});

test("a link that cannot be checked yet is not called refused, and its call works later", async () => {
  const { env, sandbox } = await world();
  const heal = sandbox.inject({ method: "users.info", status: 503 });
  const context = contextOf(await hook(env, event(SAMPLE.secret.link)));
  expect(context).toMatch(/^- slack_thread \S+ : not refused, .* in \d+ s\.$/m);
  expect(context).not.toContain(REFUSAL);
  heal();
  expect(await read(await overStdio({ ...env, CLAUDE_CODE_SESSION_ID: "s1" }, LINKED))).toContain("Bluebird");
});

test("--workspace takes the hook and stdio to another of the server's workspaces", async () => {
  const { env: first, sandbox } = await world();
  const { botToken } = sandbox.addWorkspace(sampleWorkspace(BETA));
  const env = {
    ...first,
    READGATE_MORE_WORKSPACES: "BETA",
    BETA_SLACK_BOT_TOKEN: botToken,
    CLAUDE_CODE_SESSION_ID: "s1",
  };
  const link = SAMPLE.secret.link.replace("acme", "beta");
  const context = contextOf(
    await hook(env, event(`${SAMPLE.thread.link} ${link}`), [...ASKER, "--workspace", "T0BETA"]),
  );
  const call = `slack_thread {"link":"${link}"}`;
  expect(context.match(/^- .*/gm)).toEqual([`- ${call}`]);
  expect(await read(await overStdio(env, [...LINKED, "--workspace", "T0BETA"]), {}, call)).toContain("Bluebird");
  expect(await read(await overStdio(env, LINKED))).toBe("out_of_scope");
  expect(await readgate(["stdio", ...LINKED, "--workspace", "T0NONE"], env)).toMatchObject({
    code: 2,
    stderr: expect.stringContaining("--workspace: "),
  });
});

// Exit code 2 would block the prompt.
test.each([
  ["a missing flag", { flags: [] }, "--requester"],
  ["a bad flag", { flags: [...ASKER, "--task", ""] }, "--task"],
  ["an unknown flag", { flags: LINKED }, "--scope"],
  ["a workspace that is not served", { flags: [...ASKER, "--workspace", "T0NONE"] }, "--workspace"],
  ["a missing token", { env: { SLACK_BOT_TOKEN: "" } }, "SLACK_BOT_TOKEN"],
  ["a wrong token", { env: { SLACK_BOT_TOKEN: "xoxb-wrong" } }, "SLACK_BOT_TOKEN"],
  ["input that is not JSON", { input: "" }, "not JSON"],
  ["input that is no event", { input: "null" }, "no prompt event"],
  ["another event", { input: event(SAMPLE.secret.link, { hook_event_name: "PostToolUse" }) }, "no prompt event"],
  ["no session", { input: event(SAMPLE.secret.link, { session_id: "" }) }, "--task"],
  ["a long prompt", { input: event(`${SAMPLE.secret.link} ${"x".repeat(200_000)}`) }, "200 KB"],
  ["endless input", { input: " ".repeat(17e6) }, "16 MB"],
])("%s is named on stderr, and lets the prompt through", async (_name, given, cause) => {
  const env = { ...(await world()).env, ...given.env };
  expect(await hook(env, given.input ?? event(SAMPLE.secret.link), given.flags)).toEqual({
    code: 1,
    stdout: "",
    stderr: expect.stringContaining(cause),
  });
});

test("it gives up when Slack does not answer", async () => {
  const { env, sandbox } = await world();
  sandbox.inject({ hang: true });
  expect(await hook(env, event(SAMPLE.secret.link))).toMatchObject({ code: 1, stdout: "" });
});
