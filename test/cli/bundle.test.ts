import { mkdtempSync, readdirSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { readgate } from "../support/command.js";
import { world } from "../support/server.js";

/** A text that only that part's code holds. */
const PARTS = {
  "Slack client": "rejectRateLimitedCalls",
  store: "CREATE TABLE runs",
  "MCP SDK": "notifications/initialized",
  ajv: "must NOT have additional properties",
  "zod's languages": "Ongeldige invoer",
  sandbox: "xoxb-sandbox-bot",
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
  expect(parts).toEqual([]);
});

test("stdio loads only what it serves with", async () => {
  const { env } = await world();
  expect(await loadedBy(["stdio", "--host"], env)).toEqual({ stderr: "", parts: ["Slack client", "store", "MCP SDK"] });
});

test("the bundle ships the licences of the packages in it", () => {
  const licences = readFileSync(new URL("../../dist/bundle/LICENSES.txt", import.meta.url), "utf8");
  for (const name of ["@modelcontextprotocol/sdk", "@slack/web-api", "commander", "zod"]) {
    expect(licences).toMatch(new RegExp(`^==== ${name} .*\\n\\n[^=]*Permission is hereby granted`, "m"));
  }
});
