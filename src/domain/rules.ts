/** The manager's rules for one workspace. The fields are named as in the JSON document. */
export interface ManagerRules {
  /** User and user group ids. If there are any, only those people may ask. */
  requesters: string[];
  /** Conversations that no tool reads, lists, searches or names: ids, `#name` or `#prefix-*`. */
  deny: string[];
  /** Public channels that are treated as private, written as in `deny`. */
  confine: string[];
  private_sources: boolean;
  files: boolean;
  count_guests: boolean;
  same_audience: boolean;
  mask_secrets: boolean;
  /** Hosts, or URL prefixes, that are never unknown links. */
  trusted_links: string[];
}

/** What holds in a workspace whose manager has applied no rules. */
export const DEFAULT_RULES: ManagerRules = {
  requesters: [],
  deny: [],
  confine: [],
  private_sources: true,
  files: true,
  count_guests: true,
  same_audience: false,
  mask_secrets: true,
  trusted_links: [],
};

/** Whether an entry of `requesters` names a user group, not a person. */
export const isGroupId = (id: string): boolean => id.startsWith("S");

/** The groups whose people must be known before the manager's `requesters` can admit this person. */
export const groupsToAsk = ({ requesters }: ManagerRules, requester: string): string[] =>
  requesters.includes(requester) ? [] : requesters.filter(isGroupId);

/** Channel names are compared in any case and in any Unicode form. */
export const foldName = (name: string): string => name.normalize("NFKC").toLowerCase();

/** Whether an entry of `deny` or `confine` names this conversation. Parsing has already folded the entries. */
export function listsConversation(entries: string[], { id, name }: { id: string; name?: string }): boolean {
  const live = name === undefined ? undefined : `#${foldName(name)}`;
  return entries.some(
    (entry) => entry === id || entry === live || (entry.endsWith("*") && live?.startsWith(entry.slice(0, -1))),
  );
}
