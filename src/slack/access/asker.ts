import type { Dated } from "../../domain/platform.js";
import { isTransient } from "../../domain/result.js";
import { isCompleteEntry, SlackConversation } from "../conversation.js";
import { type Entry, Listing, type ListQuery } from "../listing.js";
import { askMembers } from "../members.js";
import type { Login, Session } from "../session.js";
import type { ChannelFacts } from "./channel-facts.js";
import type { Findings } from "./findings.js";
import type { Memory } from "./memory.js";
import type { ListName } from "./plan.js";

const MAX_MEMBER_PAGES = 100;

/** The state that outlasts one request. */
export interface Kept {
  memory: Memory;
  channelFacts: ChannelFacts;
}

/** The lookups that one request can make. Each is sent at most once, and its answer goes to `findings`. */
export class Asker {
  readonly #lists = new Map<ListName, Listing>();
  readonly #asked = new Map<string, Promise<void>>();
  readonly #memberCursors = new Map<Findings, string>();

  constructor(
    private readonly session: Session,
    private readonly kept: Kept,
    private readonly requester: string,
    private readonly findings: ReadonlyMap<string, Findings>,
  ) {}

  list(name: ListName): Listing {
    const listing = this.#lists.get(name) ?? this.#openList(name);
    this.#lists.set(name, listing);
    return listing;
  }

  info(login: Login, found: Findings): Promise<void> {
    return this.#once(`${login.credential} ${found.id}`, async () => {
      const { value: facts, askedAtMs } = await this.kept.channelFacts.of(login, found.id);
      if (facts.ok) found.add(login, facts.value, askedAtMs);
      // No other fault is passed on: a missing scope would tell a private channel from one that does not exist.
      else if (isTransient(facts.error)) found.faults.push(facts.error);
    });
  }

  firstMembers(found: Findings): Promise<void> {
    return this.#once(`members ${found.id}`, () => this.#readMembers(found));
  }

  async allMembers(found: Findings): Promise<void> {
    await this.firstMembers(found);
    for (let pages = 1; pages < MAX_MEMBER_PAGES && this.#memberCursors.has(found); pages++) {
      await this.#readMembers(found);
    }
  }

  async #readMembers(found: Findings): Promise<void> {
    const { value: page, askedAtMs } = await askMembers(this.session.bot.api, found.id, this.#memberCursors.get(found));
    this.#memberCursors.delete(found);
    if (!page.ok) {
      if (isTransient(page.error)) found.membersFault = page.error;
    } else if (page.value.items.includes(this.requester)) found.joinedAtMs = askedAtMs;
    else if (page.value.next) this.#memberCursors.set(found, page.value.next);
  }

  #once(key: string, ask: () => Promise<void>): Promise<void> {
    const asked = this.#asked.get(key) ?? ask();
    this.#asked.set(key, asked);
    return asked;
  }

  #openList(name: ListName): Listing {
    const { bot, account } = this.session;
    if (name === "requestersByBot") return this.#openOwnList(bot, ["public_channel", "private_channel", "mpim"]);
    if (name === "requestersByAccount") return this.#openOwnList(account ?? bot, ["public_channel", "private_channel"]);

    const method = name === "botsChannels" ? "users.conversations" : "conversations.list";
    const { pageCounts } = this.kept.memory;
    const listing = new Listing(bot, { method, types: ["public_channel"] }, (page) => {
      pageCounts[name] = listing.complete ? listing.pages.length : Math.max(pageCounts[name], listing.pages.length + 1);
      this.#addWanted(bot, page, name === "botsChannels" ? { is_member: true } : {});
    });
    return listing;
  }

  #openOwnList(login: Login, types: ListQuery["types"]): Listing {
    const listing = new Listing(login, { method: "users.conversations", user: this.requester, types }, (page) => {
      const entries = listing.pages.flatMap(({ value }) => value);
      this.kept.memory.keepList(login.credential, this.requester, entries);
      // In a person's list, `is_member` may be about that person and not about the token, so it is ignored.
      for (const found of this.#addWanted(login, page, { is_member: undefined })) {
        if (login.credential === "bot" || found.concernsAccount) found.joinedAtMs = page.askedAtMs;
      }
    });
    return listing;
  }

  /** Adds a page's entries to the findings. One that lacks a needed fact adds none, so `conversations.info` is asked. */
  #addWanted(login: Login, page: Dated<Entry[]>, known: { is_member?: boolean }): Findings[] {
    return page.value.flatMap((entry) => {
      const found = this.findings.get(entry.id);
      if (!found) return [];
      found.isListed = true;
      const raw = SlackConversation.safeParse({ ...entry, ...known });
      if (raw.success && isCompleteEntry(raw.data, this.session.site)) found.add(login, raw.data, page.askedAtMs);
      return [found];
    });
  }
}
