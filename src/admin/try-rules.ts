import type { AuditFilter } from "../domain/controls.js";
import { WEEK_MS } from "../domain/dates.js";
import { CONVERSATION_ID } from "../domain/facts.js";
import { isGroupId, listsConversation, type ManagerRules, withCovered } from "../domain/rules.js";
import type { AuditEntry } from "../domain/run.js";
import { describeFault } from "./faults.js";
import type { Installation } from "./installation.js";
import { replay } from "./replay.js";
import { differences, showRules } from "./rules.js";
import { TrialLookups } from "./trial-lookups.js";

const MAX_DECISIONS = 500_000;

/** Decisions on one source and destination that would have gone the other way, for the same reason. */
export interface Reversal {
  /** The rule that decides it under the rules in force, and the one that would. */
  from: string;
  to: string;
  /** What the outcome would have been. */
  outcome: AuditEntry["outcome"];
  source?: string;
  /** The source's name today. */
  name?: string;
  destination: string;
  count: number;
  requesters: string[];
}

export interface Trial {
  /** The version in force, which `differences` are from. */
  version: number;
  differences: string[];
  /** How many decisions could be replayed, changed or not. */
  replayed: number;
  /** The commonest first. */
  changed: Reversal[];
  notReplayed: { why: string; count: number }[];
  warnings: string[];
}

/** Each distinct decision once, the commonest first, so that the lookups that a trial may make go to those. */
async function distinctDecisions(
  installation: Installation,
  filter: AuditFilter,
): Promise<{ entry: AuditEntry; count: number }[]> {
  const distinct = new Map<string, { entry: AuditEntry; count: number }>();
  for await (const entry of (await installation.store()).store.audit(filter, MAX_DECISIONS)) {
    const { requester, tool, source, destination, rule, facts } = entry;
    const key = JSON.stringify([requester, tool, source, destination, rule, facts]);
    const same = distinct.get(key) ?? { entry, count: 0 };
    same.count++;
    distinct.set(key, same);
  }
  return [...distinct.values()].sort((a, b) => b.count - a.count);
}

async function channelWarning(entry: string, lookups: TrialLookups): Promise<string | undefined> {
  const { channels, whole } = await lookups.channels();
  if ([...channels.values()].some((channel) => listsConversation([entry], channel))) return undefined;
  const isId = CONVERSATION_ID.test(entry);
  if (isId && (await lookups.channel(entry)).ok) return undefined;
  if (!whole) return "could not be checked, since not every channel could be listed";
  return "matches no channel that readgate can see. Check its spelling, unless it is a private one without the bot";
}

async function requesterWarning(id: string, lookups: TrialLookups): Promise<string | undefined> {
  const found = isGroupId(id) ? await lookups.groupMembers(id) : await lookups.person(id);
  if (found.ok) return "size" in found.value && found.value.size === 0 ? "is an empty user group" : undefined;
  if (found.error.kind === "not_found") return `is no ${isGroupId(id) ? "user group" : "user"} that Slack knows`;
  // People are checked only as a courtesy, but a group that cannot be read keeps its members out.
  return isGroupId(id)
    ? `could not be looked up, and its people would be refused: ${describeFault(found.error)}`
    : undefined;
}

/** Entries that name nothing, and so most likely hold a slip. */
export async function warningsOn(rules: ManagerRules, lookups: TrialLookups): Promise<string[]> {
  if (lookups.failure) return [`Slack could not be asked, so no name or group was checked. ${lookups.failure}`];
  const warnings: string[] = [];
  for (const field of ["requesters", "deny", "confine"] as const) {
    for (const entry of new Set(rules[field])) {
      const warning = await (field === "requesters" ? requesterWarning : channelWarning)(entry, lookups);
      if (warning) warnings.push(`${field}: ${entry} ${warning}.`);
    }
  }
  return warnings;
}

/** Replays the last week's decisions under `rules`, with today's names and groups. It changes nothing. */
export async function tryRules(
  installation: Installation,
  workspace: string,
  rules: ManagerRules,
  { nowMs = Date.now(), optional = false } = {},
): Promise<Trial> {
  const inForce = await showRules(installation, workspace);
  const decisions = await distinctDecisions(installation, { workspace, sinceMs: nowMs - WEEK_MS });
  const lookups = await TrialLookups.open(installation, workspace, { optional });

  const covered = await (await installation.store()).store.covered(workspace);
  const oldRules = inForce.rules === "unreadable" ? undefined : withCovered(inForce.rules, covered);
  const newRules = withCovered(rules, covered);

  let replayed = 0;
  const changed = new Map<string, Reversal>();
  const notReplayed = new Map<string, number>();
  for (const { entry, count } of decisions) {
    const again = await replay(entry, newRules, lookups);
    if (!again.ok) {
      notReplayed.set(again.error, (notReplayed.get(again.error) ?? 0) + count);
      continue;
    }
    replayed += count;
    // The rules may have changed since the decision. Only what differs from the rules in force is credited to the new.
    const today = oldRules && (await replay(entry, oldRules, lookups));
    const before = today?.ok ? today.value : { allow: entry.outcome === "allowed", rule: entry.rule };
    if (again.value.allow === before.allow) continue;
    const { source, destination, requester } = entry;
    const outcome = again.value.allow ? "allowed" : "refused";
    const alike = { from: before.rule, to: again.value.rule, outcome, source, destination } as const;
    const reversal = changed.get(JSON.stringify(alike)) ?? { ...alike, count: 0, requesters: [] };
    reversal.count += count;
    if (!reversal.requesters.includes(requester)) reversal.requesters.push(requester);
    changed.set(JSON.stringify(alike), reversal);
  }

  const warnings = await warningsOn(rules, lookups);
  if (decisions.reduce((sum, { count }) => sum + count, 0) === MAX_DECISIONS) {
    warnings.push(`Only the week's newest ${MAX_DECISIONS} decisions were looked at.`);
  }
  const named = changed.size > 0 ? (await lookups.channels()).channels : undefined;
  return {
    version: inForce.version,
    differences: differences(inForce.rules, rules),
    replayed,
    changed: [...changed.values()]
      .map((reversal) => ({ ...reversal, name: named?.get(reversal.source ?? "")?.name }))
      .sort((a, b) => b.count - a.count),
    notReplayed: [...notReplayed].map(([why, count]) => ({ why, count })),
    warnings,
  };
}
