import { createReadStream } from "node:fs";
import type { Command } from "commander";
import { BadValue } from "../../admin/input.js";
import type { Installation, ManagerStore } from "../../admin/installation.js";
import { RuleLookups } from "../../admin/rule-lookups.js";
import { entryWarnings, warningLine } from "../../admin/rule-warnings.js";
import { type Applied, applyRules, rulesHistory, type ShownRules, showRules } from "../../admin/rules.js";
import { MAX_RULES_BYTES, readRulesFile } from "../../admin/rules-file.js";
import { countReversed, type Reversal, type Trial, tryRules } from "../../admin/try-rules.js";
import { chooseWorkspace, unknownWorkspaceWarning } from "../../admin/workspaces.js";
import { SetupError, UsageError } from "../../domain/result.js";
import type { ManagerRules } from "../../domain/rules.js";
import { count } from "../../domain/words.js";
import {
  authorJson,
  authorPhrase,
  type ManagerFlags,
  noteOf,
  subcommand,
  withChangeFlags,
  withInstallation,
} from "../manager.js";
import { example, expectingNumber, parseCount, workspaceOption } from "../options.js";
import { jsonLine, paragraphs, report, table } from "../output.js";
import { print, readUpTo, warn } from "../terminal.js";

const MAX_PROBLEMS_SHOWN = 20;
const MAX_ROWS = 40;
const MAX_PEOPLE = 3;
const FILE = "a JSON file of rules, or - for standard input";

const parseVersion = expectingNumber(/^\d{1,9}$/, "a version's number, as `readgate rules history` shows it");
const indented = (lines: string[]): string[] => lines.map((line) => `  ${line}`);

type RulesFlags = ManagerFlags & { basedOn?: number; last?: number };

const inWorkspace = (
  flags: RulesFlags,
  use: (installation: Installation, workspace: string) => Promise<void>,
): Promise<void> =>
  withInstallation(async (installation) => use(installation, await chooseWorkspace(installation, flags.workspace)));

async function rulesIn(file: string): Promise<ManagerRules> {
  const bytes = await readUpTo(file === "-" ? process.stdin : createReadStream(file), MAX_RULES_BYTES).catch(
    (cause) => {
      throw new UsageError(`${file} cannot be read. Check its path and permissions.`, { cause });
    },
  );
  const read = readRulesFile(bytes);
  if (read.ok) return read.value;
  for (const { line, column, field, message } of read.error.slice(0, MAX_PROBLEMS_SHOWN)) {
    warn(`${file}${line ? `:${line}:${column}` : ""}: ${field ? `${field}: ` : ""}${message}.`);
  }
  throw new UsageError(`${count(read.error.length, "problem")} in ${file}. The rules in force stay as they are.`);
}

/** That version of the rules, or without one the rules in force. */
async function rulesAt(store: ManagerStore, workspace: string, version?: number): Promise<ShownRules> {
  const found = await showRules(store, workspace, version);
  if (version === undefined || found.version === version) return found;
  throw new BadValue("version", `${workspace} has no version ${version}. Its newest is ${found.version}`);
}

