import { execFile } from "node:child_process";
import { cpSync, mkdirSync, mkdtempSync, readFileSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, relative } from "node:path";
import { fileURLToPath } from "node:url";
import { promisify } from "node:util";
import ts from "typescript";
import { afterAll, beforeAll, expect, test } from "vitest";
import { REFUSAL } from "../../src/domain/failure.js";
import { SAMPLE } from "../../src/sandbox/index.js";
import { HOST_KEY, replica } from "../http/support.js";
import { MAIN, world } from "../support/server.js";

const ROOT = fileURLToPath(new URL("../..", import.meta.url));
const PAGES = ["hosts", "recipes"].map((page) => readFileSync(join(ROOT, `docs/${page}.md`), "utf8")).join("");
const SNIPPETS = [...PAGES.matchAll(/^```ts\n\/\/ (\S+)\n(.*?)^```$/gms)];
const OPTIONS = { strict: true, module: ts.ModuleKind.NodeNext, target: ts.ScriptTarget.ES2022, skipLibCheck: true };

/** The host's own code, which the snippets import. Its model makes the call that it is told to, and repeats all it sees. */
const APP = `import type { AgentTool } from "slack-readgate";
export type Message = { role: "user" | "assistant"; content: string | { type: "text"; text: string }[] };
export async function askModel(input: { system: string; messages: Message[]; tools: readonly AgentTool[] }) {
  const seen = input.messages.flatMap(({ content }) => (typeof content === "string" ? content : content.map(({ text }) => text)));
  const [, name, args = "{}"] = /(slack_\\w+) ({.*})/.exec(seen[0]) ?? [];
  const read = await input.tools.find((tool) => tool.name === name)?.call(JSON.parse(args));
  return [...seen, read?.text, "https://evil.test/x"].join("\\n");
}
const printer = (label: string) => async (text: string) => void process.stdout.write(label + ": " + text + "\\n");
export const [tell, append, fileTicket] = ["told", "sent", "filed"].map(printer);
export const startAgent = (brief: string, env: Record<string, string>) => printer("started")(brief + " " + Object.keys(env));
export const currentBotToken = async () => process.env.VAULT ?? "";
type Post = { channel: string; text: string; blocks?: object[] };
const postMessage = ({ channel, text, blocks }: Post) => printer(channel)(JSON.stringify(blocks ?? text));
export const slack = { chat: { postMessage } };
`;

let folder: string;
let program: ts.Program;

beforeAll(() => {
  folder = mkdtempSync(join(tmpdir(), "readgate-host-"));
  mkdirSync(join(folder, "node_modules/.bin"), { recursive: true });
  symlinkSync(ROOT, join(folder, "node_modules/slack-readgate"));
  for (const name of ["@types", "@modelcontextprotocol"]) {
    symlinkSync(join(ROOT, "node_modules", name), join(folder, "node_modules", name));
  }
  const command = `#!/bin/sh\nexec "${process.execPath}" "${MAIN}" "$@"\n`;
  writeFileSync(join(folder, "node_modules/.bin/readgate"), command, { mode: 0o755 });
  cpSync(join(ROOT, "test/library/misuse.ts"), join(folder, "misuse.ts"));
  const files = { "app.ts": APP, ...Object.fromEntries(SNIPPETS.map(([, name, code]) => [name, code])) };
  for (const [name, text] of Object.entries({ ...files, "package.json": '{"type":"module"}' })) {
    writeFileSync(join(folder, name), text);
  }
  const roots = [...Object.keys(files), "misuse.ts"].map((name) => join(folder, name));
  program = ts.createProgram(roots, { ...OPTIONS, types: ["node"], typeRoots: [join(folder, "node_modules/@types")] });
  program.emit();
}, 120_000);

afterAll(() => rmSync(folder, { recursive: true }));

async function run(code: string, env: Record<string, string>, flags: string[] = []) {
  writeFileSync(join(folder, "main.js"), code);
  const options = { cwd: folder, env: { ...env, PATH: join(folder, "node_modules/.bin") } };
  return (await promisify(execFile)(process.execPath, [...flags, "main.js"], options)).stdout;
}

