import { createReadStream } from "node:fs";
import type { Installation } from "../../admin/installation.js";
import { type Applied, applyRules, restoreRules, rulesHistory, rulesVersion, showRules } from "../../admin/rules.js";
import { MAX_RULES_BYTES, readRulesFile } from "../../admin/rules-file.js";
import { TrialLookups } from "../../admin/trial-lookups.js";
import { warningsOn } from "../../admin/try-rules.js";
import { chooseWorkspace, unknownWorkspaceWarning } from "../../admin/workspaces.js";
import type { Env } from "../../app/settings.js";
import { SetupError, UsageError } from "../../domain/result.js";
import type { ManagerRules } from "../../domain/rules.js";
import { count } from "../../domain/words.js";
import { readUpTo } from "../input.js";
import { print, warn } from "../terminal.js";
import { authorJson, authorPhrase, type ChangeFlags, noteOf, orUsageError } from "./change.js";
import { withInstallation } from "./installation.js";
import { jsonLine, report } from "./output.js";

const MAX_PROBLEMS_SHOWN = 20;

export interface RulesFlags extends ChangeFlags {
  workspace?: string;
  basedOn?: number;
  last?: number;
}

async function readBytes(file: string): Promise<Buffer> {
  try {
    return await readUpTo(file === "-" ? process.stdin : createReadStream(file), MAX_RULES_BYTES);
  } catch (cause) {
    throw new UsageError(`${file} cannot be read. Check its path and permissions.`, { cause });
  }
}

export async function rulesIn(file: string): Promise<ManagerRules> {
  const read = readRulesFile(await readBytes(file));
  if (read.ok) return read.value;
  for (const { line, column, field, message } of read.error.slice(0, MAX_PROBLEMS_SHOWN)) {
    warn(`${file}${line ? `:${line}:${column}` : ""}: ${field ? `${field}: ` : ""}${message}.`);
  }
  throw new UsageError(`${count(read.error.length, "problem")} in ${file}. The rules in force stay as they are.`);
}

export const inWorkspace = (
  { workspace }: RulesFlags,
  env: Env,
  use: (installation: Installation, workspace: string) => Promise<void>,
): Promise<void> =>
  withInstallation(env, async (installation) => use(installation, await chooseWorkspace(installation, workspace)));

export const runShowRules = (asked: number | undefined, flags: RulesFlags, env: Env): Promise<void> =>
  inWorkspace(flags, env, async (installation, workspace) => {
    const { version, rules, ...author } =
      asked === undefined
        ? await showRules(installation, workspace)
        : orUsageError(await rulesVersion(installation, workspace, asked));
    for (const warning of flags.workspace ? await unknownWorkspaceWarning(installation, workspace) : []) warn(warning);
    if (rules === "unreadable") {
      throw new SetupError(
        `Version ${version} of the rules of ${workspace} cannot be read. While it is the newest, everything is refused. Run \`readgate rules apply\` or \`readgate rules restore\`.`,
      );
    }
    if (flags.json) return print(jsonLine({ workspace, version, ...authorJson(author), rules }));
    // The document stands alone on stdout, so that it can be saved, edited and applied.
    print(JSON.stringify(rules, null, 2));
    warn(`The rules of ${workspace}, version ${version}, ${version === 0 ? "the defaults" : authorPhrase(author)}`);
  });

function reportApplied(
  { version, differences, replaced, warning }: Applied,
  workspace: string,
  flags: RulesFlags,
): void {
  if (warning) warn(warning);
  const changed = differences.length > 0;
  if (flags.json) print(jsonLine({ workspace, version, changed, differences }));
  else if (!changed) report([`Nothing changed: ${workspace} has these rules already, as version ${version}.`]);
  else {
    report([
      `Applied version ${version} of the rules of ${workspace}. Servers obey on their next call.`,
      ...differences.map((line) => `  ${line}`),
      ...(replaced.version > 0 ? [`It replaces version ${replaced.version}, ${authorPhrase(replaced)}`] : []),
    ]);
  }
}

export async function runApplyRules(file: string, flags: RulesFlags, env: Env): Promise<void> {
  const rules = await rulesIn(file);
  await inWorkspace(flags, env, async (installation, workspace) => {
    const applied = await applyRules(installation, workspace, rules, noteOf(flags, env), flags.basedOn);
    reportApplied(orUsageError(applied), workspace, flags);
    // Afterwards, so that a slow Slack does not hold the rules back. A mistyped name would otherwise deny nothing in silence.
    const lookups = await TrialLookups.open(installation, workspace);
    for (const warning of lookups.failure ? [] : await warningsOn(rules, lookups)) warn(warning);
  });
}

export const runRestoreRules = (version: number, flags: RulesFlags, env: Env): Promise<void> =>
  inWorkspace(flags, env, async (installation, workspace) => {
    const applied = await restoreRules(installation, workspace, version, noteOf(flags, env), flags.basedOn);
    reportApplied(orUsageError(applied), workspace, flags);
  });

export const runRulesHistory = (flags: RulesFlags, env: Env): Promise<void> =>
  inWorkspace(flags, env, async (installation, workspace) => {
    const versions = (await rulesHistory(installation, workspace, flags.last ?? Number.MAX_SAFE_INTEGER - 1)).reverse();
    if (versions.length === 0) warn(`No rules were ever applied to ${workspace}.`);
    for (const { version, rules, differences, ...author } of versions) {
      const document = rules === "unreadable" ? null : rules;
      if (flags.json) print(jsonLine({ workspace, version, ...authorJson(author), differences, rules: document }));
      else report([`Version ${version}, ${authorPhrase(author)}`, ...differences.map((line) => `  ${line}`)]);
    }
  });
