import pLimit from "p-limit";
import type { Conversation } from "../../domain/facts.js";
import type { Message } from "../../domain/message.js";
import type { History, Thread, Window } from "../../domain/platform.js";
import { ok } from "../../domain/result.js";
import type { FetchOutcome } from "./reads.js";
import type { AuthorizedSource } from "./source.js";

/** Few enough that little is on its way when Slack says to stop. */
const AT_ONCE = 8;

/**
 * Sends one call's fetches of one kind, in the order in which they were asked for. Those past the first `needed` give
 * way when Slack's allowance runs short, and none is sent once Slack has asked for a pause or keeps failing.
 */
export class Pacer {
  readonly #inTurn = pLimit(AT_ONCE);
  #needed: number;
  #failures = 0;
  #stop: FetchOutcome<never> | undefined;

  constructor(needed: number) {
    this.#needed = needed;
  }

  fetch<T>(
    source: AuthorizedSource,
    work: (source: AuthorizedSource) => Promise<FetchOutcome<T>>,
  ): Promise<FetchOutcome<T>> {
    return this.#inTurn(async () => {
      if (this.#stop) return this.#stop;
      const fetched = await work(this.#needed-- > 0 ? source : source.ifSpare());
      const isLater = !fetched.ok && fetched.error.code === "retry_later";
      if (isLater && (fetched.error.fault?.kind === "rate_limited" || ++this.#failures >= AT_ONCE))
        this.#stop = fetched;
      return fetched;
    });
  }
}

/** Slack limits histories and threads apart. */
export type Pacers = Record<"history" | "thread", Pacer>;

/** What a search or a catch-up reads: a whole conversation, or one thread where the scope covers no more. */
export class WideSource {
  readonly #source: AuthorizedSource;
  readonly #pacers: Pacers;
  readonly #threads = new Map<string, Promise<FetchOutcome<Thread>>>();
  readonly id: string;
  /** The parent of the one thread that it covers. */
  readonly only: string | undefined;

  constructor(source: AuthorizedSource, pacers: Pacers, only?: string) {
    this.#source = source;
    this.#pacers = pacers;
    this.id = source.id;
    this.only = only;
  }

  get conversation(): Conversation {
    return this.#source.conversation;
  }

  /** Has the source marked with the result, as reading its `conversation` does. */
  open(): void {
    void this.conversation;
  }

  permalink(message?: Pick<Message, "id" | "thread">): string {
    return this.#source.permalink(message);
  }

  /** A linked thread's history holds its parent alone. */
  async history(window: Window, limit: number): Promise<FetchOutcome<History>> {
    if (!this.only) return this.#pacers.history.fetch(this.#source, (source) => source.history(window, limit));
    const thread = await this.thread(this.only);
    if (thread.ok) return ok({ messages: [thread.value.parent], limited: false });
    return thread.error.code === "not_found" ? ok({ messages: [], limited: false }) : thread;
  }

  /** The thread that holds a message. It is fetched once in a call. */
  thread(message: string): Promise<FetchOutcome<Thread>> {
    const id = this.only ?? message;
    // A linked thread stands in for a channel's page, so it is as much needed as one.
    const pacer = this.only ? this.#pacers.history : this.#pacers.thread;
    const thread = this.#threads.get(id) ?? pacer.fetch(this.#source, (source) => source.wholeThread(id));
    this.#threads.set(id, thread);
    return thread;
  }
}
