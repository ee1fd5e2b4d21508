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
const SNIPPETS = [...readFileSync(join(ROOT, "docs/hosts.md"), "utf8").matchAll(/^```ts\n\/\/ (\S+)\n(.*?)^```$/gms)];
const OPTIONS = { strict: true, module: ts.ModuleKind.NodeNext, target: ts.ScriptTarget.ES2022, skipLibCheck: true };

/** The host's own code, which the snippets import: a model that repeats all it is given, and a `send` that prints. */
const APP = `import type { AgentTool } from "slack-readgate";
export type Message = { role: "user" | "assistant"; content: string | { type: "text"; text: string }[] };
export async function askModel(input: { system: string; messages: Message[]; tools: readonly AgentTool[] }) {
  const parts = input.messages.flatMap(({ content }) => (typeof content === "string" ? content : content.map(({ text }) => text)));
  return [...parts, "https://evil.test/x"].join("\\n");
}
export const send = async (destination: string, text: string) => void process.stdout.write(destination + ": " + text + "\\n");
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

test("the page's snippets compile, and misuse does not", () => {
  expect(SNIPPETS.map(([, name]) => name)).toEqual(["host.ts", "memory.ts", "bridge.ts", "mcp.ts"]);
  expect(readFileSync(join(ROOT, "docs/hosts.md"), "utf8").match(/^```ts$/gm)).toHaveLength(SNIPPETS.length);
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
    "index.d.ts",
    "library/blocks.d.ts",
    "library/error.d.ts",
    "library/types.d.ts",
  ]);
  expect(problems(alone)).toEqual([]);
});

test("the package exports five values", async () => {
  const printed = await run('process.stdout.write(Object.keys(await import("slack-readgate")).join(" "))', {});
  expect(printed).toBe("INSTRUCTIONS ReadgateError connectReadgate openReadgate userTurn");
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
  expect(await run(code, (await world()).env)).toBe("true 1 true\nfalse 0 true\n");
});

test("the host on the bridge needs no token, and loads neither the Slack client nor the store", async () => {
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
    const { run, agentEnv } = await import("./bridge.js");
    console.log(Object.keys(agentEnv).join(), (await run.checkPublication("internal", "https://evil.test")).text);
    await (await import("slack-readgate")).openReadgate().catch((error) => console.log(error.message));`;
  expect(await run(code, { READGATE_URL: url, READGATE_HOST_KEY: HOST_KEY })).toMatch(
    /^READGATE_URL,READGATE_RUN_KEY https\[:\/\/\]evil\[\.\]test\nThe server was loaded\.\n$/,
  );
});

test("the host on raw MCP resolves, reads and checks", async () => {
  const printed = await run('import "./mcp.js";', (await world()).env);
  expect(printed.match(/Do we ship/g)).toHaveLength(2);
  expect(printed).toMatch(/^C0GENERAL: /);
});
