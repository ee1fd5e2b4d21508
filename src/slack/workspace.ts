import { LRUCache } from "lru-cache";
import * as z from "zod";
import type { Conversation } from "../domain/facts.js";
import type { Bookmark } from "../domain/message.js";
import type { AccessQuery, LookedUpAccess, Pins, Started, Urgency, Workspace } from "../domain/platform.js";
import { type Fetched, ok } from "../domain/result.js";
import type { Kept } from "./access/asker.js";
import { ChannelFacts, type FactsOptions } from "./access/channel-facts.js";
import { AccessLookup } from "./access/look-up.js";
import { Memory } from "./access/memory.js";
import type { Method } from "./api.js";
import { type Client, NO_WAITING } from "./client.js";
import { describeForName, fetchDescription } from "./description.js";
import { openDirectory } from "./directory.js";
import { fetchShares } from "./files/shares.js";
import { fetchLater } from "./forward.js";
import type { Guests } from "./guests/guests.js";
import { fetchHistory } from "./history.js";
import { findLinks, permalink } from "./links.js";
import { askMembers, DestinationMembers, finalIfArchived, startMembers } from "./members.js";
import { fetchAgain, fetchMessage, RawMessage, type Reader, toMessages } from "./messages.js";
import { lookUpPerson } from "./people.js";
import { Roster } from "./roster.js";
import { openSearchIndex } from "./search-index.js";
import { asReader, type Session } from "./session.js";
import { safeLabel } from "./text/channel-labels.js";
import { fetchThread } from "./thread.js";

export interface WorkspaceOptions extends FactsOptions {
  apiUrl: string;
  /** Whether an image file's bytes are returned. */
  images: boolean;
}

/** Every check needs `users.info`. Past this share of it, names come from the roster, which has its own allowance. */
const NAMES_FROM_ROSTER_SHARE = 0.25;

const PinsAnswer = z.object({ items: z.array(z.object({ message: RawMessage.optional() })) });
const BookmarksAnswer = z.object({
  bookmarks: z.array(z.object({ title: z.string().nullish(), link: z.string().nullish() })),
});

async function fetchPins(reader: Reader): Promise<Fetched<Pins>> {
  const answer = await reader.api.call("pins.list", { channel: reader.channel }, PinsAnswer);
  if (!answer.ok) return answer;
  const pinned = answer.value.items.flatMap(({ message }) => message ?? []);
  return ok({ messages: toMessages(reader, pinned), others: answer.value.items.length - pinned.length });
}

async function fetchBookmarks({ api, channel }: Reader): Promise<Fetched<Bookmark[]>> {
  const answer = await api.call("bookmarks.list", { channel_id: channel }, BookmarksAnswer);
  if (!answer.ok) return answer;
  return ok(
    answer.value.bookmarks.map(({ title, link }) => ({
      title: safeLabel(title ?? "", link ?? ""),
      ...(link && { url: link }),
    })),
  );
}

/** The state that every call to one workspace shares, whatever its urgency. */
interface Shared extends Kept {
  client: Client;
  session: Session;
  roster: Roster;
  guests: Guests;
  withGuests: LRUCache<string, true>;
  destinationMembers: DestinationMembers;
  options: WorkspaceOptions;
}

