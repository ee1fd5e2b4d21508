import type { Conversation } from "../../domain/facts.js";
import { isDmId } from "../../domain/facts.js";
import type { Dated, SeenConversation } from "../../domain/platform.js";
import type { Fault } from "../../domain/result.js";
import { mergeAnswers, type SlackConversation, toConversation } from "../conversation.js";
import type { Login, Session } from "../session.js";

interface CredentialFindings {
  login: Login;
  raw: SlackConversation;
  askedAtMs: number;
}

/** All that one request's lookups have shown about one conversation. */
export class Findings {
  readonly answers: CredentialFindings[] = [];
  /** The faults of lookups that gave no answer. They matter only if the other lookups leave a question open. */
  readonly faults: Fault[] = [];
  membersFault: Fault | undefined;
  /** Whether one of Slack's lists held the conversation, even if the entry lacked the flags that say what it is. */
  isListed = false;
  /** When the requester was proved to be in it. */
  joinedAtMs: number | undefined;

  constructor(
    readonly id: string,
    readonly isOrigin: boolean,
    private readonly session: Session,
  ) {}

  get isDm(): boolean {
    return isDmId(this.id);
  }

  /** The read account is never asked about a run's origin or a DM. */
  get concernsAccount(): boolean {
    return !this.isOrigin && !this.isDm;
  }

  get isSeenByBot(): boolean {
    return this.answers.some(({ login }) => login.credential === "bot");
  }

  /** Whether Slack has said that the bot is a member. A person's list of conversations does not say. */
  get hasBot(): boolean {
    return this.answers.some(({ login, raw }) => login.credential === "bot" && !raw.is_im && raw.is_member === true);
  }

  /** A public channel that the bot is not in may be missing from the list of someone who is. */
  get mayBeUnlisted(): boolean {
    return !this.hasBot && this.answers.some(({ raw }) => !raw.is_im && !raw.is_private);
  }

  add(login: Login, raw: SlackConversation, askedAtMs: number): void {
    // The read account's DMs belong to a person, so not even their existence is passed on.
    const isChannel = toConversation(raw, login, this.session).kind === "channel";
    if (login.credential === "bot" || (isChannel && this.concernsAccount)) this.answers.push({ login, raw, askedAtMs });
  }

  /** What the conversation is. Where two answers differ, the stricter one counts. */
  conversation(): Conversation | undefined {
    const { account, bot } = this.session;
    const seen = [account, bot].flatMap((login) => this.#seenBy(login) ?? []);
    if (seen.length === 0) return undefined;
    const merged = seen.reduce(mergeAnswers);
    // The account can read any public channel, joined or not, and archived or not.
    const byAccount = account && !merged.private && this.concernsAccount;
    return byAccount ? { ...merged, reader: "account" } : merged;
  }

  /** The result for this conversation. If no credential could see it, the result is dated `unseenAtMs`. */
  result(requester: string, unseenAtMs: number): Dated<SeenConversation | undefined> {
    const conversation = this.conversation();
    if (!conversation) return { value: undefined, askedAtMs: unseenAtMs };
    const hasRequester = this.joinedAtMs !== undefined || conversation.peer === requester;
    // The merged facts are at least as strict as the newest answer, so that answer's date serves for them.
    const factsAtMs = Math.max(...this.answers.map(({ askedAtMs }) => askedAtMs));
    return { value: { ...conversation, hasRequester }, askedAtMs: Math.min(factsAtMs, this.joinedAtMs ?? factsAtMs) };
  }

  #seenBy(login: Login | undefined): Conversation | undefined {
    const seen = this.answers.flatMap((answer) =>
      answer.login === login ? [toConversation(answer.raw, answer.login, this.session)] : [],
    );
    if (seen.length === 0) return undefined;
    const { reader, ...merged } = seen.reduce(mergeAnswers);
    return seen.every((answer) => answer.reader) ? { ...merged, reader } : merged;
  }
}
