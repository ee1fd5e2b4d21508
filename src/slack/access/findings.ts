import type { Conversation } from "../../domain/facts.js";
import type { Dated, SeenConversation } from "../../domain/platform.js";
import type { Fault } from "../../domain/result.js";
import { mergeViews, type SlackConversation, toConversation } from "../conversation.js";
import type { Login, Session } from "../session.js";

interface CredentialFindings {
  login: Login;
  raw: SlackConversation;
  askedAtMs: number;
}

/** All that one request's lookups have shown about one conversation. */
export class Findings {
  readonly views: CredentialFindings[] = [];
  /** Lookups about it that gave no answer. They matter only if the others leave it unsettled. */
  readonly faults: Fault[] = [];
  membersFault: Fault | undefined;
  /** A list has held it, though perhaps without the flags that say what it is. */
  isListed = false;
  /** When the requester was proved to be in it. */
  joinedAtMs: number | undefined;

  constructor(
    readonly id: string,
    readonly isOrigin: boolean,
    private readonly session: Session,
  ) {}

  get isDm(): boolean {
    return this.id.startsWith("D");
  }

  /** The origin and DMs are the bot's business alone. */
  get concernsAccount(): boolean {
    return !this.isOrigin && !this.isDm;
  }

  get isSeenByBot(): boolean {
    return this.views.some(({ login }) => login.credential === "bot");
  }

  /** True only when Slack has said so, which a person's list does not. */
  get hasBot(): boolean {
    return this.views.some(({ login, raw }) => login.credential === "bot" && !raw.is_im && raw.is_member === true);
  }

  /** A public channel that the bot is not in may be missing from the list of someone who is. */
  get mayBeUnlisted(): boolean {
    return !this.hasBot && this.views.some(({ raw }) => !raw.is_im && !raw.is_private);
  }

  add(login: Login, raw: SlackConversation, askedAtMs: number): void {
    // The account's own DMs are a person's: not even their existence is passed on.
    const isChannel = toConversation(raw, login, this.session).kind === "channel";
    if (login.credential === "bot" || (isChannel && this.concernsAccount)) this.views.push({ login, raw, askedAtMs });
  }

  /** Under the stricter facts wherever two answers differ. */
  conversation(): Conversation | undefined {
    const { account, bot } = this.session;
    const seen = [account, bot].flatMap((login) => this.#seenBy(login) ?? []);
    if (seen.length === 0) return undefined;
    const merged = seen.reduce(mergeViews);
    // The account can read any public channel, joined or not, and archived or not.
    const byAccount = account && !merged.private && this.concernsAccount;
    return byAccount ? { ...merged, reader: "account" } : merged;
  }

  /** `unseenAtMs` dates the finding that nothing could be seen. */
  place(requester: string, unseenAtMs: number): Dated<SeenConversation | undefined> {
    const conversation = this.conversation();
    if (!conversation) return { value: undefined, askedAtMs: unseenAtMs };
    const hasRequester = this.joinedAtMs !== undefined || conversation.peer === requester;
    // What the stricter facts allow, the newest answer allows too.
    const factsAtMs = Math.max(...this.views.map(({ askedAtMs }) => askedAtMs));
    return { value: { ...conversation, hasRequester }, askedAtMs: Math.min(factsAtMs, this.joinedAtMs ?? factsAtMs) };
  }

  #seenBy(login: Login | undefined): Conversation | undefined {
    const seen = this.views.flatMap((view) =>
      view.login === login ? [toConversation(view.raw, view.login, this.session)] : [],
    );
    if (seen.length === 0) return undefined;
    const { reader, ...merged } = seen.reduce(mergeViews);
    return seen.every((view) => view.reader) ? { ...merged, reader } : merged;
  }
}
