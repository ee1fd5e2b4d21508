import * as z from "zod";
import { CONVERSATION_ID, type Conversation, type Traits } from "../domain/facts.js";
import type { Site } from "./links.js";
import type { Login, Session } from "./session.js";

const Flag = z.boolean().nullish();
const Teams = z.array(z.string()).nullish();
const Note = z.object({ value: z.string() }).optional().catch(undefined);

const common = {
  id: z.string().regex(CONVERSATION_ID),
  is_archived: Flag,
  is_ext_shared: Flag,
  is_org_shared: Flag,
  is_pending_ext_shared: Flag,
  pending_shared: z.array(z.unknown()).nullish(),
  shared_team_ids: Teams,
  internal_team_ids: Teams,
  connected_team_ids: Teams,
  connected_limited_team_ids: Teams,
  pending_connected_team_ids: Teams,
  /** The other properties are parsed only for a description. */
  properties: z.looseObject({ exclude_from_slack_ai: z.unknown().optional() }).optional().catch(undefined),
};

const Im = z.object({ ...common, is_im: z.literal(true), user: z.string().min(1), is_shared: Flag });

const Channel = z.object({
  ...common,
  is_im: z.literal(false).optional(),
  is_private: z.boolean(),
  is_shared: z.boolean(),
  is_group: Flag,
  is_mpim: Flag,
  is_member: Flag,
  name: z.string().optional(),
  context_team_id: z.string().nullish(),
  previous_names: z.array(z.string()).nullish(),
  topic: Note,
  purpose: Note,
});
type Channel = z.infer<typeof Channel>;

/** The fields that the policy uses are required, or a missing flag would read as false and a missing name escape `deny`. */
export const SlackConversation = z.union([Channel.refine(({ name, is_mpim }) => Boolean(name || is_mpim)), Im]);
export type SlackConversation = z.infer<typeof SlackConversation>;

const isConnected = (raw: SlackConversation): boolean =>
  Boolean(
    raw.is_ext_shared ||
      raw.is_pending_ext_shared ||
      raw.pending_shared?.length ||
      raw.pending_connected_team_ids?.length,
  );

/** Whether it is shared within a Grid organisation and not through Slack Connect. On Grid, every DM is. */
export const isOnlyOrgShared = (raw: SlackConversation): boolean => raw.is_org_shared === true && !isConnected(raw);

function isShared(raw: SlackConversation): boolean {
  // Nobody but its one peer reads a DM with the bot, whichever workspaces that peer is in.
  if (raw.is_im && isOnlyOrgShared(raw)) return false;
  return Boolean(raw.is_shared || raw.is_org_shared) || isConnected(raw);
}

const namesWorkspace = (raw: Channel): boolean =>
  Boolean(raw.context_team_id || raw.shared_team_ids?.length || raw.internal_team_ids?.length);

/**
 * Whether an entry of a list says enough to stand in for `conversations.info`. Slack's examples of entries name no
 * workspaces, which a shared channel needs, and on Grid a public one too.
 */
export function isCompleteEntry(raw: SlackConversation, { enterpriseId }: Site): boolean {
  if (raw.is_im || raw.is_mpim) return true;
  if (raw.is_shared) return Boolean(raw.shared_team_ids?.length || raw.connected_team_ids?.length);
  return !enterpriseId || raw.is_private || namesWorkspace(raw);
}

/** On Enterprise Grid a token can see a channel of another workspace, whose "public" is not this one's. */
function isElsewhere(raw: Channel, { teamId, enterpriseId }: Site): boolean {
  // A Slack Connect channel may list only the other organisations.
  if (raw.is_ext_shared && raw.context_team_id === teamId && !raw.internal_team_ids?.length) return false;
  const teams = [...(raw.shared_team_ids ?? []), ...(raw.internal_team_ids ?? [])];
  if (teams.length > 0) return !teams.includes(teamId);
  return raw.context_team_id ? raw.context_team_id !== teamId : enterpriseId !== undefined;
}

