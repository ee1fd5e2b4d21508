import type { Conversation } from "../workspace/conversation.js";
import type { Raw } from "../workspace/seeds.js";
import { messageJson } from "./messages.js";
import { pageOf } from "./paging.js";
import { OTHER_TEAM, SIBLING_TEAM } from "./people.js";
import {
  type ApiRequest,
  isTrue,
  type Methods,
  requireReader,
  requireScope,
  SCOPE_FAMILY,
  SlackError,
  scopedConversation,
  seenConversation,
} from "./request.js";

const CREATED_SECONDS = 1_700_000_000;
const SIZES = { usual: 100, most: 999 };

/** On Grid, every DM and group DM belongs to the whole organisation. */
const isOrgShared = ({ workspace }: ApiRequest, { kind, settings }: Conversation): boolean =>
  settings.shared === "org" || (kind !== "channel" && workspace.team.enterprise !== undefined);

/** Only the fields that Slack guarantees for an IM: no name, `is_private` or `is_member`. */
function imJson(request: ApiRequest, conversation: Conversation): Raw {
  const { caller } = request;
  const { id, members, settings } = conversation;
  return {
    id,
    created: CREATED_SECONDS,
    is_im: true,
    is_org_shared: isOrgShared(request, conversation),
    ...(settings.shared ? { is_shared: true, is_ext_shared: settings.shared !== "org" } : {}),
    user: [...members].find((member) => member !== caller.user) ?? caller.user,
    priority: 0,
  };
}

function channelJson(request: ApiRequest, conversation: Conversation): Raw {
  const { workspace, caller } = request;
  const { id, kind, members, settings } = conversation;
  const { shared, topic = "", purpose = "" } = settings;
  const handle = (user: string) => (workspace.users.get(user)?.name ?? user).toLowerCase();
  const name = settings.name ?? (kind === "mpim" ? `mpdm-${[...members].map(handle).join("--")}-1` : id.toLowerCase());
  const isGroup = id.startsWith("G");
  const orgShared = isOrgShared(request, conversation);
  const home = settings.ofSibling ? SIBLING_TEAM : workspace.team.id;
  const partners = shared === "external" ? (settings.sharedWith ?? [OTHER_TEAM]) : [];
  const invited = settings.invited ?? (shared === "pending" ? [OTHER_TEAM] : []);
  return {
    id,
    name,
    name_normalized: name,
    created: CREATED_SECONDS,
    is_channel: !isGroup,
    is_group: isGroup,
    is_im: false,
    is_mpim: kind === "mpim",
    is_private: conversation.type !== "public_channel",
    is_archived: settings.archived ?? false,
    is_general: name === "general",
    is_shared: shared === "external" || orgShared,
    is_ext_shared: shared === "external",
    is_org_shared: orgShared,
    is_pending_ext_shared: invited.length > 0,
    pending_shared: invited,
    shared_team_ids: [home, ...partners, ...(shared === "org" ? [SIBLING_TEAM] : [])],
    context_team_id: home,
    ...(kind === "channel" && { previous_names: settings.previousNames ?? [] }),
    is_member: members.has(caller.user),
    topic: { value: topic, creator: "", last_set: 0 },
    purpose: { value: purpose, creator: "", last_set: 0 },
  };
}

function conversationJson(request: ApiRequest, conversation: Conversation, extra: Raw): Raw {
  const usual = conversation.kind === "im" ? imJson(request, conversation) : channelJson(request, conversation);
  const { canvas, excludedFromAi } = conversation.settings;
  const properties = { canvas: canvas && { file_id: canvas }, exclude_from_slack_ai: excludedFromAi };
  return { ...usual, ...((canvas || excludedFromAi) && { properties }), ...extra, ...conversation.settings.raw };
}

/** The filter that `types` and `exclude_archived` ask for. Each type needs its own Slack scope. */
function listFilter(request: ApiRequest): (conversation: Conversation) => boolean {
  const types = (request.params.types || "public_channel").split(",").map((type) => type.trim());
  const families = new Map(Object.entries(SCOPE_FAMILY));
  for (const type of types) {
    if (!families.has(type)) throw new SlackError("invalid_types");
    requireScope(request, `${families.get(type)}:read`);
  }
  const activeOnly = isTrue(request.params.exclude_archived);
  return ({ type, settings }) => types.includes(type) && !settings.ofSibling && !(activeOnly && settings.archived);
}

/** All the public channels, and then the other conversations that the caller is in. */
function* seenConversations({ workspace, caller }: ApiRequest): Generator<Conversation> {
  for (const each of workspace.conversations.values()) if (each.type === "public_channel") yield each;
  for (const each of workspace.conversationsOf(caller.user)) if (each.type !== "public_channel") yield each;
}

export const CONVERSATION_METHODS: Methods = {
  "conversations.info"(request) {
    const conversation = scopedConversation(request, "read");
    const latest = conversation.kind === "im" ? conversation.history.messages.at(-1) : undefined;
    return {
      channel: conversationJson(request, conversation, {
        num_members: isTrue(request.params.include_num_members) ? conversation.members.size : undefined,
        latest: latest && messageJson(request, conversation, latest),
      }),
    };
  },

  "conversations.members"(request) {
    const { members, settings } = scopedConversation(request, "read");
    if (settings.membersFail) throw new SlackError("fetch_members_failed");
    const { items, ...rest } = pageOf(request, SIZES, members);
    return { members: items, ...rest };
  },

  "conversations.list"(request) {
    const { items, ...rest } = pageOf(request, SIZES, seenConversations(request), listFilter(request));
    const count = ({ kind, members }: Conversation) => (kind === "im" ? {} : { num_members: members.size });
    return { channels: items.map((each) => conversationJson(request, each, count(each))), ...rest };
  },

  "users.conversations"(request) {
    const { workspace, caller, params } = request;
    const isWanted = listFilter(request);
    const user = params.user || caller.user;
    if (!workspace.users.has(user)) throw new SlackError("user_not_found");
    const isListed = (each: Conversation): boolean =>
      isWanted(each) &&
      (request.unjoinedChannels === "omitted" ? each.members.has(caller.user) : each.visibleTo(caller.user));
    const { items, ...rest } = pageOf(request, SIZES, workspace.conversationsOf(user), isListed);
    return { channels: items.map((each) => conversationJson(request, each, { is_member: undefined })), ...rest };
  },

  "pins.list"(request) {
    requireScope(request, "pins:read");
    const { workspace } = request;
    const conversation = requireReader(request, seenConversation(request, request.params.channel));
    const { id } = conversation;
    return {
      items: [...conversation.pins].reverse().map((ts) => ({
        type: "message",
        channel: id,
        created: Number.parseInt(ts, 10),
        message: {
          ...messageJson(request, conversation, workspace.message(id, ts)),
          permalink: workspace.permalink(id, ts),
        },
      })),
    };
  },

  "bookmarks.list"(request) {
    requireScope(request, "bookmarks:read");
    const { id, bookmarks } = requireReader(request, seenConversation(request, request.params.channel_id));
    return {
      bookmarks: bookmarks.map((seed, index) => ({ id: `Bk${index + 1}`, channel_id: id, type: "link", ...seed })),
    };
  },
};
