export const MINUTE_MS = 60_000;
/** The pace stays a little under Slack's limit, so that an urgent call seldom meets a pause. */
const PACE_SHARE = 0.9;
/** How far calls may run ahead of the pace. Urgent ones may run further, and the others then wait for them. */
const BURST_MS = 8_000;
const URGENT_BURST_MS = 20_000;
/** This long after the last pause, calls are no longer held back. */
const FORGET_AFTER_MS = 3 * MINUTE_MS;

/** When a call may next be sent. Until Slack has answered 429, that is always now. */
export class Pace {
  /** On `#clock`. */
  #pausedUntilMs = Number.NEGATIVE_INFINITY;
  /** On `#clock`: when the calls sent so far would have ended, had they been evenly spaced. */
  #busyUntilMs = 0;
  #perMinute = 0;
  #clock = (): number => 0;

  constructor(
    private readonly tierPerMinute: number,
    private readonly now: () => number,
  ) {}

  /** Undefined while calls are not held back. */
  perMinute(): number | undefined {
    return this.#clock() < this.#pausedUntilMs + FORGET_AFTER_MS ? this.#perMinute : undefined;
  }

  /** Slack asked for a pause, after it had accepted `accepted` calls in the last minute. */
  pause(pauseMs: number, accepted: number): void {
    // A further pause forgives none of the calls that ran ahead, or each 429 would let out another burst.
    this.#busyUntilMs = this.perMinute() === undefined ? 0 : Math.max(this.#busyUntilMs - this.#clock(), BURST_MS);
    this.#pausedUntilMs = Math.max(pauseMs, this.#pausedUntilMs - this.#clock());
    // Stored pauses are on the wall clock, so this one follows it, but it runs on if the wall clock is set back.
    const [wallMs, steadyMs] = [this.now(), performance.now()];
    this.#clock = () => Math.max(this.now() - wallMs, performance.now() - steadyMs);
    // Other programs may share the app's limit, so a 429 after a few calls does not show that the limit is small.
    this.#perMinute = Math.round(PACE_SHARE * Math.max(accepted, this.tierPerMinute));
  }

  /** How long a call must wait when `ahead` others go before it. */
  waitMs(ahead: number, isUrgent = false): number {
    if (this.perMinute() === undefined) return 0;
    const nowMs = this.#clock();
    const startMs = Math.max(nowMs, this.#pausedUntilMs);
    const endMs = Math.max(startMs, this.#busyUntilMs) + ((ahead + 1) * MINUTE_MS) / this.#perMinute;
    return Math.max(startMs, endMs - (isUrgent ? URGENT_BURST_MS : BURST_MS)) - nowMs;
  }

  /** Whether calls are being held back, or would be after half a burst. */
  isTight(): boolean {
    return this.waitMs((this.#perMinute * BURST_MS) / MINUTE_MS / 2) > 0;
  }

  /** Counts calls that this process or another has sent. */
  spend(calls: number): void {
    const nowMs = this.#clock();
    if (this.perMinute() === undefined) return;
    const endMs = Math.max(nowMs, this.#busyUntilMs) + (calls * MINUTE_MS) / this.#perMinute;
    this.#busyUntilMs = Math.min(endMs, nowMs + URGENT_BURST_MS + BURST_MS);
  }
}
