/** The person and conversation of the Slack event that carried an action token. */
export interface ActionToken {
  user: string;
  channel?: string;
}

/** A hit that need not match the query, or exist at all. */
export interface PlantedHit {
  channel: string;
  ts: string;
  thread_ts?: string;
  team?: string;
  user?: string;
  content?: string;
}

/** The state of Slack's search. Matches come from the live messages; a test can make the index wrong here. */
export class SearchIndex {
  readonly actionTokens = new Map<string, ActionToken>();
  /** These lead the results of every search. */
  readonly planted: PlantedHit[] = [];
  /** Matches in private channels and DMs are returned too, whoever asks. */
  leaks = false;
  /** Messages newer than this ts are not indexed yet. */
  indexedUntil: string | undefined;
  #minted = 0;

  /** A new token, as each mention or DM event carries. */
  mintActionToken(user: string, channel?: string): string {
    const token = `sandbox-action-${++this.#minted}`;
    this.actionTokens.set(token, { user, channel });
    return token;
  }

  expireActionToken(token: string): void {
    this.actionTokens.delete(token);
  }
}
