import { LRUCache } from "lru-cache";
import * as z from "zod";
import type { Dated } from "../../domain/platform.js";
import { type Fetched, fail, isTransient, ok } from "../../domain/result.js";
import { SlackConversation } from "../conversation.js";
import { MALFORMED } from "../faults.js";
import type { Login } from "../session.js";

const InfoAnswer = z.object({ channel: SlackConversation });

type Facts = Dated<Fetched<SlackConversation>>;

/** `conversations.info`, reused for as long as the manager allows. With a `reuseMs` of 0, Slack is asked every time. */
export class ChannelFacts {
  readonly #kept: LRUCache<string, Facts> | undefined;

  constructor(
    readonly reuseMs: number,
    private readonly now: () => number,
  ) {
    if (reuseMs > 0) this.#kept = new LRUCache({ max: 2_000 });
  }

  reusable(login: Login, id: string): Facts | undefined {
    const kept = this.#kept?.get(`${login.credential} ${id}`);
    const ageMs = kept ? this.now() - kept.askedAtMs : -1;
    return ageMs >= 0 && ageMs < this.reuseMs ? kept : undefined;
  }

  /** Reused facts are dated now, since the manager has said that they count as live. */
  async of(login: Login, id: string): Promise<Facts> {
    const kept = this.reusable(login, id);
    if (kept) return { value: kept.value, askedAtMs: this.now() };
    const { value: answer, askedAtMs } = await login.api.callDated("conversations.info", { channel: id }, InfoAnswer);
    if (answer.ok && answer.value.channel.id !== id) return { value: fail(MALFORMED), askedAtMs };
    const facts = { value: answer.ok ? ok(answer.value.channel) : answer, askedAtMs };
    // Slack's refusal is kept too. Otherwise the calls made would tell whether a conversation exists.
    if (answer.ok || !isTransient(answer.error)) this.#kept?.set(`${login.credential} ${id}`, facts);
    return facts;
  }
}
