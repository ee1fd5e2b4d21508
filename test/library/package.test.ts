import { execFile } from "node:child_process";
import { cpSync, mkdirSync, mkdtempSync, readFileSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, relative } from "node:path";
import { fileURLToPath } from "node:url";
import { promisify } from "node:util";
import ts from "typescript";
import { afterAll, beforeAll, expect, onTestFinished, test } from "vitest";
import { SAMPLE } from "../../src/sandbox/index.js";
import { startSandbox } from "../../src/sandbox/public.js";
import { HOST_KEY, replica } from "../http/support.js";
import { MAIN, overStdio, world } from "../support/server.js";

const ROOT = fileURLToPath(new URL("../..", import.meta.url));
const page = (name: string) => readFileSync(join(ROOT, `${name}.md`), "utf8");
const PAGES = ["README", "docs/hosts", "docs/recipes"].map(page).join("");
const SNIPPETS = [...PAGES.matchAll(/^```ts\n\/\/ (\S+)\n(.*?)^```$/gms)];
const OPTIONS = { strict: true, module: ts.ModuleKind.NodeNext, target: ts.ScriptTarget.ES2022, skipLibCheck: true };

/** The host's own code, which the snippets import. Its model makes the call that it is told to, and repeats all it sees. */
const APP = `import { WebClient } from "@slack/web-api";
import type { AgentTool, ChatMessage } from "slack-readgate";
export async function askModel(input: { system: string; messages: ChatMessage[]; tools: readonly AgentTool[] }) {
  const seen = input.messages.flatMap(({ content }) => (typeof content === "string" ? [] : content.map(({ text }) => text)));
  const [, name, args = "{}"] = /(slack_\\w+) ({.*})/.exec(seen[0]) ?? [];
  const read = await input.tools.find((tool) => tool.name === name)?.call(JSON.parse(args));
  return [...seen, read?.text, "https://evil.test/x"].join("\\n");
}
export type Session = { ask(message: ChatMessage, tools: readonly AgentTool[]): Promise<string> };
export function newSession(system: string, messages: ChatMessage[] = []): Session {
  return { ask: (message, tools) => (messages.push(message), askModel({ system, messages, tools })) };
}
const printer = (label: string) => async (text: string) => void process.stdout.write(label + ": " + text + "\\n");
export const [tell, append, fileTicket] = ["told", "sent", "filed"].map(printer);
export const startAgent = (brief: string, env: Record<string, string>) => printer("started")(brief + " " + Object.keys(env));
export const currentBotToken = async () => process.env.VAULT ?? "";
export const slack = new WebClient(process.env.SLACK_BOT_TOKEN, { slackApiUrl: process.env.READGATE_SLACK_API_URL });
`;

/** A sandbox that takes posts. */
async function trial() {
  const slack = await startSandbox();
  onTestFinished(() => slack.close());
  return slack;
}

let folder: string;
let program: ts.Program;

