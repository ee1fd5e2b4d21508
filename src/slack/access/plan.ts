// Chooses the first round of lookups, so that calls are spread over Slack's rate limits. The choice rests only on the
// request, on what the requester already knows and on those limits, so it reveals nothing.
import { LRUCache } from "lru-cache";
import type { Pressure } from "../allowance/allowance.js";
import type { Method } from "../api.js";
import type { ListQuery } from "../listing.js";
import type { Session } from "../session.js";
import type { ChannelFacts } from "./channel-facts.js";
import type { Findings } from "./findings.js";

/** Up to this many conversations are asked about one by one. For more, lists are cheaper. */
export const FEW = 4;
/** A method is ample while less than this share of its minute is used. */
const AMPLE_SHARE = 0.5;
/** A list of the whole workspace is a large answer, and must save calls to be worth it. */
const LARGE_ANSWER = 1.25;
/** Such a list is the same for every requester, so once calls have to wait, one call answers all who are waiting. */
const SHARED_ANSWER = 0.5;
/** A `conversations.info` call counts for less when the manager lets later calls reuse its answer. */
const REUSABLE = 0.4;

/** The requester's conversations as each credential sees them, the bot's own channels, and every public channel. */
export const LISTS = {
  requestersByBot: { method: "users.conversations", types: ["public_channel", "private_channel", "mpim"] },
  requestersByAccount: { method: "users.conversations", types: ["public_channel", "private_channel"] },
  botsChannels: { method: "users.conversations", types: ["public_channel"] },
  publicChannels: { method: "conversations.list", types: ["public_channel"] },
} satisfies Record<string, ListQuery>;
export type ListName = keyof typeof LISTS;

export const isRequesters = (list: ListName): list is "requestersByBot" | "requestersByAccount" =>
  list === "requestersByBot" || list === "requestersByAccount";

/** Room for 10,000 entries. With `max`, the cache would take all of that memory at once. */
const GROWING = { maxSize: 10_000, sizeCalculation: () => 1 };

/** What earlier lookups showed. Only a DM's peer, which never changes, is used to decide access. */
export class PastLookups {
  /** The requesters who were full members when last looked up. */
  readonly members = new LRUCache<string, true>(GROWING);
  /** The peer of each unshared one-to-one DM with the bot. */
  readonly peers = new LRUCache<string, string>(GROWING);
  /** How many pages each list is known to have, at least. */
  readonly pageCounts = { botsChannels: 1, publicChannels: 1 };
  /** By a list's name and its requester: for each conversation in it, whether that was a public, unshared channel. */
  readonly lists = new LRUCache<`${ListName} ${string}`, ReadonlyMap<string, boolean>>({
    maxSize: 200_000,
    sizeCalculation: (list) => list.size + 10,
  });
}

export interface AccessContext {
  session: Session;
  past: PastLookups;
  channelFacts: ChannelFacts;
  pressure(method: Method): Pressure;
  now(): number;
}

export interface Plan {
  lists: ListName[];
  /** The conversations to ask the bot about one by one. */
  info: Findings[];
  /** Whether the read account is asked about them too. */
  withAccount?: boolean;
}

/** The lists that can show the requester to be in any of `channels`. */
export function requestersLists({ account }: Session, channels: Findings[]): ListName[] {
  if (channels.length === 0) return [];
  const withAccount = account && channels.some((found) => found.concernsAccount);
  return withAccount ? ["requestersByBot", "requestersByAccount"] : ["requestersByBot"];
}

const isAmple = ({ used, perMinute, waitMs }: Pressure): boolean => waitMs === 0 && used < perMinute * AMPLE_SHARE;

/** The price of one call. It rises steeply as a method fills up, which spreads calls over the methods. */
const priceOf = ({ used, perMinute, waitMs }: Pressure): number =>
  Math.exp(4 * Math.min(used / perMinute, 1.5)) / perMinute + waitMs / 500;

function costOf({ lists, info }: Plan, { session, channelFacts, pressure }: AccessContext): number {
  const asked = info.filter(({ id }) => !channelFacts.reusable(session.bot, id));
  let cost = asked.length * (channelFacts.reuseMs > 0 ? REUSABLE : 1) * priceOf(pressure("conversations.info"));
  for (const list of lists) {
    const load = pressure(LISTS[list].method);
    cost += priceOf(load) * (isRequesters(list) ? 1 : load.waitMs > 0 ? SHARED_ANSWER : LARGE_ANSWER);
  }
  return cost;
}

/** The lookups to send first for these channels and group DMs. What they leave unsettled gets all the others next. */
export function planFirstRound(
  context: AccessContext,
  requester: string,
  isMember: boolean,
  channels: Findings[],
): Plan {
  const { session, past, pressure } = context;
  const lists = requestersLists(session, channels);
  if (channels.length === 0 || channels.length > FEW) return { lists, info: [] };
  const listing = pressure("users.conversations");
  if (isAmple(listing) && isAmple(pressure("conversations.info"))) return { lists, info: channels, withAccount: true };

  const lastByBot = past.lists.get(`requestersByBot ${requester}`);
  const lastByAccount = past.lists.get(`requestersByAccount ${requester}`);
  // A guest can read only what their own list holds. For someone not seen before, that list is also the best guess.
  if (!isMember || (!lastByBot && listing.waitMs === 0)) return { lists: ["requestersByBot"], info: [] };

  const needsBotsList = ({ id }: Findings) => lastByBot?.get(id) === false;
  const needsAccountsList = ({ id }: Findings) => !lastByBot?.has(id) && lastByAccount?.get(id) === false;
  const needed: ListName[] = [];
  if (channels.some(needsBotsList)) needed.push("requestersByBot");
  if (channels.some(needsAccountsList)) needed.push("requestersByAccount");
  const open = channels.filter((found) => !needsBotsList(found) && !needsAccountsList(found));

  // Each of these plans settles every channel in one round, if nothing has changed since the requester's last lists.
  const plans: Plan[] = [
    {
      lists: [...new Set<ListName>([...needed, "requestersByBot"])],
      info: open.filter(({ id }) => !lastByBot?.has(id)),
    },
    { lists: needed, info: open },
  ];
  if (past.pageCounts.publicChannels === 1) plans.push({ lists: [...needed, "publicChannels"], info: [] });
  // Without a read account, every channel that can be read is one of the bot's own.
  if (past.pageCounts.botsChannels === 1 && !lists.includes("requestersByAccount")) {
    plans.push({ lists: [...needed, "botsChannels"], info: [] });
  }
  return plans.reduce((best, plan) => (costOf(plan, context) < costOf(best, context) ? plan : best));
}