function sessionAt({ client, session }: Shared, urgency: Urgency): Session {
  const { site, bot, account } = session;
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

async function lookUpAccess(shared: Shared, urgency: Urgency, query: AccessQuery): Promise<Fetched<LookedUpAccess>> {
  const { client, memory, channelFacts, options } = shared;
  // Lookups that are still waiting when the facts are known would spend allowance for nothing.
  const unwanted = new AbortController();
  const stop = (): void => unwanted.abort(null);
  if (urgency.signal?.aborted) stop();
  urgency.signal?.addEventListener("abort", stop);
  const session = sessionAt(shared, { ...urgency, signal: unwanted.signal });
  const pressure = (method: Method) => client.pressure(method, urgency);
  try {
    return await new AccessLookup({ session, memory, channelFacts, pressure, now: options.now }, query).run();
  } finally {
    urgency.signal?.removeEventListener("abort", stop);
    stop();
  }
}

export function openWorkspace(client: Client, session: Session, guests: Guests, options: WorkspaceOptions): Workspace {
  const kept = {
    memory: new Memory(),
    channelFacts: new ChannelFacts(options),
    roster: new Roster(session.site, options.now),
    withGuests: new LRUCache<string, true>({ max: 10_000 }),
    destinationMembers: new DestinationMembers(options.now),
  };
  return workspaceAt({ ...kept, client, session, guests, options }, NO_WAITING);
}

function workspaceAt(shared: Shared, urgency: Urgency): Workspace {
  const { channelFacts, roster, options } = shared;
  const session = sessionAt(shared, urgency);
  const { site, bot } = session;
  const { teamId } = site;
  const asker = { api: bot.api, waitUntilMs: urgency.waitUntilMs };

  const read = <T>(source: Conversation, fetch: (reader: Reader) => Promise<Fetched<T>>): Promise<Fetched<T>> =>
    asReader(session, source, ({ api }) => fetch({ api, channel: source.id, teamId }));

  function startGuests(id: string): Started<string[]> {
    void shared.guests.lister.refresh();
    const listMembers = shared.destinationMembers.start(session, id, urgency.waitUntilMs);
    return async (conversation) => {
      const members = await listMembers(conversation);
      if (!members.ok) return members;
      const guests = await shared.guests.among([...members.value.value], bot.api, urgency.waitUntilMs);
      if (!guests.ok) return guests;
      shared.withGuests.set(id, guests.value.length > 0 || undefined);
      return ok({ ...members.value, value: guests.value });
    };
  }

  return {
    id: teamId,
    botUser: bot.userId,
    findLinks: (text) => findLinks(text, site),
    permalink: (conversation, message) => permalink(site, conversation, message),
    withUrgency: (next) => workspaceAt(shared, next),

    lookUpAccess: (query) => lookUpAccess(shared, urgency, query),
    describe: (id) => describeForName(session, channelFacts, id),
    async members(source, cursor) {
      // The bot can list the members of a public channel that it cannot read.
      const { api } = (source.private && source.reader && session[source.reader]) || bot;
      return finalIfArchived(source, (await askMembers(api, source.id, cursor)).value);
    },
    startMembers: (id, maxPeople) => startMembers(session, id, maxPeople),
    startGuests,
    hadGuests: (id) => shared.withGuests.has(id),
    groupMembers: (group) => roster.groupMembers(asker, group),
    roster: () => roster.people(asker),
    async person(id) {
      const { used, perMinute } = shared.client.pressure("users.info", urgency);
      const isSpared = urgency.optional && used >= perMinute * NAMES_FROM_ROSTER_SHARE;
      const listed = isSpared ? await roster.personAtHand(asker, id) : undefined;
      return listed ? ok(listed) : lookUpPerson(bot.api, site, id);
    },
    ...openDirectory(session),
    searchIndex: (searcher) => openSearchIndex(session, searcher, (token) => shared.client.as(token, urgency)),

    fetchDescription: (source) => fetchDescription(session, channelFacts, source),
    fetchHistory: (source, window, limit) => read(source, (reader) => fetchHistory(reader, window, limit)),
    fetchLater: (source, after, limit) => read(source, (reader) => fetchLater(reader, after, limit)),
    fetchMessage: (source, message, thread) => read(source, (reader) => fetchMessage(reader, message, thread)),
    fetchAgain: (source, ...wanted) => read(source, (reader) => fetchAgain(reader, ...wanted)),
    fetchPins: (source) => read(source, fetchPins),
    fetchBookmarks: (source) => read(source, fetchBookmarks),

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
        const { apiUrl, images } = options;
        const deps = {
          api,
          apiUrl,
          images,
          http: shared.client.http,
          signal: urgency.signal,
          // The token can be replaced between looking the file up and downloading it.
          get token() {
            return token.value;
          },
        };
        return openFile(deps, site, source, file);
      }),
  };
}
