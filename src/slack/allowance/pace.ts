export const MINUTE_MS = 60_000;
/** How much of a minute's pace may go at once. */
const BURST_SHARE = 1 / 6;
/** After a pause the pace rises by this share each minute, to find out whether Slack allows more again. */
const RECOVERY_PER_MINUTE = 0.25;
const FORGET_AFTER_MS = 5 * MINUTE_MS;

/** Time since now. It follows the wall clock, which stored pauses are on, but runs on if that is set back. */
function stopwatch(now: () => number): () => number {
  const [wallMs, steadyMs] = [now(), performance.now()];
  return () => Math.max(now() - wallMs, performance.now() - steadyMs);
}

interface Limit {
  elapsedMs(): number;
  pauseMs: number;
  perMinute: number;
  /** Calls that may go at once, as of `creditAtMs` on the stopwatch. */
  credit: number;
  creditAtMs: number;
}

/** When one method may next be called. Until Slack has answered 429, that is always now. */
export class Pace {
  #limit: Limit | undefined;

  constructor(
    private readonly tierPerMinute: number,
    private readonly now: () => number,
  ) {}

  /** Undefined while calls are not held back. */
  perMinute(): number | undefined {
    const limit = this.#limit;
    if (!limit) return undefined;
    const sincePauseMs = Math.max(0, limit.elapsedMs() - limit.pauseMs);
    if (sincePauseMs < FORGET_AFTER_MS) return limit.perMinute * (1 + (RECOVERY_PER_MINUTE * sincePauseMs) / MINUTE_MS);
    this.#limit = undefined;
    return undefined;
  }

  /** Slack asked for a pause, after it had accepted `accepted` calls in the last minute. */
  pause(pauseMs: number, accepted: number): void {
    const earlier = this.perMinute();
    const limit = this.#limit;
    if (limit && limit.elapsedMs() < limit.pauseMs) {
      // Calls that were on their way together meet the same limit, which is no reason to slow down twice.
      limit.pauseMs = Math.max(limit.pauseMs, limit.elapsedMs() + pauseMs);
      return;
    }
    // Other programs may share the app's allowance, so one 429 after a few calls does not show that it is small.
    const perMinute = Math.max(accepted, earlier === undefined ? this.tierPerMinute : earlier / 2, 1);
    const credit = earlier === undefined ? burstOf(perMinute) : 1;
    this.#limit = { elapsedMs: stopwatch(this.now), pauseMs, perMinute, credit, creditAtMs: 0 };
  }

  /** How long a call must wait when `ahead` others go before it. */
  waitMs(ahead: number): number {
    const perMinute = this.perMinute();
    const limit = this.#limit;
    if (!limit || perMinute === undefined) return 0;
    const elapsedMs = limit.elapsedMs();
    const pauseLeftMs = Math.max(0, limit.pauseMs - elapsedMs);
    const lacking = ahead + 1 - creditAt(limit, perMinute, elapsedMs + pauseLeftMs);
    return pauseLeftMs + (Math.max(0, lacking) * MINUTE_MS) / perMinute;
  }

  /** Whether calls are being held back, or soon would be. */
  isTight(): boolean {
    return this.waitMs(burstOf(this.perMinute() ?? 0) / 2) > 0;
  }

  /** Counts calls that this process or another has sent. */
  spend(calls: number): void {
    const perMinute = this.perMinute();
    const limit = this.#limit;
    if (!limit || perMinute === undefined) return;
    const elapsedMs = limit.elapsedMs();
    // Calls that are heard of during a pause were sent before it, and the pause has paid for them.
    if (elapsedMs < limit.pauseMs) return;
    limit.credit = Math.max(creditAt(limit, perMinute, elapsedMs) - calls, -burstOf(perMinute));
    limit.creditAtMs = elapsedMs;
  }
}

const burstOf = (perMinute: number): number => Math.max(1, perMinute * BURST_SHARE);

const creditAt = ({ credit, creditAtMs }: Limit, perMinute: number, atMs: number): number =>
  Math.min(burstOf(perMinute), credit + ((atMs - creditAtMs) * perMinute) / MINUTE_MS);
