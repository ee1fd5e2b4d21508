// A clock that stands still while the process works, so that a run neither waits nor depends on the machine's speed.
import { subscribe, unsubscribe } from "node:diagnostics_channel";
import { setImmediate as nextTurn } from "node:timers/promises";

/** After the sandbox's messages, whatever today's date is. */
const START_MS = 1_789_100_000_000;
/** The service takes a turn or two between one round of Slack calls and the next. */
const IDLE_TURNS = 5;
/** No call waits longer. A later timer is housekeeping, and the work that seems idle is loading a module or a file. */
const LONGEST_WAIT_MS = 125_000;
const REQUESTS = "http.client.request.start";

/** Takes over `Date.now`, `performance.now` and the timers, until `restore`. */
export function mockClock() {
  const real = { now: Date.now, setTimeout, clearTimeout, setInterval, clearInterval };
  const timers = new Set<{ dueMs: number; fire(): void }>();
  const intervals = new Set<{ dueMs: number; everyMs: number; fire(): void }>();
  let elapsedMs = 0;
  let openRequests = 0;

  const onRequest = ({ request }) => {
    openRequests++;
    request.once("close", () => openRequests--);
  };
  subscribe(REQUESTS, onRequest);
  Date.now = () => START_MS + elapsedMs;
  performance.now = () => elapsedMs;
  const mocked = {
    setTimeout(callback, ms = 0, ...args) {
      const timer = { dueMs: elapsedMs + Math.ceil(ms), fire: () => callback(...args), unref: () => timer };
      timers.add(timer);
      return timer;
    },
    clearTimeout: (timer) => timers.delete(timer) || real.clearTimeout(timer),
    setInterval(fire, everyMs) {
      const interval = { dueMs: elapsedMs + everyMs, everyMs, fire, unref: () => interval };
      intervals.add(interval);
      return interval;
    },
    clearInterval: (interval) => intervals.delete(interval) || real.clearInterval(interval),
  };
  Object.assign(globalThis, mocked);

  /** False when no timer is due by then. */
  function fireNext(untilMs: number): boolean {
    const [next] = [...timers].sort((a, b) => a.dueMs - b.dueMs);
    if (!next || next.dueMs > untilMs) return false;
    timers.delete(next);
    elapsedMs = Math.max(elapsedMs, next.dueMs);
    next.fire();
    return true;
  }

  return {
    /** Time passes unnoticed, as in a stalled process: facts age, and no call times out. */
    skip(ms: number) {
      elapsedMs += ms;
    },
    /** Runs the periodic jobs that are due. They run only here, between calls, whatever the machine's speed. */
    async runIntervals() {
      for (const interval of [...intervals].filter(({ dueMs }) => dueMs <= elapsedMs)) {
        interval.dueMs = elapsedMs + interval.everyMs;
        interval.fire();
      }
      await nextTurn();
    },
    /** Time passes, and the timers that fall due fire: a slow call is sent again, or times out. */
    advance(ms: number) {
      const untilMs = elapsedMs + ms;
      while (fireNext(untilMs));
      elapsedMs = untilMs;
    },
    /** Jumps to the next timer whenever the work waits for nothing else. Ends once no request is left open. */
    async finish<T>(work: Promise<T>): Promise<T> {
      let isDone = false;
      const done = () => {
        isDone = true;
      };
      work.then(done, done);
      for (let idle = 0; !isDone || openRequests > 0; await nextTurn()) {
        idle = openRequests > 0 ? 0 : idle + 1;
        if (idle > IDLE_TURNS && fireNext(elapsedMs + LONGEST_WAIT_MS)) idle = 0;
      }
      return work;
    },
    restore() {
      unsubscribe(REQUESTS, onRequest);
      const { now, ...realTimerFunctions } = real;
      Date.now = now;
      Reflect.deleteProperty(performance, "now");
      Object.assign(globalThis, realTimerFunctions);
    },
  };
}
