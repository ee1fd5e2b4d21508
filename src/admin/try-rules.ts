import type { AuditFilter } from "../domain/controls.js";
import { WEEK_MS } from "../domain/dates.js";
import { type ManagerRules, withCovered } from "../domain/rules.js";
import type { AuditEntry } from "../domain/run.js";
import { type Group, groupBy, sumOf } from "./group-by.js";
import type { Installation, ManagerStore } from "./installation.js";
import { replay } from "./replay.js";
import { RuleLookups } from "./rule-lookups.js";
import { entryWarnings, warningLine } from "./rule-warnings.js";
import { differences, showRules } from "./rules.js";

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

/** Counts identical decisions together. The commonest come first, so that a trial spends its limited lookups on them. */
async function distinctDecisions(store: ManagerStore, filter: AuditFilter) {
  const distinct = new Map<string, { entry: AuditEntry; count: number }>();
  for await (const entry of store.audit(filter, MAX_DECISIONS)) {
    const { requester, tool, source, destination, rule, facts } = entry;
    const key = JSON.stringify([requester, tool, source, destination, rule, facts]);
    const same = distinct.get(key) ?? { entry, count: 0 };
    same.count++;
    distinct.set(key, same);
  }
  return [...distinct.values()].sort((a, b) => b.count - a.count);
}

/** Adds up the reversals that share a key, the commonest first. Each sum also lists its destinations. */
export function mergeReversals(reversals: Reversal[], keyOf: (reversal: Reversal) => string): [Reversal, string[]][] {
  const merge = (alike: Group<Reversal>): [Reversal, string[]] => [
    {
      ...alike[0],
      count: sumOf(alike, ({ count }) => count),
      requesters: [...new Set(alike.flatMap((one) => one.requesters))],
    },
    [...new Set(alike.map(({ destination }) => destination))],
  ];
  return groupBy(reversals, keyOf)
    .map(merge)
    .sort(([a], [b]) => b.count - a.count);
}

/** How many more decisions would have had this outcome. */
export const countReversed = ({ changed }: Trial, wanted: Reversal["outcome"]): number =>
  sumOf(changed, ({ outcome, count }) => (outcome === wanted ? count : 0));

/** Replays the last week's decisions under `rules`, with today's names and groups. It changes nothing. */
export async function tryRules(
  installation: Installation,
  workspace: string,
  rules: ManagerRules,
  lookups = new RuleLookups(installation, workspace),
): Promise<Trial> {
  const store = await installation.store();
  const inForce = await showRules(store, workspace);
  const decisions = await distinctDecisions(store, { workspace, sinceMs: Date.now() - WEEK_MS });
  const covered = await store.covered(workspace);
  const oldRules = inForce.rules === "unreadable" ? undefined : withCovered(inForce.rules, covered);
  const newRules = withCovered(rules, covered);

  let replayed = 0;
  const reversals: Reversal[] = [];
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
    reversals.push({
      from: before.rule,
      to: again.value.rule,
      outcome,
      source,
      destination,
      count,
      requesters: [requester],
    });
  }

  const found = await entryWarnings(rules, lookups);
  const warnings = found.ok
    ? found.value.map(warningLine)
    : [`Slack could not be asked, so no name or group was checked. ${found.error}`];
  if (sumOf(decisions, ({ count }) => count) === MAX_DECISIONS) {
    warnings.push(`Only the week's newest ${MAX_DECISIONS} decisions were looked at.`);
  }
  const named = reversals.length > 0 ? (await lookups.channels()).channels : undefined;
  const changed = mergeReversals(
    reversals,
    ({ from, to, source, destination }) => `${from} ${to} ${source} ${destination}`,
  );
  return {
    version: inForce.version,
    differences: differences(inForce.rules, rules),
    replayed,
    changed: changed.map(([reversal]) => ({ ...reversal, name: named?.get(reversal.source ?? "")?.name })),
    notReplayed: [...notReplayed].map(([why, count]) => ({ why, count })),
    warnings,
  };
}