function traitsOf(raw: SlackConversation, site: Site): Traits {
  const shared = isShared(raw);
  if (raw.is_im) return { kind: "dm", private: true, shared };
  if (raw.is_mpim ?? (raw.is_private && raw.name?.startsWith("mpdm-"))) {
    return { kind: "group_dm", private: true, shared };
  }
  const elsewhere = isElsewhere(raw, site);
  // Slack's lists are this workspace's, so a private entry that names no workspace is taken for ours.
  const isOfSisterWorkspace = elsewhere && (namesWorkspace(raw) || !raw.is_private);
  return {
    kind: "channel",
    private: raw.is_private || raw.is_group === true || elsewhere,
    shared: shared || isOfSisterWorkspace,
  };
}

const union = (...lists: (string[] | null | undefined)[]): string[] =>
  [...new Set(lists.flatMap((list) => list ?? []))].sort();

function otherTeamsOf(raw: SlackConversation, { teamId, enterpriseId }: Site): string[] {
  const invited = raw.pending_shared?.map((team) => (typeof team === "string" ? team : JSON.stringify(team)));
  const connected = union(raw.connected_team_ids, raw.connected_limited_team_ids);
  // An invited organisation can read nothing yet, so it is a new audience again when it accepts.
  const pending = union(invited, raw.pending_connected_team_ids).map((team) => `${team} invited`);
  return union(raw.shared_team_ids, raw.internal_team_ids, connected, pending).filter(
    (team) => team !== teamId && team !== enterpriseId,
  );
}

/** If Slack leaves `is_member` out, the read is tried, and Slack refuses it if the token is not a member. */
function canRead(login: Login, raw: SlackConversation, traits: Traits): boolean {
  const joined = raw.is_im || raw.is_member !== false;
  if (login.credential === "bot") return joined;
  if (traits.kind !== "channel") return false;
  return !traits.private || (joined && login.scopes.includes("groups:history"));
}

/** A conversation as `login` sees it. */
export function toConversation(raw: SlackConversation, login: Login, session: Session): Conversation {
  const traits = traitsOf(raw, session.site);
  // A group DM's name lists its members, so only a channel's is kept.
  const channel = !raw.is_im && traits.kind === "channel" ? raw : undefined;
  const sharedWith = traits.shared ? otherTeamsOf(raw, session.site) : [];
  return {
    id: raw.id,
    ...traits,
    ...(raw.is_im && { peer: raw.user }),
    ...(channel?.name && { name: channel.name }),
    ...(channel?.previous_names?.length && { formerNames: channel.previous_names }),
    ...(Boolean(raw.properties?.exclude_from_slack_ai) && { excludedFromAi: true }),
    ...(sharedWith.length > 0 && { sharedWith }),
    ...(raw.is_archived && { archived: true }),
    ...(canRead(login, raw, traits) && { reader: login.credential }),
  };
}

/** A conversation that only the bot was asked about. An account can read any public channel, joined or not. */
export function toListed(raw: SlackConversation, session: Session): Conversation {
  const conversation = toConversation(raw, session.bot, session);
  return session.account && !conversation.private ? { ...conversation, reader: "account" } : conversation;
}

/** Merges two answers about one conversation. The stricter facts win, and the reader is the first that can read it. */
export function mergeAnswers<Seen extends Conversation>(first: Seen, second: Seen): Seen {
  const formerNames = union(first.formerNames, second.formerNames);
  const sharedWith = union(first.sharedWith, second.sharedWith);
  return {
    ...(first.reader || !second.reader ? first : second),
    ...(formerNames.length > 0 && { formerNames }),
    ...((first.excludedFromAi || second.excludedFromAi) && { excludedFromAi: true }),
    ...(sharedWith.length > 0 && { sharedWith }),
    private: first.private || second.private,
    shared: first.shared || second.shared,
  };
}
