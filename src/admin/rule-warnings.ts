// Finds the entries of the manager's rules that match nothing in Slack, and so most likely hold a typo.
import { CONVERSATION_ID } from "../domain/facts.js";
import { sha256 } from "../domain/hash.js";
import { fail, ok } from "../domain/result.js";
import { isGroupId, listsConversation, type ManagerRules } from "../domain/rules.js";
import { type Browsing, LIST_FRESH_MS } from "./browsing.js";
import { describeFault } from "./faults.js";
import type { Asked } from "./memo.js";
import { RuleLookups } from "./rule-lookups.js";

const CHECKED_FIELDS = ["requesters", "deny", "confine"] as const;

export interface EntryWarning {
  field: (typeof CHECKED_FIELDS)[number];
  /** Empty when nothing in the field could be checked. */
  entry: string;
  /** What follows the entry in a sentence. */
  says: string;
}

/** Whether Slack answered, so that the entry is known to match nothing. */
export const isCertain = ({ entry, says }: EntryWarning): boolean => entry !== "" && !says.startsWith("could not");

export const warningLine = ({ field, entry, says }: EntryWarning): string => `${field}: ${entry} ${says}`;

async function channelWarning(entry: string, lookups: RuleLookups): Promise<string | undefined> {
  const { channels, whole } = await lookups.channels();
  if ([...channels.values()].some((channel) => listsConversation([entry], channel))) return undefined;
  const isId = CONVERSATION_ID.test(entry);
  if (isId && (await lookups.channel(entry)).ok) return undefined;
  if (!whole) return "could not be checked, since not every channel could be listed";
  return "matches no channel that readgate can see. Check its spelling, unless it is a private one without the bot";
}

async function requesterWarning(id: string, lookups: RuleLookups): Promise<string | undefined> {
  const found = isGroupId(id) ? await lookups.groupMembers(id) : await lookups.person(id);
  if (found.ok) return "size" in found.value && found.value.size === 0 ? "is an empty user group" : undefined;
  if (found.error.kind === "not_found") return `is no ${isGroupId(id) ? "user group" : "user"} that Slack knows`;
  // People are checked only as a courtesy, but a group that cannot be read keeps its members out.
  return isGroupId(id)
    ? `could not be looked up, and its people would be refused: ${describeFault(found.error)}`
    : undefined;
}

/** The error says why Slack could not be asked at all. */
export async function entryWarnings(rules: ManagerRules, lookups: RuleLookups): Promise<Asked<EntryWarning[]>> {
  const { failure } = await lookups.connection();
  if (failure) return fail(failure);
  const warnings: EntryWarning[] = [];
  for (const field of CHECKED_FIELDS) {
    for (const entry of new Set(rules[field])) {
      const says = await (field === "requesters" ? requesterWarning : channelWarning)(entry, lookups);
      if (says) warnings.push({ field, entry, says: `${says}.` });
    }
  }
  return ok(warnings);
}

/** `entryWarnings` for the console, which keeps the result from page to page. */
export async function keptWarnings(browsing: Browsing, rules: ManagerRules): Promise<EntryWarning[]> {
  const { workspace, memo } = browsing;
  const fields = CHECKED_FIELDS.filter((field) => rules[field].length > 0);
  if (workspace === undefined || fields.length === 0) return [];
  const found = await memo.get(`${workspace} warnings ${sha256(JSON.stringify(rules))}`, LIST_FRESH_MS, () =>
    entryWarnings(rules, new RuleLookups(browsing, workspace, { optional: true })),
  );
  if (found.ok) return found.value;
  return fields.map((field) => ({ field, entry: "", says: `These entries could not be checked. ${found.error}` }));
}
