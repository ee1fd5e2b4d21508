import * as z from "zod";
import type { Conversation } from "../domain/facts.js";
import type { AccessQuery, LookedUpAccess, Pins, Urgency, Workspace } from "../domain/platform.js";
import { type Fetched, ok } from "../domain/result.js";
import { ChannelFacts } from "./access/channel-facts.js";
import { AccessLookup } from "./access/look-up.js";
import { PastLookups } from "./access/plan.js";
import type { Method } from "./api.js";
import { type Client, NO_WAITING } from "./client.js";
import { describeForName, fetchDescription } from "./description.js";
import { openDirectory } from "./directory.js";
import { fetchShares } from "./files/shares.js";
import type { Guests } from "./guests/guests.js";
import { fetchHistory, fetchLater } from "./history.js";
import { findLinks, permalink } from "./links.js";
import { askMembers, finalIfArchived, startMembers } from "./members.js";
import { fetchAgain, fetchMessage, RawMessage, type Reader, toMessages } from "./messages.js";
import { lookUpPerson } from "./people.js";
import { Roster } from "./roster.js";
import { openSearchIndex } from "./search-index.js";
import { asReader, type Session } from "./session.js";
import { safeLabel } from "./text/channel-labels.js";
import { fetchThread } from "./thread.js";

export interface WorkspaceOptions {
  /** How long a conversation's facts may be reused. 0 asks Slack every time. */
  channelFactsSeconds: number;
  now(): number;
  apiUrl: string;
  /** Whether an image file's bytes are returned. */
  images: boolean;
}

/** Every check needs `users.info`. Past this share of it, names come from the roster, which has its own allowance. */
const NAMES_FROM_ROSTER_SHARE = 0.25;

const PinsAnswer = z.object({ items: z.array(z.object({ message: RawMessage.optional() })) });
const Bookmarks = z
  .object({ bookmarks: z.array(z.object({ title: z.string().nullish(), link: z.string().nullish() })) })
  .transform(({ bookmarks }) =>
    bookmarks.map(({ title, link }) => ({ title: safeLabel(title ?? "", link ?? ""), ...(link && { url: link }) })),
  );

async function fetchPins(reader: Reader): Promise<Fetched<Pins>> {
  const answer = await reader.api.call("pins.list", { channel: reader.channel }, PinsAnswer);
  if (!answer.ok) return answer;
  const pinned = answer.value.items.flatMap(({ message }) => message ?? []);
  return ok({ messages: toMessages(reader, pinned), others: answer.value.items.length - pinned.length });
}

/** The same credentials, with every call made at this urgency. */
function sessionAt(client: Client, { site, bot, account }: Session, urgency: Urgency): Session {
  return {
    site,
    bot: { ...bot, api: client.as(bot.token, urgency) },
    account: account && {
      ...account,
      api: client.as(account.token, urgency),
      apiWithoutQueue: client.as(account.token, { ...urgency, neverQueued: true }),
    },
  };
}

export function openWorkspace(client: Client, logins: Session, guests: Guests, options: WorkspaceOptions): Workspace {
  const { site } = logins;
  const { now, apiUrl, images } = options;
  const past = new PastLookups();
  const channelFacts = new ChannelFacts(options.channelFactsSeconds * 1000, now);
  const roster = new Roster(site, now);

  async function lookUpAccess(query: AccessQuery, urgency: Urgency): Promise<Fetched<LookedUpAccess>> {
    // Lookups that are still waiting when the facts are known would spend allowance for nothing.
    const unwanted = new AbortController();
    const stop = (): void => unwanted.abort(null);
    if (urgency.signal?.aborted) stop();
    urgency.signal?.addEventListener("abort", stop);
    const session = sessionAt(client, logins, { ...urgency, signal: unwanted.signal });
    const pressure = (method: Method) => client.pressure(method, urgency);
    try {
      return await new AccessLookup({ session, past, channelFacts, pressure, now }, query).run();
    } finally {
      urgency.signal?.removeEventListener("abort", stop);
      stop();
    }
  }

  function withUrgency(urgency: Urgency): Workspace {
    const session = sessionAt(client, logins, urgency);
    const { bot } = session;
    const caller = { api: bot.api, waitUntilMs: urgency.waitUntilMs };
    const read = <T>(source: Conversation, fetch: (reader: Reader) => Promise<Fetched<T>>): Promise<Fetched<T>> =>
      asReader(session, source, ({ api }) => fetch({ api, channel: source.id, teamId: site.teamId }));

    return {
      id: site.teamId,
      botUser: bot.userId,
      findLinks: (text) => findLinks(text, site),
      permalink: (conversation, message) => permalink(site, conversation, message),
      withUrgency,

      lookUpAccess: (query) => lookUpAccess(query, urgency),
      describe: (id) => describeForName(session, channelFacts, id),
      async members(source, cursor) {
        // The bot can list the members of a public channel that it cannot read.
        const { api } = (source.private && source.reader && session[source.reader]) || bot;
        return finalIfArchived(source, (await askMembers(api, source.id, cursor)).value);
      },
      startMembers: (id, maxPeople) => startMembers(session, id, maxPeople),
      startGuests: (id) => guests.start(session, id, urgency.waitUntilMs),
      hadGuests: (id) => guests.lastSeenIn.has(id),
      groupMembers: (group) => roster.groupMembers(caller, group),
      roster: () => roster.people(caller),
      async person(id) {
        const { used, perMinute } = client.pressure("users.info", urgency);
        const isSpared = urgency.optional && used >= perMinute * NAMES_FROM_ROSTER_SHARE;
        const listed = isSpared ? await roster.personAtHand(caller, id) : undefined;
        return listed ? ok(listed) : lookUpPerson(bot.api, site, id);
      },
      ...openDirectory(session),
      searchIndex: (searcher) => openSearchIndex(session, searcher, (token) => client.as(token, urgency)),

      fetchDescription: (source) => fetchDescription(session, channelFacts, source),
      fetchHistory: (source, window, limit) => read(source, (reader) => fetchHistory(reader, window, limit)),
      fetchLater: (source, after, limit) => read(source, (reader) => fetchLater(reader, after, limit)),
      fetchMessage: (source, message, thread) => read(source, (reader) => fetchMessage(reader, message, thread)),
      fetchAgain: (source, ...wanted) => read(source, (reader) => fetchAgain(reader, ...wanted)),
      fetchPins: (source) => read(source, fetchPins),
      fetchBookmarks: (source) =>
        read(source, ({ api }) => api.call("bookmarks.list", { channel_id: source.id }, Bookmarks)),

      async fetchThread(source, query) {
        const thread = await read(source, (reader) => fetchThread(reader, query));
        if (!thread.ok) return thread;
        const { linked, parent } = thread.value;
        return ok({ ...thread.value, permalink: permalink(site, source.id, linked ?? parent) });
      },

      fileShares: (file, requester) => fetchShares(session, file, requester),
      openFile: (source, file) =>
        asReader(session, source, async ({ api, token }) => {
          // Loaded on first use: most processes never read a file.
          const { openFile } = await import("./files/open.js");
          const deps = { api, token, apiUrl, images, http: client.http, signal: urgency.signal };
          return openFile(deps, site, source, file);
        }),
    };
  }

  return withUrgency(NO_WAITING);
}