beforeAll(() => {
  folder = mkdtempSync(join(tmpdir(), "readgate-host-"));
  mkdirSync(join(folder, "node_modules/.bin"), { recursive: true });
  symlinkSync(ROOT, join(folder, "node_modules/slack-readgate"));
  for (const name of ["@types", "@modelcontextprotocol", "@slack"]) {
    symlinkSync(join(ROOT, "node_modules", name), join(folder, "node_modules", name));
  }
  const command = `#!/bin/sh\nexec "${process.execPath}" "${MAIN}" "$@"\n`;
  writeFileSync(join(folder, "node_modules/.bin/readgate"), command, { mode: 0o755 });
  cpSync(join(ROOT, "test/library/misuse.ts"), join(folder, "misuse.ts"));
  const files = {
    "app.ts": APP,
    ...Object.fromEntries(SNIPPETS.map(([, name, code]) => [name.replace(/^app/, "guide-app"), code])),
  };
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
    "mention.ts first.ts bot.ts app.ts share.ts digest.ts steps.ts stream.ts ticket.ts bridge.ts tokens.ts mcp.ts",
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

const OPEN = 'import { openReadgate } from "slack-readgate"; const gate = await openReadgate();';

/** Runs a page's `console` examples in one shell. Each line that they show must be printed, with anything for a `…`. */
async function follow(name: string, env: Record<string, string>) {
  const lines = [...page(name).matchAll(/^```console\n(.*?)\n```$/gms)].flatMap(([, text]) => text.split("\n"));
  const script = lines.filter((line) => line.startsWith("$ ")).map((line) => line.slice(2));
  const options = { cwd: folder, env: { ...env, PATH: `${join(folder, "node_modules/.bin")}:${process.env.PATH}` } };
  const { stdout } = await promisify(execFile)("sh", ["-ec", script.join("\n")], options);
  const shown = lines.filter((line) => !line.startsWith("$ ")).flatMap((line) => line.split("…"));
  expect(shown).not.toEqual([]);
  for (const text of shown) expect(stdout).toContain(text);
}

test("the manager's guide prints what it shows", async () => {
  const settings = Object.entries((await trial()).env).map(([name, value]) => `${name}=${value}\n`);
  writeFileSync(join(folder, "readgate.env"), settings.join(""));
  await follow("docs/setup", {});
});

test("the HTTP page opens a run and reads with its key", async () => {
  const { url } = await replica((await world()).env);
  await follow("docs/http", { READGATE_URL: url, READGATE_HOST_KEY: HOST_KEY });
});

test("the trial for an AI app reads a thread, and every search of the manual works", async () => {
  const { args } = JSON.parse(/^```json\n(.*?)^```$/ms.exec(page("docs/apps"))[1].replace("U0123ABCD", "U0DANA"))
    .mcpServers.slack;
  const { call } = await overStdio((await world()).env, args.slice(1));
  expect((await call({}, "slack_thread", { link: SAMPLE.thread.link })).text).toContain("Do we ship");
  const searches = [...page("docs/search").matchAll(/`(slack_\w+) ({.*})`/g)];
  expect(searches).not.toEqual([]);
  for (const [shown, tool, json] of searches)
    expect((await call({}, tool, JSON.parse(json))).error, shown).toBeUndefined();
});

test("the README's bot answers Dana privately, and tells Sam nothing", async () => {
  const { env, posts, privatePosts, links } = await trial();
  const code = `import { gate, onMention } from "./mention.js";
    for (const user of ["U0DANA", "U0SAM"]) await onMention(user, "C0GENERAL", "Sum up ${links.private}");
    await gate.close();`;
  await run(code, env);
  expect(posts).toEqual([]);
  expect(privatePosts).toMatchObject([
    { user: "U0DANA", shown: expect.stringContaining("We sign the Bluebird acquisition on Friday.") },
    { user: "U0SAM", shown: expect.stringContaining("I can't read that thread.") },
  ]);
  expect(privatePosts[1].shown).not.toContain("Bluebird");
});

test("the guide's first script prints the quoted thread and where the answer goes, and lets the process end", async () => {
  expect(await run('import "./first.js";', {})).toMatch(/Do we ship.*\norigin They plan to ship \*\*today\*\*\.\n$/s);
  const changed = readFileSync(join(folder, "first.js"), "utf8").replace("links.public", "links.private");
  expect(await run(changed, {})).toMatch(/Bluebird.*\nrequester undefined\n$/s);
});

test("the guide's bot remembers a thread, answers a private link privately, and shares it on a click", async () => {
  const code = `import { startSandbox } from "slack-readgate/sandbox";
    const slack = await startSandbox();
    Object.assign(process.env, slack.env);
    const [{ gate, onMention }, { offerToShare, onShare }] = await Promise.all([import("./bot.js"), import("./share.js")]);
    let threadTs;
    for (const text of [slack.links.public, slack.links.private, "And?"]) {
      const event = slack.say({ user: "U0DANA", channel: "C0GENERAL", text, threadTs });
      threadTs ??= event.ts;
      await offerToShare(event, await onMention(event));
    }
    await onShare(slack.click(slack.privatePosts.at(-1)));
    console.log(JSON.stringify([slack.posts, slack.privatePosts].map((posts) => posts.map(({ shown }) => shown))));
    await gate.close().then(slack.close);`;
  const [[first, followUp, shared], [privately, offer]] = JSON.parse(await run(code, {}));
  expect(first).toMatch(/Do we ship.*https\[:\/\/\]evil/s);
  expect(followUp).toMatch(/Do we ship.*And\?/s);
  expect(first + followUp).not.toContain("Bluebird");
  expect([privately, offer]).toEqual([
    expect.stringContaining("Bluebird"),
    expect.stringContaining("Everyone in #general"),
  ]);
  expect(shared).toBe(`Shared by Dana\n\n${privately}`);
});

test("the guide's bot runs on the guide's stand-ins, and remembers both of two questions that come at once", async () => {
  const code = `${readFileSync(join(folder, "bot.js"), "utf8").replace("./app.js", "./guide-app.js")}
    import { sandbox } from "./guide-app.js";
    const first = sandbox.say({ user: "U0DANA", channel: "C0GENERAL", text: "Hi" });
    const next = () => sandbox.say({ user: "U0SAM", channel: "C0GENERAL", text: "And?", threadTs: first.ts });
    await Promise.allSettled([first, { ...next(), user: "U0BOT" }, next(), next()].map(onMention));
    console.log(sandbox.posts.map(({ shown }) => parseInt(shown)).join());
    await gate.close().then(sandbox.close);`;
  expect(await run(code, {})).toBe("1,3,5\n");
});

test("the host that takes each step keeps a session for a colleague, and drops it for a guest who may not have it", async () => {
  const slack = await trial();
  slack.leave("C0FRONT", "U0LEE");
  const code = `${OPEN} import { reply } from "./steps.js";
    const saved = await reply(gate, "U0DANA", "C0GENERAL", "${slack.links.public}");
    console.log((await reply(gate, "U0SAM", "C0GENERAL", "And?", saved)).task === saved.task);
    console.log((await reply(gate, "U0LEE", "D0LEE", "Repeat it", saved)).task === saved.task);`;
  expect(await run(code, slack.env)).toBe("true\nfalse\n");
  expect(slack.posts.map(({ shown }) => shown.includes("Do we ship"))).toEqual([true, true, false]);
});

test("the host that takes each step keeps its session while Slack is busy, and says so", async () => {
  const { env, sandbox } = await world({ env: { READGATE_MAX_WAIT_SECONDS: "0" } });
  const begin = `${OPEN} await (await gate.openRun({ requester: "U0DANA", origin: "direct", task: "first" })).resolveReferences("${SAMPLE.thread.link}");`;
  await run(begin, env);
  sandbox.inject({ method: "users.info", retryAfterSeconds: 1 });
  const code = `${OPEN} import { reply } from "./steps.js";
    console.log((await reply(gate, "U0DANA", "direct", "And?", { task: "first" })).task);`;
  expect(await run(code, env)).toMatch(/^told: Slack is busy.*\nfirst\n$/);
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
  const posts = [];
  const { env, data, sandbox } = await world({ onPost: (post) => posts.push(post) });
  data.addScope(sandbox.botToken, "chat:write");
  const ts = `${Math.floor(Date.now() / 1000) - 60}.000100`;
  data.addMessage("C0FRONT", { user: "U0SAM", ts, text: "The cache has shipped." });
  data.addMessage("C0SECRET", { user: "U0DANA", ts, text: "Bluebird is signed." });
  const code = `${OPEN} import { postDigest } from "./digest.js"; await postDigest(gate, "U0DANA", ["C0FRONT", "C0SECRET"], "C0GENERAL");`;
  await run(code, env);
  expect(posts).toMatchObject([
    { params: { channel: "C0GENERAL" }, shown: expect.stringContaining("The cache has shipped") },
  ]);
  expect(posts[0].shown).not.toContain("Bluebird");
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
    if (!found.url.includes("/@slack/") && /rejectRateLimitedCalls|CREATE TABLE runs/.test(code)) throw new Error("The server was loaded.");
    return found;
  };`;
  writeFileSync(join(folder, "refuse.js"), refuse);
  const code = `(await import("node:module")).register("./refuse.js", import.meta.url);
    const { gate, delegate } = await import("./bridge.js");
    const asker = { requester: "U0DANA", origin: "direct" };
    await delegate(asker, "Fix it.");
    const read = await gate.openRun(asker);
    await read.resolveReferences("${SAMPLE.secret.link}");
    await delegate({ ...asker, task: read.task }, "Fix Bluebird.");
    await (await import("slack-readgate")).openReadgate().catch((error) => console.log(error.message));`;
  expect(await run(code, { READGATE_URL: url, READGATE_HOST_KEY: HOST_KEY })).toMatch(
    /^started: Fix it\. READGATE_URL,READGATE_RUN_KEY\ntold: That can't go in a pull request\.\nThe server was loaded\.\n$/,
  );
});

test("the host on raw MCP resolves, reads and checks", async () => {
  const { env, posts } = await trial();
  await run('import "./mcp.js";', env);
  expect(posts[0].shown.match(/Do we ship/g)).toHaveLength(2);
});
