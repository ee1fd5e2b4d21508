const MINUTE_MS = 60_000;
const [TIER_2, TIER_3, TIER_4] = [20, 50, 100];

/** Calls a minute: the floor of each method's published tier. Slack gives no figure for the methods left out. */
const PUBLISHED: Record<string, number> = {
  "assistant.search.context": 10,
  "conversations.list": TIER_2,
  "emoji.list": TIER_2,
  "pins.list": TIER_2,
  "slackLists.items.list": TIER_2,
  "usergroups.list": TIER_2,
  "usergroups.users.list": TIER_2,
  "users.list": TIER_2,
  "bookmarks.list": TIER_3,
  "bots.info": TIER_3,
  "canvases.getContent": TIER_3,
  "conversations.history": TIER_3,
  "conversations.info": TIER_3,
  "conversations.replies": TIER_3,
  "users.conversations": TIER_3,
  "conversations.members": TIER_4,
  "files.info": TIER_4,
  "users.info": TIER_4,
};

/** What Slack gives a commercial app that is not in its Marketplace. */
const REDUCED: Record<string, number> = { "conversations.history": 1, "conversations.replies": 1 };
const REDUCED_PAGE_SIZE = 15;

export interface LimitOptions {
  /** Slack's published tiers, counted over a sliding minute or by a bucket that holds one minute's calls. */
  limits?: "sliding" | "bucket";
  /** History and replies give 15 messages a call, and take one call a minute. */
  reducedTier?: boolean;
  /** Calls a minute by method, in place of the above. It works without `limits` too. */
  perMinute?: Record<string, number>;
  /** The limits' clock, in milliseconds. */
  now?: () => number;
}

/** Takes one call and returns 0, or returns the milliseconds until a call would pass. A refused call costs nothing. */
type Meter = (nowMs: number) => number;

function slidingMinute(perMinute: number): Meter {
  let passedAtMs: number[] = [];
  return (nowMs) => {
    passedAtMs = passedAtMs.filter((atMs) => atMs > nowMs - MINUTE_MS);
    if (passedAtMs.length >= perMinute) return (passedAtMs[0] ?? nowMs) + MINUTE_MS - nowMs;
    passedAtMs.push(nowMs);
    return 0;
  };
}

function bucket(perMinute: number): Meter {
  let fullAtMs = Number.NEGATIVE_INFINITY;
  return (nowMs) => {
    const nextFullAtMs = Math.max(fullAtMs, nowMs) + MINUTE_MS / perMinute;
    const waitMs = Math.round(nextFullAtMs - nowMs - MINUTE_MS);
    if (waitMs > 0) return Math.min(waitMs, MINUTE_MS);
    fullAtMs = nextFullAtMs;
    return 0;
  };
}

/** Counts calls as Slack does: by workspace and method, whichever of the app's tokens makes them. */
export class Limits {
  readonly #meters = new Map<string, Meter>();
  readonly #perMinute: Map<string, number>;

  constructor(private readonly options: LimitOptions) {
    const { limits, reducedTier, perMinute } = options;
    this.#perMinute = new Map(Object.entries({ ...(limits && PUBLISHED), ...(reducedTier && REDUCED), ...perMinute }));
  }

  /** Counts the call, or gives the Retry-After of its 429. */
  retryAfterSeconds(team: string, method: string): number | undefined {
    const perMinute = this.#perMinute.get(method);
    if (perMinute === undefined) return undefined;
    const key = `${team} ${method}`;
    const meter = this.#meters.get(key) ?? (this.options.limits === "bucket" ? bucket : slidingMinute)(perMinute);
    this.#meters.set(key, meter);
    const waitMs = meter(this.options.now?.() ?? performance.now());
    return waitMs > 0 ? Math.ceil(waitMs / 1000) : undefined;
  }

  maxPageSize(method: string): number {
    return this.options.reducedTier && Object.hasOwn(REDUCED, method) ? REDUCED_PAGE_SIZE : Number.POSITIVE_INFINITY;
  }
}
