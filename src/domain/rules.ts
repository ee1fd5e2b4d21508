/** What holds in a workspace whose manager has applied no rules. rules-schema.ts describes each field. */
export const DEFAULT_RULES = {
  requesters: [] as string[],
  deny: [] as string[],
  confine: [] as string[],
  private_sources: true,
  files: true,
  count_guests: true,
  same_audience: false,
  sharing: true,
  mask_secrets: true,
  trusted_links: [] as string[],
};

/** The manager's rules for one workspace. The fields are named as in the JSON document. */
export type ManagerRules = typeof DEFAULT_RULES;

/** Whether an entry of `requesters` names a user group, not a person. */
export const isGroupId = (id: string): boolean => id.startsWith("S");

/** The groups whose people must be known before the manager's `requesters` can admit this person. */
export const groupsToAsk = ({ requesters }: ManagerRules, requester: string): string[] =>
  requesters.includes(requester) ? [] : requesters.filter(isGroupId);

/** Channel names are compared in any case and in any Unicode form. */
export const foldName = (name: string): string => name.normalize("NFKC").toLowerCase();

type Named = { id: string; name?: string; formerNames?: string[] };

/** Whether an entry of `deny` or `confine` names this conversation, now or before a rename. Entries are already folded. */
export function listsConversation(entries: string[], { id, name, formerNames = [] }: Named): boolean {
  if (entries.length === 0) return false;
  const names = [...(name === undefined ? [] : [name]), ...formerNames].map((each) => `#${foldName(each)}`);
  const matches = (entry: string, each: string): boolean =>
    entry.endsWith("*") ? each.startsWith(entry.slice(0, -1)) : entry === each;
  return entries.some((entry) => entry === id || names.some((each) => matches(entry, each)));
}

/** An entry of `deny` or `confine` such as `#hr`, and the id of a channel that it has covered. */
export type Covered = [entry: string, conversation: string];

export const nameEntries = ({ deny, confine }: ManagerRules): string[] =>
  [...deny, ...confine].filter((entry) => entry.startsWith("#"));

export const hasNameEntries = (rules: ManagerRules): boolean => nameEntries(rules).length > 0;

export function coveredByName(rules: ManagerRules, conversations: Named[]): Covered[] {
  const entries = nameEntries(rules);
  return conversations
    .filter((conversation) => listsConversation(entries, conversation))
    .flatMap((conversation) =>
      entries.flatMap((entry): Covered[] =>
        listsConversation([entry], conversation) ? [[entry, conversation.id]] : [],
      ),
    );
}

/** Adds to `deny` and `confine` the ids of the channels that their names have covered, so that a rename frees none. */
export function withCovered(rules: ManagerRules, covered: Covered[]): ManagerRules {
  const widened = (entries: string[]): string[] => [
    ...entries,
    ...covered.flatMap(([entry, id]) => (entries.includes(entry) ? id : [])),
  ];
  return covered.length === 0 ? rules : { ...rules, deny: widened(rules.deny), confine: widened(rules.confine) };
}
