import { sha256 } from "../domain/hash.js";
import { fail, ok } from "../domain/result.js";
import type { ManagerRules } from "../domain/rules.js";
import { type Browsing, LIST_FRESH_MS } from "./browsing.js";
import { TrialLookups } from "./trial-lookups.js";
import { warningsOn } from "./try-rules.js";

const CHECKED_FIELDS = ["requesters", "deny", "confine"] as const;

export interface Flag {
  field: (typeof CHECKED_FIELDS)[number];
  /** Empty when nothing in the field could be checked. */
  entry: string;
  /** What follows the entry in a sentence. */
  says: string;
  /** Slack answered, and the entry matches nothing. */
  isCertain: boolean;
}

/** The entries of these rules that match nothing in Slack, as `rules try` finds them. */
export async function flaggedEntries(browsing: Browsing, rules: ManagerRules): Promise<Flag[]> {
  const { installation, workspace, memo } = browsing;
  const fields = CHECKED_FIELDS.filter((field) => rules[field].length > 0);
  if (workspace === undefined || fields.length === 0) return [];
  const warnings = await memo.get(`${workspace} flags ${sha256(JSON.stringify(rules))}`, LIST_FRESH_MS, async () => {
    const lookups = await TrialLookups.open(installation, workspace, { optional: true });
    return lookups.failure ? fail(lookups.failure) : ok(await warningsOn(rules, lookups));
  });
  return fields.flatMap((field): Flag[] => {
    if (!warnings.ok)
      return [{ field, entry: "", says: `These entries could not be checked. ${warnings.error}`, isCertain: false }];
    return warnings.value.flatMap((line) => {
      const [, entry, says] = new RegExp(`^${field}: (\\S+) (.*)$`).exec(line) ?? [];
      return entry && says ? { field, entry, says, isCertain: !says.startsWith("could not") } : [];
    });
  });
}