const runShow = (asked: number | undefined, flags: RulesFlags): Promise<void> =>
  inWorkspace(flags, async (installation, workspace) => {
    const store = await installation.store();
    const { version, rules, ...author } = await rulesAt(store, workspace, asked);
    const warning = await unknownWorkspaceWarning(store, flags.workspace);
    if (warning) warn(warning);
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

function cellsOf({ count: decisions, outcome, to, source = "-", name, destination, requesters }: Reversal): string[] {
  const others = requesters.length - MAX_PEOPLE;
  const people = `${requesters.slice(0, MAX_PEOPLE).join(", ")}${others > 0 ? ` and ${others} more` : ""}`;
  return [String(decisions), outcome, to, name ? `${source} #${name}` : source, destination, people];
}

function trialLines(trial: Trial, workspace: string): string[] {
  const { version, differences, replayed, changed, notReplayed, warnings } = trial;
  const [refused, allowed] = [countReversed(trial, "refused"), countReversed(trial, "allowed")];
  const header = ["COUNT", "WOULD BE", "BY RULE", "SOURCE", "DESTINATION", "REQUESTERS"];
  const unlisted = changed.length - MAX_ROWS;
  return paragraphs(
    [
      `Against version ${version} of the rules of ${workspace}:`,
      ...indented(differences.length > 0 ? differences : ["no difference"]),
    ],
    [
      `Replayed ${count(replayed, "decision")} of the last 7 days: ${refused} more would be refused, and ${allowed} more allowed.`,
      ...notReplayed.map((row) => `Not replayed, ${count(row.count, "decision")}: ${row.why}.`),
    ],
    changed.length > 0 && [
      ...table([header, ...changed.slice(0, MAX_ROWS).map(cellsOf)]),
      ...(unlisted > 0 ? [`And ${count(unlisted, "more row")}, which --json lists.`] : []),
    ],
    warnings.map((warning) => `Warning: ${warning}`),
    ["Nothing was changed. `readgate rules apply` puts these rules in force."],
  );
}

async function runTry(file: string, flags: RulesFlags): Promise<void> {
  const rules = await rulesIn(file);
  await inWorkspace(flags, async (installation, workspace) => {
    const trial = await tryRules(installation, workspace, rules);
    const { notReplayed, ...rest } = trial;
    report(flags, { workspace, ...rest, not_replayed: notReplayed }, trialLines(trial, workspace));
  });
}

function reportApplied(flags: RulesFlags, workspace: string, applied: Applied): void {
  const { version, differences, replaced, warning } = applied;
  if (warning) warn(warning);
  const changed = differences.length > 0;
  const done = [
    `Applied version ${version} of the rules of ${workspace}. Servers obey on their next call.`,
    ...indented(differences),
    ...(replaced.version > 0 ? [`It replaces version ${replaced.version}, ${authorPhrase(replaced)}`] : []),
  ];
  const needless = [`Nothing changed: ${workspace} has these rules already, as version ${version}.`];
  report(flags, { workspace, version, changed, differences }, changed ? done : needless);
}

async function runApply(file: string, flags: RulesFlags): Promise<void> {
  const rules = await rulesIn(file);
  await inWorkspace(flags, async (installation, workspace) => {
    const lookups = new RuleLookups(installation, workspace);
    const note = { ...noteOf(flags), basedOn: flags.basedOn };
    reportApplied(flags, workspace, await applyRules(installation, workspace, rules, note, lookups));
    // A mistyped name would deny nothing in silence. It is looked for last, so that a slow Slack does not delay the rules.
    const warnings = await entryWarnings(rules, lookups);
    for (const warning of warnings.ok ? warnings.value : []) warn(warningLine(warning));
  });
}

const runRestore = (version: number, flags: RulesFlags): Promise<void> =>
  inWorkspace(flags, async (installation, workspace) => {
    const { rules } = await rulesAt(await installation.store(), workspace, version);
    if (rules === "unreadable") throw new BadValue("version", `version ${version} cannot be read`);
    const reason = flags.reason?.trim() || `Restores version ${version}`;
    const note = { ...noteOf(flags), reason, basedOn: flags.basedOn };
    reportApplied(flags, workspace, await applyRules(installation, workspace, rules, note));
  });

const runHistory = (flags: RulesFlags): Promise<void> =>
  inWorkspace(flags, async ({ store }, workspace) => {
    const versions = await rulesHistory(await store(), workspace, flags.last ?? Number.MAX_SAFE_INTEGER - 1);
    if (versions.length === 0) warn(`No rules were ever applied to ${workspace}.`);
    for (const { version, rules, differences, ...author } of versions.reverse()) {
      const json = {
        workspace,
        version,
        ...authorJson(author),
        differences,
        rules: rules === "unreadable" ? null : rules,
      };
      report(flags, json, [`Version ${version}, ${authorPhrase(author)}`, ...indented(differences)]);
    }
  });

export function declare(rules: Command): void {
  rules
    .description("The manager's rules: one JSON document for each workspace, kept in the store with its history.")
    .addHelpText(
      "after",
      example(
        "readgate rules show > rules.json",
        "readgate rules try rules.json",
        "readgate rules apply rules.json --reason 'Keep #hr out'",
      ),
    );
  const whose = "whose rules; needed only where there are several";
  const add = (name: string, description: string, ...examples: string[]): Command =>
    subcommand(rules, name, description, ...examples).addOption(workspaceOption(whose));
  const changing = (command: Command): Command =>
    withChangeFlags(command).option("--based-on <version>", "only if this version is still the newest", parseVersion);

  add("show", "print the rules in force, or an earlier version", "show > rules.json", "show 3")
    .argument("[version]", "an earlier version; 0 is the defaults", parseVersion)
    .action(runShow);
  add("try", "replay the last week's decisions under a file's rules; it changes nothing", "try rules.json")
    .argument("<file>", FILE)
    .action(runTry);
  changing(add("apply", "make a file's rules the rules in force", "apply rules.json --reason 'Keep #hr out'"))
    .argument("<file>", FILE)
    .action(runApply);
  add("history", "list each version, with who applied it and what it changed", "history --last 5")
    .option("--last <count>", "only this many of the newest", parseCount)
    .action(runHistory);
  changing(add("restore", "apply an earlier version again, as a new one", "restore 3 --reason 'Too strict'"))
    .argument("<version>", "the version; 0 is the defaults", parseVersion)
    .action(runRestore);
}
