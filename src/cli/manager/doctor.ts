import type { Env } from "../../app/settings.js";
import { count } from "../../quote/text.js";
import { print } from "../terminal.js";
import { badSettings, checkSettings, checkSlack, checkStore } from "./checks.js";
import { jsonLine, report, table } from "./output.js";
import { type MissingScope, missingScopes, type ToolReport, toolReports } from "./scope-report.js";

function toolRow({ name, missing, limited_by: limits }: ToolReport): string[] {
  if (missing.length > 0) return [name, `missing ${missing.join(", ")}`];
  return [name, limits.length > 0 ? `available, but limited without ${limits.join(", ")}` : "available"];
}

const scopeLines = (scopes: MissingScope[]): string[] => [
  "",
  "Add these at https://api.slack.com/apps > your app > OAuth & Permissions > Scopes, then reinstall the app:",
  ...table(scopes.map(({ where, scope, purpose }) => [where, scope, `to ${purpose}`])),
];

export async function runDoctor(flags: { json?: boolean }, env: Env): Promise<void> {
  const bad = await badSettings(env);
  // The store first: SQLite blocks while it waits for a lock, and that would count against Slack's deadlines.
  const store = await checkStore(env);
  const slack = await checkSlack(env, bad);
  const checks = [...checkSettings(bad), ...slack.checks, ...store];
  const tools = toolReports(slack.held);
  const scopes = slack.held ? missingScopes(slack.held) : [];
  const failures = checks.filter(({ status }) => status === "failed").length;
  if (failures > 0) process.exitCode = 1;

  if (flags.json) return print(jsonLine({ ready: failures === 0, checks, tools, missing_scopes: scopes }));
  report([
    ...table(checks.map(({ status, name, detail }) => [status, name, detail])),
    "",
    ...(slack.held ? table(tools.map(toolRow)) : ["The tools can be listed once the bot's scopes are known."]),
    ...(scopes.length > 0 ? scopeLines(scopes) : []),
    "",
    failures > 0 ? `Not ready: ${count(failures, "check")} failed.` : "Ready.",
  ]);
}
