import type { Author, RulesVersion } from "../domain/controls.js";
import { ok } from "../domain/result.js";
import { coveredByName, DEFAULT_RULES, hasNameEntries, type ManagerRules } from "../domain/rules.js";
import { authorOf, type ChangeNote } from "./author.js";
import type { Installation } from "./installation.js";
import { type Checked, problem } from "./problem.js";
import { checkRules } from "./rules-file.js";
import { TrialLookups } from "./trial-lookups.js";
import { unknownWorkspaceWarning } from "./workspaces.js";

/** Version 0 is the defaults, which have no author. */
export type ShownRules = Pick<RulesVersion, "version" | "rules"> & Partial<Author>;

export interface Applied {
  version: number;
  /** Empty when these rules were in force already. No version is added then. */
  differences: string[];
  /** The version that was in force before. */
  replaced: ShownRules;
  warning?: string;
}

const NO_RULES: ShownRules = { version: 0, rules: DEFAULT_RULES };

/** The rules in force. */
export async function showRules(installation: Installation, workspace: string): Promise<ShownRules> {
  const [newest] = await (await installation.store()).store.rulesHistory(workspace, 1);
  return newest ?? NO_RULES;
}

export async function rulesVersion(
  installation: Installation,
  workspace: string,
  version: number,
): Promise<Checked<ShownRules>> {
  const [found = NO_RULES] = await (await installation.store()).store.rulesHistory(workspace, 1, version);
  if (found.version === version) return ok(found);
  return problem("version", `${workspace} has no version ${version}. Its newest is ${found.version}`);
}

/** What changes from one set of rules to another, a line for each change. */
export function differences(from: ShownRules["rules"], to: ShownRules["rules"]): string[] {
  if (to === "unreadable") return ["unreadable"];
  if (from === "unreadable") return ["replaces unreadable rules", ...differences(DEFAULT_RULES, to)];
  return (Object.keys(DEFAULT_RULES) as (keyof ManagerRules)[]).flatMap((field) => {
    const [before, after] = [from[field], to[field]];
    if (!Array.isArray(before) || !Array.isArray(after)) return before === after ? [] : `${field}: now ${after}`;
    const only = (verb: string, entries: string[], others: string[]): string[] => {
      const left = [...new Set(entries)].filter((entry) => !others.includes(entry));
      return left.length > 0 ? [`${field}: ${verb} ${left.join(", ")}`] : [];
    };
    return [...only("added", after, before), ...only("removed", before, after)];
  });
}

/** The `most` newest versions, newest first, each with what it changed. */
export async function rulesHistory(
  installation: Installation,
  workspace: string,
  most: number,
): Promise<(RulesVersion & { differences: string[] })[]> {
  const versions = await (await installation.store()).store.rulesHistory(workspace, most + 1);
  return versions.slice(0, most).map((one, index) => ({
    ...one,
    differences: differences((versions[index + 1] ?? NO_RULES).rules, one.rules),
  }));
}

function movedOn({ version, by }: ShownRules): Checked<never> {
  const now = `the rules are now at version ${version}${by ? `, applied by ${by}` : ""}`;
  return problem("basedOn", `${now}. Look at them, add your change to them, and apply again`);
}

/** Makes these the rules in force. With `basedOn`, only if that is still the version in force. */
export async function applyRules(
  installation: Installation,
  workspace: string,
  document: ManagerRules,
  note: ChangeNote,
  basedOn?: number,
): Promise<Checked<Applied>> {
  const author = authorOf(note);
  if (!author.ok) return author;
  // Checked whoever the caller is: stored rules that do not parse would refuse everything.
  const rules = checkRules(document);
  if (!rules.ok) return rules;

  const replaced = await showRules(installation, workspace);
  if ((basedOn ?? replaced.version) !== replaced.version) return movedOn(replaced);
  const changed = differences(replaced.rules, rules.value);
  if (changed.length === 0) return ok({ version: replaced.version, differences: [], replaced });
  const [warning] = await unknownWorkspaceWarning(installation, workspace);
  const { store } = await installation.store();
  if (!(await store.applyRules(workspace, rules.value, replaced.version, author.value))) {
    return movedOn(await showRules(installation, workspace));
  }
  const unlisted = await coverByName(installation, workspace, rules.value);
  return ok({ version: replaced.version + 1, differences: changed, replaced, warning: warning ?? unlisted });
}

/** Records the channels that the rules name today, so that renaming one does not free it. Returns a warning, if any. */
async function coverByName(
  installation: Installation,
  workspace: string,
  rules: ManagerRules,
): Promise<string | undefined> {
  if (!hasNameEntries(rules)) return undefined;
  const lookups = await TrialLookups.open(installation, workspace);
  const { channels, whole } = await lookups.channels();
  await (await installation.store()).store.addCovered(workspace, coveredByName(rules, [...channels.values()]));
  return whole
    ? undefined
    : "The rules are in force, but Slack did not list every channel. Wait until a server has run for a minute before you rename one that they name.";
}

/** Applies an earlier version again, as a new one. */
export async function restoreRules(
  installation: Installation,
  workspace: string,
  version: number,
  note: ChangeNote,
  basedOn?: number,
): Promise<Checked<Applied>> {
  const earlier = await rulesVersion(installation, workspace, version);
  if (!earlier.ok) return earlier;
  const { rules } = earlier.value;
  if (rules === "unreadable") return problem("version", `version ${version} cannot be read`);
  const reason = note.reason?.trim() || `Restores version ${version}`;
  return applyRules(installation, workspace, rules, { ...note, reason }, basedOn);
}

/** One manager's changes from `base` to `mine`, made on top of `theirs`, which another manager applied meanwhile. */
export function mergeRules(base: ManagerRules, mine: ManagerRules, theirs: ManagerRules): ManagerRules {
  const merged = (Object.keys(DEFAULT_RULES) as (keyof ManagerRules)[]).map((field) => {
    const [before, own, other] = [base[field], mine[field], theirs[field]];
    if (!Array.isArray(before) || !Array.isArray(own) || !Array.isArray(other))
      return [field, own === before ? other : own];
    const kept = other.filter((entry) => own.includes(entry) || !before.includes(entry));
    return [field, [...new Set([...kept, ...own.filter((entry) => !before.includes(entry))])]];
  });
  return Object.fromEntries(merged);
}
