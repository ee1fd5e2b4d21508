import * as z from "zod";
import { CONVERSATION_ID } from "../domain/facts.js";
import {
  INDEX_PAGE,
  type IndexQuery,
  type PersonalToken,
  type Pointer,
  type Searcher,
  type SearchIndex,
} from "../domain/platform.js";
import { type Fetched, fail, ok } from "../domain/result.js";
import { TS, tsToMs } from "../domain/ts.js";
import type { Api } from "./api.js";
import type { Login, Session } from "./session.js";
import { isRejection } from "./token.js";

const SCOPE = "search:read.public";
const PERSONAL_SCOPES = [SCOPE, "search:read.private", "identify"];

/** Where the message is, and nothing else: its text, author and channel name are dropped here, at the edge. */
const Hit = z
  .object({
    channel_id: z.string().regex(CONVERSATION_ID),
    message_ts: z.string().regex(TS),
    permalink: z.string().catch(""),
  })
  .transform(({ channel_id, message_ts, permalink }): Pointer => {
    const thread = /[?&]thread_ts=(\d{1,10}\.\d{6})\b/.exec(permalink)?.[1];
    return { conversation: channel_id, message: message_ts, ...(thread && thread !== message_ts && { thread }) };
  });

const SearchAnswer = z
  .object({
    results: z.object({ messages: z.array(Hit).default([]) }),
    response_metadata: z
      .object({ next_cursor: z.string().nullish(), scopes: z.array(z.string()).optional() })
      .optional(),
  })
  .transform(({ results, response_metadata: about }) => ({
    items: results.messages,
    next: about?.next_cursor || undefined,
    scopes: about?.scopes,
  }));

/** Anything but a plain word is quoted, so that nobody's words can act as one of Slack's operators. */
const literal = (term: string): string =>
  /^[\p{L}\p{M}\p{N}]+$/u.test(term) && !/^(OR|AND|NOT)$/.test(term) ? term : `"${term.replaceAll('"', " ")}"`;

function queryText({ alternatives, channels = [], author, mentions, files }: IndexQuery): string {
  const always = mentions ? [`<@${mentions}>`] : [];
  const plain = (alternatives.length > 0 ? alternatives : [[]]).map((terms) =>
    [...terms.map(literal), ...always].join(" "),
  );
  // People's keyboards write either apostrophe, and Slack does not say that its index takes one for the other.
  const spellings = new Set(plain.flatMap((terms) => [terms, terms.replaceAll("'", "’")]));
  const filters = [...channels.map((id) => `in:<#${id}>`), author && `from:<@${author}>`, files && "has:file"];
  return [[...spellings].join(" OR "), ...filters].filter(Boolean).join(" ");
}

async function search(api: Api, query: IndexQuery, more: object): Promise<Fetched<z.infer<typeof SearchAnswer>>> {
  const { oldest, latest } = query.window;
  const params = {
    query: queryText(query),
    channel_types: "public_channel",
    content_types: "messages",
    include_bots: true,
    sort: query.alternatives.length > 0 ? "score" : "timestamp",
    // Slack takes whole seconds, and does not say whether they are inclusive.
    after: oldest && Math.max(0, Math.floor(tsToMs(oldest) / 1000) - 1),
    before: latest && Math.floor(tsToMs(latest) / 1000) + 1,
    limit: INDEX_PAGE,
    ...more,
  };
  const page = await api.call("assistant.search.context", params, SearchAnswer);
  return page.ok ? ok({ ...page.value, items: page.value.items.slice(0, INDEX_PAGE) }) : page;
}

const maySearch = ({ scopes }: Login): boolean => scopes.length === 0 || scopes.includes(SCOPE);

/** Slack adds every later grant to a person's token, so its scopes are checked on each answer. */
async function searchAsPerson(api: Api, { discard }: PersonalToken, query: IndexQuery, cursor?: string) {
  const page = await search(api, query, { cursor });
  if (isRejection(page)) await discard("dead");
  if (!page.ok) return page;
  const { scopes } = page.value;
  const isTooWide = scopes?.some((scope) => !PERSONAL_SCOPES.includes(scope));
  if (isTooWide) await discard("too_wide");
  return scopes && !isTooWide ? page : fail({ kind: "unavailable", cause: "credential" });
}

/**
 * A person's own token comes first. The read account may search only for its own user, and the bot searches as the
 * person whose event carried the action token.
 */
export function openSearchIndex(
  { bot, account }: Session,
  { requester, actionToken, personalToken }: Searcher,
  apiFor: (token: string) => Api,
): SearchIndex | undefined {
  if (personalToken)
    return (query, cursor) => searchAsPerson(apiFor(personalToken.token), personalToken, query, cursor);
  if (account?.userId === requester && maySearch(account))
    return (query, cursor) => search(account.api, query, { cursor });
  if (!actionToken || !maySearch(bot)) return undefined;
  return (query, cursor) => search(bot.api, query, { cursor, action_token: actionToken });
}
