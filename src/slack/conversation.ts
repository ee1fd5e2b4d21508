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
  /** Parsed only for a description. */
  properties: z.unknown().optional(),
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
  shared_team_ids: Teams,
  internal_team_ids: Teams,
  topic: Note,
  purpose: Note,
});
type Channel = z.infer<typeof Channel>;

/** What the policy depends on is required: a missing flag must not read as false, nor a missing name as not denied. */
export const SlackConversation = z.union([Channel.refine(({ name, is_mpim }) => Boolean(name || is_mpim)), Im]);
export type SlackConversation = z.infer<typeof SlackConversation>;

const isConnected = (raw: SlackConversation): boolean =>
  Boolean(raw.is_ext_shared || raw.is_pending_ext_shared || raw.pending_shared?.length);

/** Shared within a Grid organisation, and not through Slack Connect. There, Slack says this of every DM. */
export const isOnlyOrgShared = (raw: SlackConversation): boolean => raw.is_org_shared === true && !isConnected(raw);

function isShared(raw: SlackConversation): boolean {
  // Nobody but its one peer reads a DM with the bot, whichever workspaces that peer is in.
  if (raw.is_im && isOnlyOrgShared(raw)) return false;
  return Boolean(raw.is_shared || raw.is_org_shared) || isConnected(raw);
}

/** False on Grid for a public channel that names no workspace, as Slack's examples of list entries do not. */
export const isPlaced = (raw: SlackConversation, { enterpriseId }: Site): boolean =>
  !enterpriseId ||
  raw.is_im === true ||
  raw.is_private ||
  Boolean(raw.context_team_id || raw.shared_team_ids?.length || raw.internal_team_ids?.length);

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
  return { kind: "channel", private: raw.is_private || raw.is_group === true || isElsewhere(raw, site), shared };
}

/** `is_member` is optional. Where it is absent the read is tried, and Slack has the last word. */
function canRead(login: Login, raw: SlackConversation, traits: Traits): boolean {
  const joined = raw.is_im || raw.is_member !== false;
  if (login.credential === "bot") return joined;
  if (traits.kind !== "channel") return false;
  return !traits.private || (joined && login.scopes.includes("groups:history"));
}

/** A conversation as `login` sees it. */
export function toConversation(raw: SlackConversation, login: Login, session: Session): Conversation {
  const traits = traitsOf(raw, session.site);
  return {
    id: raw.id,
    ...traits,
    ...(raw.is_im && { peer: raw.user }),
    // A group DM's name lists its members.
    ...(!raw.is_im && traits.kind === "channel" && raw.name && { name: raw.name }),
    ...(raw.is_archived && { archived: true }),
    ...(canRead(login, raw, traits) && { reader: login.credential }),
  };
}

/** A conversation that only the bot was asked about. An account can read any public channel, joined or not. */
export function toListed(raw: SlackConversation, session: Session): Conversation {
  const conversation = toConversation(raw, session.bot, session);
  return session.account && !conversation.private ? { ...conversation, reader: "account" } : conversation;
}

/** Of two credentials' views, the first that can read it, under the stricter facts of both. */
export function mergeViews<View extends Conversation>(first: View, second: View): View {
  return {
    ...(first.reader || !second.reader ? first : second),
    private: first.private || second.private,
    shared: first.shared || second.shared,
  };
}
