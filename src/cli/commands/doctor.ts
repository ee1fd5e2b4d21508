import type { Command } from "commander";
import { check, verdictOf } from "../../admin/check.js";
import type { Installation } from "../../admin/installation.js";
import { type Finding, probeSlack } from "../../admin/probe.js";
import type { MissingSlackScope, ToolReport } from "../../admin/slack-scopes.js";
import { storeChecks } from "../../admin/store-checks.js";
import { attempt } from "../../domain/result.js";
import { count } from "../../domain/words.js";
import { type ManagerFlags, withInstallation } from "../manager.js";
import { example, workspaceOption } from "../options.js";
import { paragraphs, report, table } from "../output.js";

function toolRow({ name, missing, limited_by: limits }: ToolReport): string[] {
  if (missing.length > 0) return [name, `missing ${missing.join(", ")}`];
  return [name, limits.length > 0 ? `available, but limited without ${limits.join(", ")}` : "available"];
}

const slackScopeLines = (missing: MissingSlackScope[]): string[] => [
  "Add these at https://api.slack.com/apps > your app > OAuth & Permissions > Scopes, then reinstall the app:",
  ...table(
    missing.map(({ where, scope, purpose, token }) => [where, scope, `to ${purpose}`, token ? `(${token})` : ""]),
  ),
];

async function runDoctor(installation: Installation, flags: ManagerFlags): Promise<void> {
  const { workspace } = flags;
  // The store comes first: a migration holds up the process, and that would count against Slack's deadlines.
  const opened = await attempt(async () => {
    const isNew = await installation.createStore();
    return storeChecks(await installation.store(), workspace, Date.now(), isNew);
  });
  const stored = opened.ok ? opened.value : [check("store", "failed", opened.error.message)];
  const { held, tools, missingScopes, ...slack } = await installation.checkSlack(workspace);
  const checks = [...slack.checks, ...(await installation.checkSignIn()), ...stored];
  const status = verdictOf(checks, workspace ? 1 : installation.countWorkspaces());
  const failures = checks.filter(({ status }) => status === "failed").length;
  if (failures > 0) process.exitCode = 1;

  const lines = paragraphs(
    table(checks.map(({ status, name, detail, token }) => [status, token ? `${name} (${token})` : name, detail])),
    held ? table(tools.map(toolRow)) : ["The tools can be listed once the bot's scopes are known."],
    missingScopes.length > 0 && slackScopeLines(missingScopes),
    [failures > 0 ? `Not ready: ${count(failures, "check")} failed.` : "Ready."],
  );
  report(flags, { ready: failures === 0, status, checks, tools, missing_scopes: missingScopes }, lines);
}

function findingRows({ status, unsafe, assumption, meaning }: Finding): string[][] {
  const label = unsafe ? "UNSAFE" : status.replace("_", " ");
  return [[label, assumption], ...(meaning ? [["", `  ${meaning}`]] : [])];
}

async function runProbe(installation: Installation, channel: string, flags: ManagerFlags): Promise<void> {
  const probed = await probeSlack(installation, channel, flags.workspace);
  const { findings, grid, lookups_ms: lookupsMs } = probed;
  const isUnsafe = findings.some(({ unsafe }) => unsafe);
  if (isUnsafe) process.exitCode = 1;

  const total = (wanted: Finding["status"]): number => findings.filter(({ status }) => status === wanted).length;
  report(flags, probed, [
    ...table(findings.flatMap(findingRows)),
    "",
    `Enterprise Grid: ${grid ? "yes" : "no"}. Lookups in ms: ${lookupsMs.join(" ") || "none"}.`,
    `${total("held")} held, ${total("differed")} differed, ${total("not_tried")} could not be tried.`,
    ...(isUnsafe ? ["Do not rely on readgate in this workspace until the UNSAFE finding is understood."] : []),
    "This report holds no text, name or id, and is safe to share.",
  ]);
}

export function declare(command: Command): void {
  command
    .description(
      "Check the settings, both credentials, the workspace and the store, and list each tool as available or missing a scope. The store is created if there is none. Exits with 1 when links cannot be resolved.",
    )
    .option("--probe <channel>", "instead, try what readgate assumes of Slack, with reads of this channel (id or name)")
    .addOption(workspaceOption("only this workspace; otherwise all, or with --probe the first"))
    .option("--json", "print one JSON object")
    .addHelpText("after", example("readgate doctor --env-file readgate.env", "readgate doctor --probe general"))
    .action(({ probe, ...flags }: ManagerFlags & { probe?: string }) =>
      withInstallation((opened) => (probe === undefined ? runDoctor(opened, flags) : runProbe(opened, probe, flags))),
    );
}
