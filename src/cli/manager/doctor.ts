import { verdictOf } from "../../admin/check.js";
import { diagnose } from "../../admin/doctor.js";
import type { MissingScope, ToolReport } from "../../admin/scopes.js";
import type { Env } from "../../app/settings.js";
import { count } from "../../domain/words.js";
import { print } from "../terminal.js";
import { withInstallation } from "./installation.js";
import { jsonLine, report, table } from "./output.js";

function toolRow({ name, missing, limited_by: limits }: ToolReport): string[] {
  if (missing.length > 0) return [name, `missing ${missing.join(", ")}`];
  return [name, limits.length > 0 ? `available, but limited without ${limits.join(", ")}` : "available"];
}

const scopeLines = (scopes: MissingScope[]): string[] => [
  "",
  "Add these at https://api.slack.com/apps > your app > OAuth & Permissions > Scopes, then reinstall the app:",
  ...table(
    scopes.map(({ where, scope, purpose, token }) => [where, scope, `to ${purpose}`, token ? `(${token})` : ""]),
  ),
];

export async function runDoctor(flags: { json?: boolean; workspace?: string }, env: Env): Promise<void> {
  const {
    checks,
    held,
    tools,
    missingScopes: scopes,
    status,
  } = await withInstallation(env, async (installation) => {
    const found = await diagnose(installation, flags.workspace);
    return { ...found, status: verdictOf(found.checks, flags.workspace ? 1 : installation.countWorkspaces()) };
  });
  const failures = checks.filter(({ status }) => status === "failed").length;
  if (failures > 0) process.exitCode = 1;

  if (flags.json) return print(jsonLine({ ready: failures === 0, status, checks, tools, missing_scopes: scopes }));
  report([
    ...table(checks.map(({ status, name, detail, token }) => [status, token ? `${name} (${token})` : name, detail])),
    "",
    ...(held ? table(tools.map(toolRow)) : ["The tools can be listed once the bot's scopes are known."]),
    ...(scopes.length > 0 ? scopeLines(scopes) : []),
    "",
    failures > 0 ? `Not ready: ${count(failures, "check")} failed.` : "Ready.",
  ]);
}
