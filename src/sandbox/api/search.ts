import { compareTs } from "../../domain/ts.js";
import { type Conversation, parentOf } from "../workspace/conversation.js";
import type { ActionToken, PlantedHit } from "../workspace/search-index.js";
import type { Raw, StoredMessage } from "../workspace/seeds.js";
import { pageOf } from "./paging.js";
import { type ApiRequest, isBot, isTrue, type Methods, requireScope, SlackError } from "./request.js";
import { parseQuery, scoreOf } from "./search-query.js";

const MAX_HITS = 20;
const SCOPES = new Map([
  ["public_channel", "search:read.public"],
  ["private_channel", "search:read.private"],
  ["mpim", "search:read.mpim"],
  ["im", "search:read.im"],
]);

/** Clients send a list with commas, or as a JSON array. */
const listOf = (value: string | undefined, usual: string): string[] => value?.match(/\w+/g) ?? [usual];

/** A bot searches as the person whose event carried the action token. A user token needs none. */
function searcherOf(request: ApiRequest): ActionToken {
  const { workspace, caller, params } = request;
  const searcher = isBot(request) ? workspace.index.actionTokens.get(params.action_token ?? "") : { user: caller.user };
  if (!searcher) throw new SlackError("invalid_action_token");
  const { kind = "member" } = workspace.user(searcher.user);
  if (kind !== "member") throw new SlackError("access_denied");
  return searcher;
}

function searchedConversations(request: ApiRequest): Conversation[] {
  const { workspace, params } = request;
  const types = listOf(params.channel_types, "public_channel");
  for (const type of types) {
    const scope = SCOPES.get(type);
    if (!scope) throw new SlackError("invalid_arguments");
    requireScope(request, scope);
  }
  const { user, channel = "" } = searcherOf(request);
  const all = [...workspace.conversations.values()];
  if (workspace.index.leaks) return all;
  const askedIn = workspace.conversations.get(channel);
  const reach = askedIn?.settings.shared === "external" ? [askedIn] : all;
  return reach
    .filter((conversation) => types.includes(conversation.type) && conversation.visibleTo(user))
    .filter(({ settings }) => !settings.archived || isTrue(params.include_archived_channels));
}

function textOf({ text = "", attachments }: StoredMessage): string {
  const cards: Raw[] = Array.isArray(attachments) ? attachments : [];
  return [text, ...cards.flatMap((card) => [card.title, card.text])].filter(Boolean).join("\n");
}

function messageFilter({ workspace, params }: ApiRequest): (message: StoredMessage) => boolean {
  const after = Number(params.after || 0);
  const before = Number(params.before || Number.POSITIVE_INFINITY);
  if (Number.isNaN(after) || Number.isNaN(before)) throw new SlackError("invalid_arguments");
  const { indexedUntil } = workspace.index;
  return ({ ts, user = "", bot_id, hidden }) => {
    const byBot = bot_id !== undefined || workspace.users.get(user)?.kind === "bot";
    if (hidden || (byBot && !isTrue(params.include_bots))) return false;
    return Number(ts) > after && Number(ts) < before && compareTs(ts, indexedUntil ?? ts) <= 0;
  };
}

function matches(request: ApiRequest): PlantedHit[] {
  const { query = "", sort = "score", sort_dir, content_types } = request.params;
  const conversations = searchedConversations(request);
  if (query.trim() === "") throw new SlackError("missing_query");
  if (sort !== "score" && sort !== "timestamp") throw new SlackError("invalid_arguments");
  if (!listOf(content_types, "messages").includes("messages")) return [];
  const [parsed, wanted] = [parseQuery(query), messageFilter(request)];
  const found = conversations.flatMap((conversation) =>
    [...conversation.messages.values()].filter(wanted).flatMap((message) => {
      const content = textOf(message);
      const score = scoreOf(parsed, { conversation, message, text: content.toLowerCase() });
      const { ts, user } = message;
      return score > 0 ? [{ channel: conversation.id, ts, thread_ts: parentOf(message), user, content, score }] : [];
    }),
  );
  found.sort((a, b) => (sort === "score" ? b.score - a.score : 0) || compareTs(b.ts, a.ts));
  return sort_dir === "asc" ? found.reverse() : found;
}

/** A hit has no privacy or sharing flags, and only its permalink tells that it is a reply. */
function hitJson({ workspace }: ApiRequest, { channel, ts, thread_ts, team, user, content = "" }: PlantedHit): Raw {
  const thread = thread_ts === undefined ? "" : `?thread_ts=${thread_ts}&cid=${channel}`;
  return {
    team_id: team ?? workspace.team.id,
    channel_id: channel,
    channel_name: workspace.conversations.get(channel)?.settings.name ?? channel.toLowerCase(),
    message_ts: ts,
    author_user_id: user,
    content,
    permalink: `${workspace.permalink(channel)}/p${ts.replace(".", "")}${thread}`,
  };
}

export const SEARCH_METHODS: Methods = {
  "assistant.search.context"(request) {
    const hits = [...request.workspace.index.planted, ...matches(request)];
    const { items, ...rest } = pageOf(request, { usual: MAX_HITS, most: MAX_HITS }, hits);
    return { results: { messages: items.map((hit) => hitJson(request, hit)) }, ...rest };
  },
};
