import { execFile } from "node:child_process";
import { mkdtemp, readdir, readFile, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { promisify } from "node:util";
import { describe, expect, onTestFinished, test } from "vitest";
import { openBridge } from "../../src/app/bridge-client.js";
import { FAILURE_STATUS } from "../../src/app/wire.js";
import { REFUSAL } from "../../src/domain/failure.js";
import { SAMPLE } from "../../src/sandbox/index.js";
import { readgate } from "../support/command.js";
import { PNG } from "../support/documents.js";
import { cursorIn, MAIN } from "../support/server.js";
import { HOST_KEY, listen, overHttp } from "./support.js";

const THREAD = JSON.stringify({ link: SAMPLE.thread.link });

async function newFolder() {
  const folder = await mkdtemp(join(tmpdir(), "readgate-"));
  onTestFinished(() => rm(folder, { recursive: true, force: true }));
  return folder;
}

async function agent(options = {}) {
  const server = await overHttp(options);
  const run = await server.open({ scope: "workspace" });
  const env = { READGATE_URL: server.url, READGATE_RUN_KEY: run.key };
  return { ...server, run, env, call: (...args: string[]) => readgate(["call", ...args], env) };
}

describe("readgate call", () => {
  test("prints the text, pages, and fails with the error's code on stderr", async () => {
    const { call, run, env } = await agent();
    const history = (cursor?) => call("slack_history", JSON.stringify({ channel: "#general", limit: 3, cursor }));
    const first = await history();
    expect(first).toEqual({ code: 0, stdout: expect.stringContaining("The runbook is ready."), stderr: "" });
    expect((await history(cursorIn(first.stdout.trim()))).stdout).toContain("Welcome");
    expect((await call("slack_emoji")).stdout).toContain(":shipit:");
    expect(await call("slack_history", '{"channel":"C0HR"}')).toEqual({
      code: 1,
      stdout: "",
      stderr: `readgate: refused: ${REFUSAL}\n`,
    });
    await run.close();
    expect((await call("slack_emoji")).stderr).toMatch(/^readgate: run_ended: This run has ended/);
    for (const key of ["rgk_wrong", "two\nlines"]) {
      expect(await readgate(["call", "slack_emoji"], { ...env, READGATE_RUN_KEY: key })).toMatchObject({
        code: 1,
        stderr: "readgate: run_ended: The readgate server does not know this key.\n",
      });
    }
  });

  test("saves an image only when asked, and never over a file", async () => {
    const { call, data } = await agent({ env: { READGATE_IMAGES: "1" } });
    const file = data.addFile({ name: "a.png", content: PNG });
    const ts = data.addMessage("C0GENERAL", { user: "U0DANA", text: "Look", files: [file] });
    const args = ["slack_file", JSON.stringify({ channel: "C0GENERAL", ts, file })];
    const path = join(await newFolder(), "a.png");
    expect(await call(...args)).toMatchObject({ code: 0, stderr: expect.stringContaining("--save-image") });
    expect(await call(...args, "--save-image", path)).toMatchObject({ code: 0, stderr: "" });
    expect(await readFile(path)).toEqual(PNG);
    expect(await call(...args, "--save-image", path)).toMatchObject({
      code: 1,
      stderr: expect.stringMatching(/EEXIST/),
    });
  });

  test.each([
    ["READGATE_URL is not set", { READGATE_URL: "" }, "{}"],
    ["READGATE_URL is not a plain", { READGATE_URL: "localhost:7323" }, "{}"],
    ["READGATE_URL is not a plain", { READGATE_URL: "http://me:hunter2@127.0.0.1" }, "{}"],
    ["READGATE_RUN_KEY is not set", { READGATE_RUN_KEY: "", READGATE_HOST_KEY: HOST_KEY }, "{}"],
    ["The arguments are not JSON", {}, "{channel: hunter2}"],
    ["The request is over 1 MB", {}, "-"],
  ])("exits with 2 and sends nothing: %s, %j", async (words, change, json) => {
    let requests = 0;
    const url = await listen((_request, response) => response.end(String(requests++)));
    const env = { READGATE_URL: url, READGATE_RUN_KEY: "key", ...change };
    const { code, stderr } = await readgate(["call", "slack_emoji", json], env, " ".repeat(2 ** 20 + 1));
    expect([code, stderr, requests]).toEqual([2, expect.stringContaining(`readgate: ${words}`), 0]);
    expect(stderr).not.toContain("hunter2");
  });

  test("prints no control but tab and newline, whatever answers", async () => {
    const text = "a\tb\n\u001b[2J\r\u009b\u202e日本語";
    const url = await listen((request, response) => {
      if (request.url === "/ok/v1/tools") response.end(JSON.stringify({ text }));
      else response.writeHead(403).end(JSON.stringify({ error: { code: "refused", message: text } }));
    });
    const call = (path) => readgate(["call", "slack_emoji"], { READGATE_URL: url + path, READGATE_RUN_KEY: "key" });
    expect((await call("/ok/")).stdout).toBe("a\tb\n�[2J���日本語\n");
    expect((await call("")).stderr).toBe("readgate: refused: a�b��[2J���日本語\n");
  });

  test("loads neither the Slack client, the store nor the MCP SDK", async () => {
    const { env } = await agent();
    const coverage = await newFolder();
    const { stdout } = await readgate(["call", "slack_thread", THREAD], { ...env, NODE_V8_COVERAGE: coverage });
    expect(stdout).toContain("ship the cache");
    const { result } = JSON.parse(await readFile(join(coverage, (await readdir(coverage))[0]), "utf8"));
    const files = result.map(({ url }) => url).filter((url) => url.startsWith("file:"));
    const loaded = (await Promise.all(files.map((url) => readFile(new URL(url), "utf8")))).join("\n");
    expect(loaded).toContain("does not know this key");
    for (const sign of ["WebClient", "readgate_schema", "tools/call", "ZodError"]) {
      expect(loaded.includes(sign), sign).toBe(false);
    }
  });
});

describe("the bridge's client", () => {
  test("returns what the catalog returned", async () => {
    const { url, run, sandbox } = await agent();
    const resolve = (text) => openBridge(url).call(HOST_KEY, "resolve_references", { run: run.run, text });
    expect(await resolve("No link.")).toEqual({ ok: true, value: { parts: [], data: { references: [] } } });
    expect((await resolve(`${SAMPLE.hr.link} ${SAMPLE.samDm.link}`)).value.parts).toEqual([REFUSAL, REFUSAL]);
    expect((await resolve("x".repeat(2 ** 20))).error.code).toBe("invalid_arguments");
    sandbox.inject({ method: "emoji.list", retryAfterSeconds: 9 });
    expect((await openBridge(url).call(run.key, "slack_emoji", undefined)).error).toMatchObject({
      code: "retry_later",
      retryAfterSeconds: 9,
    });
    expect((await openBridge(`${url}/mcp`).call(run.key, "slack_emoji", {})).error.message).toMatch(
      /^HTTP 404: The routes/,
    );
  });

  test.each([
    ["a redirect, which is not followed", (response) => response.writeHead(307, { location: "/next" }).end()],
    ["(HTTP 502) is not readgate's JSON", (response) => response.writeHead(502).end("<h1>Bad gateway</h1>")],
    ["(HTTP 200) is not readgate's JSON", (response) => response.end("null")],
    ["cannot be reached (ECONNRESET)", (response) => response.destroy()],
  ])("gives retry_later, and names the cause: %s", async (words, answer) => {
    const paths = [];
    const url = await listen((request, response) => {
      paths.push(request.url);
      request.resume().on("end", () => answer(response));
    });
    const { error } = await openBridge(url).call("key", "slack_emoji", {});
    expect(error).toEqual({ code: "retry_later", message: expect.stringContaining(words) });
    expect(paths).toEqual(["/v1/tools"]);
  });
});

describe("the skill", async () => {
  const skill = await readFile(new URL("../../skills/slack/SKILL.md", import.meta.url), "utf8");

  test("has the front matter of an Agent Skill, and advice for every error", () => {
    expect(skill).toMatch(/^---\nname: slack\ndescription: [^:\n]{1,1024}\ncompatibility: [^:\n]{1,500}\n---\n/);
    for (const code of Object.keys(FAILURE_STATUS)) expect(skill).toContain(`| \`${code}\``);
  });

  test("has examples that run", async () => {
    const { env } = await agent();
    const bin = await newFolder();
    await writeFile(join(bin, "readgate"), `#!/bin/sh\nexec node "${MAIN}" "$@"\n`, { mode: 0o700 });
    const PATH = `${bin}:${dirname(process.execPath)}:${process.env.PATH}`;
    const examples = [...skill.matchAll(/```sh\n(.*?)```/gs)].map(([, script]) => script);
    expect(examples).toHaveLength(3);
    for (const script of examples) {
      const { stdout } = await promisify(execFile)("sh", ["-euc", script], { env: { ...env, PATH } });
      expect(stdout.match(/\[quote \w{8}\]/g)).toHaveLength(script.match(/^(readgate|curl) /gm).length);
      expect(stdout).toContain("Do we ship the cache today?");
    }
  });
});
