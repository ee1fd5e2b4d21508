import type { Observer } from "../../domain/observer.js";
import type { Urgency } from "../../domain/platform.js";
import { type Fetched, fail } from "../../domain/result.js";
import { METHODS, type Method } from "../api.js";
import { attempt } from "./attempts.js";
import { MINUTE_MS, Pace } from "./pace.js";
import { Queue, type Reply } from "./queue.js";
import { type MethodState, Sharing, type SharingOptions } from "./sharing.js";
import { Usage } from "./usage.js";

/** Optional calls stop at this share of a method's tier, which leaves the rest to the checks. */
const OPTIONAL_SHARE = 0.75;

export interface AllowanceOptions extends SharingOptions {
  observer: Pick<Observer, "slackLoad" | "slackWait" | "error">;
}

export interface Pressure {
  used: number;
  perMinute: number;
  /** How long a call would wait before it is sent. */
  waitMs: number;
}

/** What Slack lets one app ask of one workspace. It counts by method, across both credentials. */
export class Allowance {
  readonly #methods = new Map<Method, MethodState>();
  #sharing: Sharing | undefined;

  constructor(private readonly options: AllowanceOptions) {}

  /** The store files use by workspace, which is unknown until the bot's token has been checked. */
  shareAs(workspace: string): void {
    this.#sharing ??= new Sharing(workspace, this.options, { all: this.#methods, of: (method) => this.#of(method) });
  }

  pressure(method: Method, urgency: Urgency): Pressure {
    return { ...this.#load(method), waitMs: this.#of(method).queue.waitMs(urgency) };
  }

  /** `key` names the question and the token. Calls with one key that wait together are sent once. */
  async call(method: Method, key: string, urgency: Urgency, send: () => Promise<Fetched<unknown>>): Promise<Reply> {
    const { now, observer } = this.options;
    await this.#sharing?.catchUp();
    const { usage, pace, queue } = this.#of(method);
    const { perMinute, decidesAccess = false } = METHODS[method];
    if (urgency.optional && (pace.isTight() || usage.accepted() >= perMinute * OPTIONAL_SHARE)) {
      observer.slackWait?.({ method, priority: urgency.priority, waitMs: 0, outcome: "dropped" });
      const retryAfterSeconds = Math.ceil(Math.max(pace.waitMs(0), MINUTE_MS) / 1000);
      return { value: fail({ kind: "rate_limited", retryAfterSeconds }), askedAtMs: now() };
    }
    const call = { key, urgency, resendWhenSlow: decidesAccess, send: () => this.#send(method, send) };
    return attempt(queue, call, now);
  }

  /** Resolves when this process's last counts are in the store. */
  async close(): Promise<void> {
    for (const { queue } of this.#methods.values()) queue.close();
    await this.#sharing?.close();
  }

  async #send(method: Method, send: () => Promise<Fetched<unknown>>): Promise<Reply> {
    const { usage, pace } = this.#of(method);
    const askedAtMs = this.options.now();
    usage.count(askedAtMs, "calls");
    const value = await send();
    if (!value.ok && value.error.kind === "rate_limited") {
      const pauseMs = value.error.retryAfterSeconds * 1000;
      usage.count(askedAtMs, "limited");
      pace.pause(pauseMs, usage.accepted());
      await this.#sharing?.announcePause(method, pauseMs);
    }
    return { value, askedAtMs };
  }

  #load(method: Method): { used: number; perMinute: number } {
    const { usage, pace } = this.#of(method);
    return { used: usage.accepted(), perMinute: Math.round(pace.perMinute() ?? METHODS[method].perMinute) };
  }

  #of(method: Method): MethodState {
    const known = this.#methods.get(method);
    if (known) return known;
    const { now, observer } = this.options;
    const pace = new Pace(METHODS[method].perMinute, now);
    const queue: Queue = new Queue(pace, {
      waited: (wait) => observer.slackWait?.({ method, ...wait }),
      changed: () => {
        const workspace = this.#sharing?.workspace;
        if (workspace) observer.slackLoad?.({ workspace, method, ...this.#load(method), queued: queue.length });
      },
    });
    const state = { usage: new Usage(method, now), pace, queue };
    this.#methods.set(method, state);
    return state;
  }
}
