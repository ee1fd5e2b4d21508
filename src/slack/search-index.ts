import * as z from "zod";
import { CONVERSATION_ID, TS } from "../domain/facts.js";
import type { PersonalToken, Searcher } from "../domain/platform.js";
import { fail } from "../domain/result.js";
import { INDEX_PAGE, type IndexQuery, type Pointer, type SearchIndex } from "../domain/search-index.js";
import { onlySearches } from "../domain/sign-in.js";
import { tsToMs } from "../domain/ts.js";
import type { Api } from "./api.js";
import type { Login, Session } from "./session.js";
import { parseMrkdwn } from "./text/index.js";
import { isRejection } from "./token.js";

const SCOPE = "search:read.public";

/** What follows a line with a link into Slack may be a preview of the linked message, which a block never shows. */
const AFTER_SLACK_LINK = /(\/(?:archives|lists|docs|files)\/[A-Z][^\n]*)\n.*/s;

const Hit = z
  .object({
    channel_id: z.string().regex(CONVERSATION_ID),
    message_ts: z.string().regex(TS),
    permalink: z.string().catch(""),
    channel_name: z.string().optional().catch(undefined),
    content: z.string().catch(""),
  })
  .transform(({ channel_id, message_ts, permalink, channel_name, content }): Pointer => {
    const thread = /[?&]thread_ts=(\d{1,10}\.\d{6})\b/.exec(permalink)?.[1];
    const copy = { channelName: channel_name, body: parseMrkdwn(content.replace(AFTER_SLACK_LINK, "$1")) };
    return { conversation: channel_id, message: message_ts, ...(thread && thread !== message_ts && { thread }), copy };
  });

const SearchAnswer = z
  .object({
    results: z.object({ messages: z.array(Hit).default([]) }),
    response_metadata: z
      .object({ next_cursor: z.string().nullish(), scopes: z.array(z.string()).optional() })
      .optional(),
  })
  .transform(({ results, response_metadata: about }) => ({
    pointers: results.messages.slice(0, INDEX_PAGE),
    next: about?.next_cursor || undefined,
    scopes: about?.scopes,
  }));

/** Anything but a plain word or a channel's id is quoted, so that nobody's words can act as one of Slack's operators. */
function literal(term: string): string {
  if (/^#[CG][A-Z0-9]+$/.test(term)) return `<${term}>`;
  return /^[\p{L}\p{M}\p{N}]+$/u.test(term) && !/^(OR|AND|NOT)$/.test(term) ? term : `"${term.replaceAll('"', " ")}"`;
}

function queryText({ terms, channels = [], author, mentions, files }: IndexQuery): string {
  const words = [...terms.map(literal), ...(mentions ? [`<@${mentions}>`] : [])].join(" ");
  // People's keyboards write either apostrophe, and Slack does not say that its index takes one for the other.
  const spellings = new Set([words, words.replaceAll("'", "’")]);
  const filters = [...channels.map((id) => `in:<#${id}>`), author && `from:<@${author}>`, files && "has:file"];
  return [[...spellings].join(" OR "), ...filters].filter(Boolean).join(" ");
}

function search(api: Api, query: IndexQuery, cursor?: string, actionToken?: string) {
  const { oldest, latest } = query.window;
  const params = {
    query: queryText(query),
    channel_types: query.isPrivate ? "private_channel" : "public_channel",
    content_types: "messages",
    include_bots: true,
    include_archived_channels: true,
    // A hit that lacks the words would be dropped anyway.
    disable_semantic_search: true,
    sort: query.sort === "best" ? "score" : "timestamp",
    sort_dir: query.sort === "oldest" ? "asc" : "desc",
    // Slack takes whole seconds, and does not say whether they are inclusive.
    after: oldest && Math.max(0, Math.floor(tsToMs(oldest) / 1000) - 1),
    before: latest && Math.floor(tsToMs(latest) / 1000) + 1,
    limit: INDEX_PAGE,
    cursor,
    action_token: actionToken,
  };
  return api.call("assistant.search.context", params, SearchAnswer);
}

/** Slack adds every later grant to a person's token, so its scopes are checked on each answer. */
async function searchAsPerson(
  api: Api,
  personal: PersonalToken,
  query: IndexQuery,
  cursor?: string,
): ReturnType<typeof search> {
  const page = await search(api, query, cursor);
  if (isRejection(page)) await personal.discard("dead");
  if (!page.ok) return page;
  const { scopes } = page.value;
  const isTooWide = scopes !== undefined && !onlySearches(scopes);
  if (isTooWide) await personal.discard("too_wide");
  return scopes && !isTooWide ? page : fail({ kind: "unavailable", cause: "credential" });
}

const maySearch = ({ scopes }: Login): boolean => scopes.length === 0 || scopes.includes(SCOPE);

/**
 * A person's own token comes first. The read account may search only for its own user, and the bot searches as the
 * person whose event carried the action token.
 */
export function openSearchIndex(
  { bot, account }: Session,
  { requester, actionToken, personalToken }: Searcher,
  apiFor: (token: string) => Api,
): SearchIndex | undefined {
  const reach = { searchesPrivate: personalToken !== undefined, hasAccount: account !== undefined };
  if (personalToken)
    return {
      ...reach,
      search: (query, cursor) => searchAsPerson(apiFor(personalToken.token), personalToken, query, cursor),
    };
  if (account?.userId === requester && maySearch(account))
    return { ...reach, search: (query, cursor) => search(account.api, query, cursor) };
  return actionToken && maySearch(bot)
    ? { ...reach, search: (query, cursor) => search(bot.api, query, cursor, actionToken) }
    : undefined;
}
