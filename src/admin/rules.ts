import type { Author, RulesVersion } from "../domain/controls.js";
import { coveredByName, DEFAULT_RULES, hasNameEntries, type ManagerRules } from "../domain/rules.js";
import { authorOf, BadValue, type ChangeNote } from "./input.js";
import type { Installation, ManagerStore } from "./installation.js";
import { RuleLookups } from "./rule-lookups.js";
import { checkRules } from "./rules-file.js";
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
const NOT_ALL_LISTED =
  "The rules are in force, but Slack did not list every channel. Wait until a server has run for a minute before you rename one that they name.";
const FIELDS = Object.keys(DEFAULT_RULES) as (keyof ManagerRules)[];

/** The rules in force or, with `upTo`, the newest version that is not above that one. */
export async function showRules(store: ManagerStore, workspace: string, upTo?: number): Promise<ShownRules> {
  const [newest = NO_RULES] = await store.rulesHistory(workspace, 1, upTo);
  return newest;
}

/** What changes from one set of rules to another, a line for each change. */
export function differences(from: ShownRules["rules"], to: ShownRules["rules"]): string[] {
  if (to === "unreadable") return ["unreadable"];
  if (from === "unreadable") return ["replaces unreadable rules", ...differences(DEFAULT_RULES, to)];
  return FIELDS.flatMap((field) => {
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
  store: ManagerStore,
  workspace: string,
  most: number,
): Promise<(RulesVersion & { differences: string[] })[]> {
  const versions = await store.rulesHistory(workspace, most + 1);
  return versions.slice(0, most).map((one, index) => ({
    ...one,
    differences: differences((versions[index + 1] ?? NO_RULES).rules, one.rules),
  }));
}

function movedOn({ version, by }: ShownRules): BadValue {
  const now = `the rules are now at version ${version}${by ? `, applied by ${by}` : ""}`;
  return new BadValue("basedOn", `${now}. Look at them, add your change to them, and apply again`);
}

/**
 * Makes these the rules in force. With `basedOn`, it does so only if that is still the version in force. A caller that
 * has more to ask Slack passes its own `lookups`, so that the channels are listed once.
 */
export async function applyRules(
  installation: Installation,
  workspace: string,
  document: ManagerRules,
  note: ChangeNote & { basedOn?: number },
  lookups = new RuleLookups(installation, workspace),
): Promise<Applied> {
  const author = authorOf(note);
  // Every caller's rules are checked again here, because stored rules that do not parse would refuse everything.
  const checked = checkRules(document);
  if (!checked.ok) throw new BadValue("rules", checked.error.map(({ message }) => message).join("; "));
  const rules = checked.value;

  const store = await installation.store();
  const replaced = await showRules(store, workspace);
  if ((note.basedOn ?? replaced.version) !== replaced.version) throw movedOn(replaced);
  const changed = differences(replaced.rules, rules);
  if (changed.length === 0) return { version: replaced.version, differences: [], replaced };
  let warning = await unknownWorkspaceWarning(store, workspace);
  if (!(await store.applyRules(workspace, rules, replaced.version, author)))
    throw movedOn(await showRules(store, workspace));

  if (hasNameEntries(rules)) {
    // The channels that the rules name today are recorded, so that renaming one does not free it.
    const { channels, whole } = await lookups.channels();
    await store.addCovered(workspace, coveredByName(rules, [...channels.values()]));
    if (!whole) warning ??= NOT_ALL_LISTED;
  }
  return { version: replaced.version + 1, differences: changed, replaced, warning };
}

/** One manager's changes from `base` to `mine`, made on top of `theirs`, which another manager applied meanwhile. */
export function mergeRules(base: ManagerRules, mine: ManagerRules, theirs: ManagerRules): ManagerRules {
  const merged = FIELDS.map((field) => {
    const [before, own, other] = [base[field], mine[field], theirs[field]];
    if (!Array.isArray(before) || !Array.isArray(own) || !Array.isArray(other))
      return [field, own === before ? other : own];
    const kept = other.filter((entry) => own.includes(entry) || !before.includes(entry));
    return [field, [...new Set([...kept, ...own.filter((entry) => !before.includes(entry))])]];
  });
  return Object.fromEntries(merged);
}
