import { type Conversation, type Credential, isDmId } from "../../domain/facts.js";
import type { Dated, SeenConversation } from "../../domain/platform.js";
import { type Fault, isTransient } from "../../domain/result.js";
import { mergeAnswers, type SlackConversation, toConversation } from "../conversation.js";
import { askMembers } from "../members.js";
import type { Login, Session } from "../session.js";
import type { ChannelFacts } from "./channel-facts.js";

const MAX_MEMBER_PAGES = 100;

/** The lookups that one request makes about one conversation, and what they have shown. None is sent twice. */
export class Findings {
  readonly answers: { by: Credential; raw: SlackConversation; seen: Conversation; askedAtMs: number }[] = [];
  /** What the conversation is, by all the answers so far. */
  conversation: Conversation | undefined;
  /** When the requester was proved to be in it. */
  joinedAtMs: number | undefined;
  /** Whether one of Slack's lists held the conversation, even if the entry lacked the flags that say what it is. */
  isListed = false;
  readonly isDm: boolean;
  /** The read account is never asked about a run's origin or a DM. */
  readonly concernsAccount: boolean;
  readonly #infoFaults: Fault[] = [];
  readonly #infos: Partial<Record<Credential, Promise<void>>> = {};
  #firstMembers: Promise<void> | undefined;
  #membersCursor: string | undefined;
  #membersFault: Fault | undefined;

  constructor(
    readonly id: string,
    readonly isOrigin: boolean,
    private readonly requester: string,
    private readonly context: { session: Session; channelFacts: ChannelFacts },
  ) {
    this.isDm = isDmId(id);
    this.concernsAccount = !isOrigin && !this.isDm;
  }

  /** A public channel may be missing from its members' lists, unless Slack has said that the bot is in it too. */
  get mayBeUnlisted(): boolean {
    const hasBot = this.answers.some(({ by, raw }) => by === "bot" && !raw.is_im && raw.is_member === true);
    return !hasBot && this.answers.some(({ raw }) => !raw.is_im && !raw.is_private);
  }

  /** The faults of lookups that gave no answer. Slack can fail for good to list an archived channel's members. */
  get faults(): Fault[] {
    return this.#infoFaults.concat(this.#membersFault && !this.conversation?.archived ? this.#membersFault : []);
  }

  askInfo(login: Login): Promise<void> {
    const asked = this.#infos[login.credential] ?? this.#readInfo(login);
    this.#infos[login.credential] = asked;
    return asked;
  }

  /** Looks for the requester among the conversation's members. */
  async askMembers(maxPages = MAX_MEMBER_PAGES): Promise<void> {
    this.#firstMembers ??= this.#readMembers();
    await this.#firstMembers;
    for (let pages = 1; pages < maxPages && this.#membersCursor; pages++) await this.#readMembers();
  }

  add(login: Login, raw: SlackConversation, askedAtMs: number): void {
    const seen = toConversation(raw, login, this.context.session);
    // The read account's DMs belong to a person, so not even their existence is passed on.
    if (login.credential === "account" && !(seen.kind === "channel" && this.concernsAccount)) return;
    this.answers.push({ by: login.credential, raw, seen, askedAtMs });
    this.conversation = this.#merged();
  }

  /** Undefined if no credential could see the conversation. */
  result(): Dated<SeenConversation> | undefined {
    const { conversation, joinedAtMs } = this;
    if (!conversation) return undefined;
    const hasRequester = joinedAtMs !== undefined || conversation.peer === this.requester;
    // The merged facts are at least as strict as the newest answer, so that answer's date serves for them.
    const factsAtMs = Math.max(...this.answers.map(({ askedAtMs }) => askedAtMs));
    return { value: { ...conversation, hasRequester }, askedAtMs: Math.min(factsAtMs, joinedAtMs ?? factsAtMs) };
  }

  /** Where answers differ, the stricter one counts. So a credential can read only if all of its answers say so. */
  #merged(): Conversation {
    const seenBy = (credential: Credential) =>
      this.answers.filter(({ by }) => by === credential).map(({ seen }) => seen);
    const canRead = (seen: Conversation[]) => seen.length > 0 && seen.every(({ reader }) => reader);
    const [byAccount, byBot] = [seenBy("account"), seenBy("bot")];
    const { reader: _, ...merged } = [...byAccount, ...byBot].reduce(mergeAnswers);
    // The account can read any public channel, joined or not, and archived or not.
    const isOpenToAccount = this.context.session.account && this.concernsAccount && !merged.private;
    if (isOpenToAccount || canRead(byAccount)) return { ...merged, reader: "account" };
    return canRead(byBot) ? { ...merged, reader: "bot" } : merged;
  }

  async #readInfo(login: Login): Promise<void> {
    const { value: info, askedAtMs } = await this.context.channelFacts.of(login, this.id);
    if (info.ok) this.add(login, info.value, askedAtMs);
    // No other fault is passed on: a missing Slack scope would tell a private channel from a missing one.
    else if (isTransient(info.error)) this.#infoFaults.push(info.error);
  }

  async #readMembers(): Promise<void> {
    const { value: page, askedAtMs } = await askMembers(this.context.session.bot.api, this.id, this.#membersCursor);
    this.#membersCursor = undefined;
    if (!page.ok) {
      if (isTransient(page.error)) this.#membersFault = page.error;
    } else if (page.value.items.includes(this.requester)) this.joinedAtMs = askedAtMs;
    else this.#membersCursor = page.value.next;
  }
}
