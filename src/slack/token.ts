import type { Fetched } from "../domain/result.js";

export interface TokenEvents {
  /** Another token for the same identity, already checked. Undefined when there is none. */
  replacement?(rejected: string): Promise<string | undefined>;
  changed?(dead: boolean): void;
}

export const isRejection = (answer: Fetched<unknown>): boolean =>
  !answer.ok && answer.error.kind === "unavailable" && answer.error.cause === "credential";

/** One credential's current token, and whether Slack accepts it. */
export class Token {
  #value: string;
  #dead = false;
  #replacing: Promise<void> | undefined;

  constructor(
    value: string,
    private readonly events: TokenEvents = {},
    /** Set for every token but the bot's, since Slack may hold such a token to a rate limit of its own. */
    readonly owner?: string,
  ) {
    this.#value = value;
  }

  get value(): string {
    return this.#value;
  }

  get dead(): boolean {
    return this.#dead;
  }

  /** Does `work` with the token, and once more if Slack rejects it and its owner has supplied another. */
  async use<T>(work: (token: string) => Promise<T>, answerOf: (result: T) => Fetched<unknown>): Promise<T> {
    const tried = this.#value;
    let result = await work(tried);
    if (isRejection(answerOf(result))) {
      if (this.#value === tried) await this.#replace();
      if (this.#value !== tried) result = await work(this.#value);
    }
    const answer = answerOf(result);
    // An outage or a rate limit says nothing about the token.
    const dead = answer.ok ? false : this.#dead || isRejection(answer);
    if (dead !== this.#dead) {
      this.#dead = dead;
      this.events.changed?.(dead);
    }
    return result;
  }

  #replace(): Promise<void> | undefined {
    this.#replacing ??= this.events
      .replacement?.(this.#value)
      .then((value) => {
        this.#value = value ?? this.#value;
      })
      .finally(() => {
        this.#replacing = undefined;
      });
    return this.#replacing;
  }
}
