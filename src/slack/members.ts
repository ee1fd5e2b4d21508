import { LRUCache } from "lru-cache";
import * as z from "zod";
import type { Conversation } from "../domain/facts.js";
import type { Dated, Page, Started } from "../domain/platform.js";
import { type Fault, type Fetched, fail, ok } from "../domain/result.js";
import { waitFor } from "./allowance/deadline.js";
import type { Api } from "./api.js";
import { FULL_PAGE, NextCursor } from "./paging.js";
import type { Session } from "./session.js";

/** Half of what Slack allows for the method in a minute: about 50,000 people. */
const MAX_MEMBER_PAGES = 50;
/** Only a list of more members than this is ever reused. */
const LONG_LIST = 1_000;
const REUSE_MS = 60_000;
const MAX_KEPT_LISTS = 20;

const TOO_MANY: Fault = { kind: "final", reason: "The conversation has too many members to list." };
const ARCHIVED: Fault = { kind: "final", reason: "Slack does not list this archived channel's members." };

const MembersAnswer = z
  .object({ members: z.array(z.string()), response_metadata: NextCursor })
  .transform(({ members, response_metadata: next }) => ({ items: members, ...(next && { next }) }));
const CountAnswer = z.object({ channel: z.object({ num_members: z.number().optional() }) });

type MembersPage = Dated<Fetched<Page<string>>>;
type Members = Fetched<Dated<Set<string>>>;

export const askMembers = (api: Api, channel: string, cursor?: string): Promise<MembersPage> =>
  api.callDated("conversations.members", { channel, limit: FULL_PAGE, cursor }, MembersAnswer);

/** Fails with `TOO_MANY` if more pages follow once `maxPeople` are known. */
export async function askAllMembers(
  api: Api,
  channel: string,
  maxPeople = Number.POSITIVE_INFINITY,
  first = askMembers(api, channel),
): Promise<Members> {
  const members = new Set<string>();
  let { value: page, askedAtMs } = await first;
  for (let pages = 1; page.ok; pages++) {
    for (const id of page.value.items) members.add(id);
    if (!page.value.next) return ok({ value: members, askedAtMs });
    if (pages >= MAX_MEMBER_PAGES || members.size >= maxPeople) return fail(TOO_MANY);
    page = (await askMembers(api, channel, page.value.next)).value;
  }
  return page;
}

/** Slack answers for an archived channel's members with a server error, which no retry will cure. */
export function finalIfArchived<T>({ archived }: Conversation, members: Fetched<T>): Fetched<T> {
  const isServerError = !members.ok && members.error.kind === "unavailable" && members.error.cause === "server";
  return archived && isServerError ? fail(ARCHIVED) : members;
}

/** The bot can list any public channel's members. The read account is asked only about a channel hidden from the bot. */
export function startMembers({ bot, account }: Session, id: string, maxPeople?: number): Started<Set<string>> {
  const first = askMembers(bot.api, id);
  return async (conversation) => {
    const members = await askAllMembers(bot.api, id, maxPeople, first);
    const needsAccount = !members.ok && members.error.kind === "no_access" && conversation.reader === "account";
    return finalIfArchived(
      conversation,
      account && needsAccount ? await askAllMembers(account.api, id, maxPeople) : members,
    );
  };
}

interface KeptList {
  /** Slack's `num_members`, from before the first page was asked for. */
  count: number;
  askedAtMs: number;
  members: Promise<Members>;
}

/** Destinations' members. They are read live, but a long list is reused for a minute while its live count is the same. */
export class DestinationMembers {
  /** Conversations that were found to have more members than a full page holds. */
  readonly #long = new LRUCache<string, true>({ max: 1_000 });
  readonly #kept = new LRUCache<string, KeptList>({ max: MAX_KEPT_LISTS });

  constructor(private readonly now: () => number) {}

  start(session: Session, id: string, waitUntilMs: number): Started<Set<string>> {
    if (this.#long.has(id)) return this.#startLong(session, id, waitUntilMs);
    const listFew = startMembers(session, id, FULL_PAGE);
    return async (conversation) => {
      const members = await listFew(conversation);
      if (members.ok || members.error !== TOO_MANY) return members;
      // The count must be older than every page, or a guest who joined between them would be missed for a minute.
      this.#long.set(id, true);
      return this.#startLong(session, id, waitUntilMs)(conversation);
    };
  }

  #startLong(session: Session, id: string, waitUntilMs: number): Started<Set<string>> {
    const params = { channel: id, include_num_members: true };
    const counting = session.bot.api.callDated("conversations.info", params, CountAnswer);
    return async (conversation) => {
      const { value: info, askedAtMs } = await counting;
      if (!info.ok) return info;
      const count = info.value.channel.num_members ?? 0;
      if (count > MAX_MEMBER_PAGES * FULL_PAGE) return fail(TOO_MANY);
      if (count <= LONG_LIST) return startMembers(session, id)(conversation);

      const kept = this.#kept.get(id);
      const isReusable = kept?.count === count && Math.abs(this.now() - kept.askedAtMs) < REUSE_MS;
      const reused = isReusable ? await waitFor(kept.members, waitUntilMs) : undefined;
      if (reused?.ok) return ok({ value: reused.value.value, askedAtMs });
      const members = startMembers(session, id)(conversation);
      this.#kept.set(id, { count, askedAtMs, members });
      return members;
    };
  }
}
