import type { AuditFilter, AuditPosition, StoredAuditEntry } from "../domain/controls.js";
import type { AuditEntry } from "../domain/run.js";
import { RULES, type Rule } from "../policy/rules.js";
import type { Browsing } from "./browsing.js";
import { type Names, namesOf } from "./names.js";

export const PAGE_ROWS = 50;

const WORDS: ReadonlyMap<string, Rule> = new Map(Object.entries(RULES));

export const RULE_IDS: string[] = [...WORDS.keys()].sort();

/** The audit trail counts these as refused, though the caller was only told to come back. */
export const DELAY_RULES: string[] = RULE_IDS.filter((id) => WORDS.get(id)?.effect === "retry_later");

export type Ending = "allowed" | "refused" | "delayed";

export const endingOf = ({ outcome, rule }: Pick<AuditEntry, "outcome" | "rule">): Ending =>
  DELAY_RULES.includes(rule) ? "delayed" : outcome;

export const wordsOf = (rule: string): Pick<Rule, "reason" | "remedy"> =>
  WORDS.get(rule) ?? { reason: "Another release of readgate decided this, by a rule that this one does not have." };

export const idsIn = (entries: AuditEntry[]): (string | undefined)[] =>
  entries.flatMap(({ requester, source, destination }) => [requester, source, destination]);

export interface ActivityPage {
  /** Newest first. */
  entries: StoredAuditEntry[];
  /** Where the older ones go on. */
  next?: AuditPosition;
  names: Names;
}

export async function activity(browsing: Browsing, filter: AuditFilter, before?: AuditPosition): Promise<ActivityPage> {
  const { store } = await browsing.installation.store();
  const page = await store.auditPage({ ...filter, workspace: browsing.workspace }, PAGE_ROWS, before);
  return { ...page, names: await namesOf(browsing, idsIn(page.entries)) };
}
