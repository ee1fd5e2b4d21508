import * as z from "zod";
import { CONVERSATION_ID } from "../domain/facts.js";
import { INDEX_PAGE, type IndexQuery, type Page, type Pointer, type SearchIndex } from "../domain/platform.js";
import { type Fetched, ok } from "../domain/result.js";
import { TS, tsToMs } from "../domain/ts.js";
import { NextCursor } from "./paging.js";
import type { Login, Session } from "./session.js";

const SCOPE = "search:read.public";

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
  .object({ results: z.object({ messages: z.array(Hit).default([]) }), response_metadata: NextCursor })
  .transform((answer): Page<Pointer> => ({ items: answer.results.messages, next: answer.response_metadata }));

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

async function search(login: Login, query: IndexQuery, more: object): Promise<Fetched<Page<Pointer>>> {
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
  const page = await login.api.call("assistant.search.context", params, SearchAnswer);
  return page.ok ? ok({ ...page.value, items: page.value.items.slice(0, INDEX_PAGE) }) : page;
}

const maySearch = ({ scopes }: Login): boolean => scopes.length === 0 || scopes.includes(SCOPE);

/** The bot searches as the person whose event carried the token. The read account may search only for its own user. */
export function openSearchIndex(
  { bot, account }: Session,
  requester: string,
  actionToken: string | undefined,
): SearchIndex | undefined {
  if (account?.userId === requester && maySearch(account)) return (query, cursor) => search(account, query, { cursor });
  if (!actionToken || !maySearch(bot)) return undefined;
  return (query, cursor) => search(bot, query, { cursor, action_token: actionToken });
}
