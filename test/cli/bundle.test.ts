import { existsSync, mkdtempSync, readdirSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { readgate } from "../support/command.js";
import { docx, JAPANESE_PAGE, pdf } from "../support/documents.js";
import { xlsx } from "../support/office.js";
import { overStdio, world } from "../support/server.js";

/** A text that only that part's code holds. */
const PARTS = {
  "Slack client": "rejectRateLimitedCalls",
  store: "CREATE TABLE runs",
  "MCP SDK": "notifications/initialized",
  ajv: "must NOT have additional properties",
  "zod's languages": "Ongeldige invoer",
  "Markdown parser": "Parser rule not found",
  sandbox: "xoxb-sandbox-bot",
  commander: "commander.helpDisplayed",
  "sign-in": "readgate_browser",
  console: "readgate_console",
};

/** The parts that a command loads, by V8's own list of its scripts. */
async function loadedBy(args: string[], env: Record<string, string>) {
  const folder = mkdtempSync(join(tmpdir(), "readgate-loaded-"));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  const { stderr } = await readgate(args, { ...env, NODE_V8_COVERAGE: folder });
  const code = readdirSync(folder)
    .flatMap((file) => JSON.parse(readFileSync(join(folder, file), "utf8")).result)
    .filter(({ url }) => url.startsWith("file:"))
    .map(({ url }) => readFileSync(new URL(url), "utf8"))
    .join("\n");
  return { stderr, parts: Object.keys(PARTS).filter((part) => code.includes(PARTS[part])) };
}

test("call loads nothing of the server", async () => {
  const { sandbox } = await world();
  const env = { READGATE_URL: new URL(sandbox.apiUrl).origin, READGATE_RUN_KEY: "rgk_unknown" };
  const { stderr, parts } = await loadedBy(["call", "slack_emoji"], env);
  expect(stderr).toContain("HTTP 404");
  expect(parts).toEqual(["commander"]);
});

test("stdio loads only what it serves with", async () => {
  const { env } = await world();
  expect(await loadedBy(["stdio", "--host"], env)).toEqual({
    stderr: "",
    parts: ["Slack client", "store", "MCP SDK", "commander"],
  });
});

test("the bundle ships the licences of the packages in it", () => {
  const licences = readFileSync(new URL("../../dist/bundle/LICENSES.txt", import.meta.url), "utf8");
  for (const name of ["@slack/web-api", "commander", "zod"]) {
    expect(licences).toMatch(new RegExp(`^==== ${name} .*\\n\\n[^=]*Permission is hereby granted`, "m"));
  }
  expect(licences).toMatch(/^==== @modelcontextprotocol\/server .*\n\n[^=]*Apache License/m);
});

const built = (file: string) => readFileSync(join("dist", file), "utf8");

/** The built files that `entries` lead to, by any kind of import. */
function reachedFrom(entries: string[]) {
  const reached = new Set(entries);
  for (const file of reached) {
    for (const [, path] of built(file).matchAll(/(?:from|import)\s*\(?\s*"(\.[^"]+)"/g)) {
      const target = join(dirname(file), path.replaceAll("\\\n", ""));
      if (existsSync(join("dist", target))) reached.add(target);
    }
  }
  return [...reached];
}

test("the package holds no script that nothing leads to", () => {
  const { bin, exports, imports } = JSON.parse(readFileSync("package.json", "utf8"));
  const entries = [...JSON.stringify([bin, exports, imports]).matchAll(/dist\/([^"]+\.js)"/g)].map(([, path]) => path);
  const scripts = readdirSync("dist", { recursive: true }).filter((file) => file.endsWith(".js"));
  expect(scripts.sort()).toEqual(reachedFrom(entries).sort());
});

test("nothing that the library can load holds the command's parser", () => {
  const code = reachedFrom(["index.js"]).map(built).join("\n");
  expect([code.includes(PARTS.store), code.includes(PARTS.commander)]).toEqual([true, false]);
});

test("the built command finds its document worker, and the character maps", async () => {
  const { env, data } = await world();
  const run = await (await overStdio(env)).open({ scope: "workspace" });
  for (const [name, content] of Object.entries({
    "a.pdf": pdf([JAPANESE_PAGE]),
    "a.docx": docx(["日本"]),
    "a.xlsx": xlsx({ A: [["日本"]] }),
  })) {
    const file = data.addFile({ name, content });
    const ts = data.addMessage("C0FRONT", { user: "U0DANA", text: "", files: [file] });
    expect((await run.read("slack_file", { channel: "C0FRONT", ts, file })).text).toContain("日本");
  }
});
