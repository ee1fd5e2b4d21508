import { LRUCache } from "lru-cache";
import * as z from "zod";
import type { Dated } from "../../domain/platform.js";
import { type Fetched, fail, isTransient, ok } from "../../domain/result.js";
import { SlackConversation } from "../conversation.js";
import { MALFORMED } from "../faults.js";
import type { Login } from "../session.js";

const MAX_KEPT = 2_000;

const InfoAnswer = z.object({ channel: SlackConversation });

type Facts = Dated<Fetched<SlackConversation>>;

export interface FactsOptions {
  /** How long a conversation's facts may be reused. 0 asks Slack every time. */
  channelFactsSeconds: number;
  now(): number;
}

export async function askInfo({ api }: Login, id: string): Promise<Facts> {
  const { value: answer, askedAtMs } = await api.callDated("conversations.info", { channel: id }, InfoAnswer);
  if (!answer.ok) return { value: answer, askedAtMs };
  return { value: answer.value.channel.id === id ? ok(answer.value.channel) : fail(MALFORMED), askedAtMs };
}

/** `conversations.info`, reused for as long as the manager allows. */
export class ChannelFacts {
  readonly #kept: LRUCache<string, Facts> | undefined;

  constructor(private readonly options: FactsOptions) {
    this.#kept = options.channelFactsSeconds > 0 ? new LRUCache({ max: MAX_KEPT }) : undefined;
  }

  get areReused(): boolean {
    return this.#kept !== undefined;
  }

  has(login: Login, id: string): boolean {
    return this.#reusable(login, id) !== undefined;
  }

  /** Reused facts are dated now, since the manager has said that they count as live. */
  async of(login: Login, id: string): Promise<Facts> {
    const kept = this.#reusable(login, id);
    if (kept) return { value: kept.value, askedAtMs: this.options.now() };
    const facts = await askInfo(login, id);
    // "Unseen" is kept too. Otherwise the calls made would tell whether a conversation exists.
    if (facts.value.ok || !isTransient(facts.value.error)) this.#kept?.set(`${login.credential} ${id}`, facts);
    return facts;
  }

  #reusable(login: Login, id: string): Facts | undefined {
    const kept = this.#kept?.get(`${login.credential} ${id}`);
    const ageMs = kept ? this.options.now() - kept.askedAtMs : -1;
    return ageMs >= 0 && ageMs < this.options.channelFactsSeconds * 1000 ? kept : undefined;
  }
}
