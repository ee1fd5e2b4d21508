import type { Pressure } from "../allowance/allowance.js";
import type { Method } from "../api.js";
import type { LastList } from "./memory.js";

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
export type ListName = "requestersByBot" | "requestersByAccount" | "botsChannels" | "publicChannels";

export interface Plan {
  lists: ListName[];
  /** The conversations to ask the bot about one by one. */
  info: string[];
  /** Whether the read account is asked about them too. */
  withAccount?: boolean;
}

/** All that the first round may depend on: the request, what the requester knows, and the allowance. */
export interface Situation {
  /** Channels and group DMs. */
  ids: string[];
  hasAccount: boolean;
  wasMember: boolean;
  lastByBot: LastList | undefined;
  lastByAccount: LastList | undefined;
  pageCounts: { botsChannels: number; publicChannels: number };
  factsAreReused: boolean;
  hasFacts(id: string): boolean;
  pressure(method: Method): Pressure;
}

export const methodOf = (list: ListName): Method =>
  list === "publicChannels" ? "conversations.list" : "users.conversations";

const isAmple = ({ used, perMinute, waitMs }: Pressure): boolean => waitMs === 0 && used < perMinute * AMPLE_SHARE;

/** The price of one call. It rises steeply as a method fills up, which spreads calls over the methods. */
const priceOf = ({ used, perMinute, waitMs }: Pressure): number =>
  Math.exp(4 * Math.min(used / perMinute, 1.5)) / perMinute + waitMs / 500;

function costOf({ lists, info }: Plan, { pressure, hasFacts, factsAreReused }: Situation): number {
  const infoCalls = info.filter((id) => !hasFacts(id)).length * (factsAreReused ? REUSABLE : 1);
  const costOfList = (list: ListName): number => {
    const load = pressure(methodOf(list));
    if (list.startsWith("requesters")) return priceOf(load);
    return priceOf(load) * (load.waitMs > 0 ? SHARED_ANSWER : LARGE_ANSWER);
  };
  return lists.reduce((sum, list) => sum + costOfList(list), infoCalls * priceOf(pressure("conversations.info")));
}

/** Every way to settle all of `ids` in one round, if nothing has changed since the requester's last list. */
function plansFor({ ids, lastByBot, lastByAccount, pageCounts, hasAccount }: Situation): Plan[] {
  const needsBotsList = (id: string) => lastByBot?.get(id) === false;
  const needsAccountsList = (id: string) => !lastByBot?.has(id) && lastByAccount?.get(id) === false;
  const needed: ListName[] = [];
  if (ids.some(needsBotsList)) needed.push("requestersByBot");
  if (ids.some(needsAccountsList)) needed.push("requestersByAccount");
  const open = ids.filter((id) => !needsBotsList(id) && !needsAccountsList(id));

  const plans: Plan[] = [
    { lists: [...new Set<ListName>([...needed, "requestersByBot"])], info: open.filter((id) => !lastByBot?.has(id)) },
    { lists: needed, info: open },
  ];
  if (pageCounts.publicChannels === 1) plans.push({ lists: [...needed, "publicChannels"], info: [] });
  // Without a read account, every channel that can be read is one of the bot's own.
  if (pageCounts.botsChannels === 1 && !hasAccount) plans.push({ lists: [...needed, "botsChannels"], info: [] });
  return plans;
}

/** The first round of lookups. Whatever it leaves unsettled gets all the others in a second. */
export function planFirstRound(situation: Situation): Plan {
  const { ids, hasAccount, wasMember, lastByBot, pressure } = situation;
  const ownLists: ListName[] = hasAccount ? ["requestersByBot", "requestersByAccount"] : ["requestersByBot"];
  if (ids.length === 0) return { lists: [], info: [] };
  if (ids.length > FEW) return { lists: ownLists, info: [] };

  const listing = pressure("users.conversations");
  if (isAmple(listing) && isAmple(pressure("conversations.info"))) {
    return { lists: ownLists, info: ids, withAccount: hasAccount };
  }
  // A guest can read only what their own list holds. For someone not seen before, that list is also the best guess.
  if (!wasMember || (!lastByBot && listing.waitMs === 0)) return { lists: ["requestersByBot"], info: [] };
  return plansFor(situation).reduce((best, plan) => (costOf(plan, situation) < costOf(best, situation) ? plan : best));
}