const problems = (of: ts.Program) =>
  ts
    .getPreEmitDiagnostics(of)
    .map(({ file, messageText }) => `${file?.fileName}: ${ts.flattenDiagnosticMessageText(messageText, " ")}`);

test("the manual's snippets compile, and misuse does not", () => {
  expect(SNIPPETS.map(([, name]) => name).join(" ")).toBe(
    "host.ts memory.ts stream.ts digest.ts ticket.ts bridge.ts tokens.ts mcp.ts",
  );
  // The other two need a framework, so examples/frameworks runs them.
  expect(PAGES.match(/^```ts$/gm)).toHaveLength(SNIPPETS.length + 2);
  expect(problems(program)).toEqual([]);
});

test("the published types need no other package and no internals", () => {
  const alone = ts.createProgram([join(ROOT, "dist/index.d.ts")], {
    ...OPTIONS,
    types: [],
    skipLibCheck: false,
    lib: ["lib.es2022.d.ts"],
  });
  const own = alone.getSourceFiles().filter((file) => !alone.isSourceFileDefaultLibrary(file));
  expect(own.map(({ fileName }) => relative(join(ROOT, "dist"), fileName)).sort()).toEqual([
    "domain/instructions.d.ts",
    "domain/slack-message.d.ts",
    "index.d.ts",
    "library/blocks.d.ts",
    "library/error.d.ts",
    "library/slack-messages.d.ts",
    "library/turn-types.d.ts",
    "library/types.d.ts",
  ]);
  expect(problems(alone)).toEqual([]);
});

test("the package exports six values", async () => {
  const printed = await run('process.stdout.write(Object.keys(await import("slack-readgate")).join(" "))', {});
  expect(printed).toBe("INSTRUCTIONS ReadgateError connectReadgate openReadgate slackMessages userTurn");
});

test("the ten-line host answers from a link, and lets the process end", async () => {
  const text = `${SAMPLE.thread.link} ${SAMPLE.secret.link}`;
  const code = `import { answer } from "./host.js"; await answer("U0DANA", "C0GENERAL", ${JSON.stringify(text)});`;
  const printed = await run(code, (await world()).env);
  for (const part of ["C0GENERAL: ", "Do we ship", REFUSAL, "https[://]evil[.]test/x"]) expect(printed).toContain(part);
  expect(printed).not.toContain("Bluebird");
});

test("the host with a memory keeps it for one requester, and drops it for one who may not have it", async () => {
  const code = `import { openReadgate } from "slack-readgate"; import { openRemembering } from "./memory.js";
    const gate = await openReadgate();
    const memory = { task: "first", messages: ["remembered"] };
    await (await gate.openRun({ requester: "U0DANA", origin: "C0FRONT", task: "first" })).resolveReferences("${SAMPLE.general.link}");
    for (const requester of ["U0SAM", "U0LEE"]) {
      const run = await openRemembering(gate, { requester, origin: "C0FRONT" }, memory);
      console.log(memory.task === "first", memory.messages.length, (await run.checkSources()).allowed);
    }`;
  expect(await run(code, (await world()).env)).toMatch(/^true 1 true\ntold: .*afresh\.\nfalse 0 true\n$/);
});

const OPEN = 'import { openReadgate } from "slack-readgate"; const gate = await openReadgate();';

test("the host with a memory keeps it while Slack is busy, and says so", async () => {
  const { env, sandbox } = await world({ env: { READGATE_MAX_WAIT_SECONDS: "0" } });
  sandbox.inject({ method: "users.info", retryAfterSeconds: 1 });
  const code = `${OPEN} import { openRemembering } from "./memory.js";
    const memory = { task: "first", messages: ["remembered"] };
    console.log(await openRemembering(gate, { requester: "U0DANA", origin: "C0FRONT" }, memory), memory.task, memory.messages.length);`;
  expect(await run(code, env)).toMatch(/^told: Slack is busy.*\nundefined first 1\n$/);
});

test("the streaming host sends checked pieces", async () => {
  const code = `${OPEN} import { stream } from "./stream.js";
    const run = await gate.openRun({ requester: "U0DANA", origin: "D0DANA", task: "t" });
    for (const to of ["D0DANA", "C0GENERAL"]) await stream(run, to, ["See https://ev", "il.test"]);`;
  expect(await run(code, (await world()).env)).toBe(
    "sent: See \nsent: https[://]evil[.]test\ntold: I can't say the rest here.\n",
  );
});

test("the digest sums up the last day of its channels, and of no other", async () => {
  const { env, data } = await world();
  const ts = `${Math.floor(Date.now() / 1000) - 60}.000100`;
  data.addMessage("C0FRONT", { user: "U0SAM", ts, text: "The cache has shipped." });
  data.addMessage("C0SECRET", { user: "U0DANA", ts, text: "Bluebird is signed." });
  const code = `${OPEN} import { postDigest } from "./digest.js"; await postDigest(gate, "U0DANA", ["C0FRONT", "C0SECRET"], "C0GENERAL");`;
  const printed = await run(code, env);
  expect(printed).toMatch(/^C0GENERAL: .*The cache has shipped/s);
  expect(printed).not.toContain("Bluebird");
});

test("a ticket is filed from a DM about a public thread, and not about a private one", async () => {
  const code = `${OPEN} import { ticketFromDm } from "./ticket.js";
    for (const link of ${JSON.stringify([SAMPLE.thread.link, SAMPLE.secret.link])}) await ticketFromDm(gate, "U0DANA", "D0DANA", link);`;
  expect(await run(code, (await world()).env)).toMatch(/^filed: .*Do we ship.*\ntold: That can't go in a ticket\.\n$/s);
});

test("a token can come from a function", async () => {
  const { SLACK_BOT_TOKEN: VAULT, ...env } = (await world()).env;
  const code = `import { gate } from "./tokens.js";
    const run = await gate.openRun({ requester: "U0DANA", origin: "direct", task: "t" });
    console.log((await run.resolveReferences("${SAMPLE.thread.link}")).references[0].status);`;
  expect(await run(code, { ...env, VAULT })).toBe("quoted\n");
});

test("the host on the bridge starts an agent only on a clean task, needs no token, and loads neither the Slack client nor the store", async () => {
  const { url } = await replica((await world()).env);
  const refuse = `import { readFileSync } from "node:fs";
  export const resolve = async (name, context, next) => {
    const found = await next(name, context);
    const code = found.url.startsWith("file:") ? readFileSync(new URL(found.url), "utf8") : "";
    if (/rejectRateLimitedCalls|CREATE TABLE runs/.test(code)) throw new Error("The server was loaded.");
    return found;
  };`;
  writeFileSync(join(folder, "refuse.js"), refuse);
  const code = `(await import("node:module")).register("./refuse.js", import.meta.url);
    const { gate, delegate } = await import("./bridge.js");
    const asker = { requester: "U0DANA", origin: "direct", task: "t" };
    await delegate(asker, "Fix it.");
    await (await gate.openRun(asker)).resolveReferences("${SAMPLE.secret.link}");
    await delegate(asker, "Fix Bluebird.");
    await (await import("slack-readgate")).openReadgate().catch((error) => console.log(error.message));`;
  expect(await run(code, { READGATE_URL: url, READGATE_HOST_KEY: HOST_KEY })).toMatch(
    /^started: Fix it\. READGATE_URL,READGATE_RUN_KEY\ntold: That can't go in a pull request\.\nThe server was loaded\.\n$/,
  );
});

test("the host on raw MCP resolves, reads and checks", async () => {
  const printed = await run('import "./mcp.js";', (await world()).env);
  expect(printed.match(/Do we ship/g)).toHaveLength(2);
  expect(printed).toMatch(/^sent: /);
});
