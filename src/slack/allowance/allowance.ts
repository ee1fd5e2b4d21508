import type { Observer } from "../../domain/observer.js";
import type { Urgency } from "../../domain/platform.js";
import { type Fetched, fail } from "../../domain/result.js";
import type { Pauses } from "../../domain/store.js";
import { isMethod, METHODS, type Method } from "../api.js";
import { attempt } from "./attempts.js";
import { MINUTE_MS, Pace } from "./pace.js";
import { Queue, type Reply } from "./queue.js";
import { Sharing } from "./sharing.js";
import { Usage } from "./usage.js";

/** Optional calls stop at this share of a method's tier, which leaves the rest to the checks. */
const OPTIONAL_SHARE = 0.75;

export interface AllowanceOptions {
  /** Without it, this process knows only of its own calls. */
  pauses?: Pauses;
  observer: Pick<Observer, "slackLoad" | "slackWait" | "error">;
  now(): number;
}

export interface Pressure {
  used: number;
  perMinute: number;
  /** How long a call would wait before it is sent. */
  waitMs: number;
}

export interface SlackRequest {
  method: Method;
  /** Names the token and the arguments. Requests with one key that wait together are sent once. */
  key: string;
  urgency: Urgency;
  /** Whose limit a 429 is taken to be, if not the bot's. It then holds back nobody else's calls. */
  owner?: string;
  send(): Promise<Fetched<unknown>>;
}

/** Slack's rate limits for one app in one workspace. Calls are counted by method, and wait by method and owner. */
export class Allowance {
  readonly #usage: Usage;
  /** By the method's name, followed by a space and the owner if there is one. Stored pauses have the same names. */
  readonly #queues = new Map<string, Queue>();
  #workspace: string | undefined;
  #sharing: Sharing | undefined;

  constructor(private readonly options: AllowanceOptions) {
    this.#usage = new Usage(options.now);
  }

  /** The store files calls by workspace, which is unknown until the bot's token has been checked. */
  shareAs(workspace: string): void {
    this.#workspace ??= workspace;
    this.#sharing ??= new Sharing(workspace, this.#usage, this.options, {
      calls: (method, calls) => this.#queues.get(method)?.pace.spend(calls),
      pause: (name, pauseMs) => this.#pause(name, pauseMs),
      done: () => this.#advanceAll(),
    });
  }

  pressure(method: Method, urgency: Urgency): Pressure {
    const { used, perMinute } = this.#load(method);
    return { used, perMinute, waitMs: this.#queue(method).waitMs(urgency) };
  }

  async call({ method, key, urgency, owner, send }: SlackRequest): Promise<Reply> {
    const { now, observer } = this.options;
    await this.#sharing?.catchUp();
    const name = owner ? `${method} ${owner}` : method;
    const queue = this.#queue(method, name);
    const isShort = queue.pace.isTight() || this.#usage.accepted(method) >= METHODS[method].perMinute * OPTIONAL_SHARE;
    if (urgency.optional && isShort) {
      observer.slackWait?.({ method, priority: urgency.priority, waitMs: 0, outcome: "dropped" });
      const retryAfterSeconds = Math.ceil(Math.max(queue.pace.waitMs(0), MINUTE_MS) / 1000);
      return { value: fail({ kind: "rate_limited", retryAfterSeconds }), askedAtMs: now() };
    }

    const sendAndCount = async (): Promise<Reply> => {
      const askedAtMs = now();
      this.#usage.count(method, askedAtMs, "calls");
      const value = await send();
      if (!value.ok && value.error.kind === "rate_limited") {
        this.#usage.count(method, askedAtMs, "limited");
        this.#pause(name, value.error.retryAfterSeconds * 1000);
        await this.#sharing?.announcePause(name, value.error.retryAfterSeconds * 1000);
      }
      return { value, askedAtMs };
    };
    return attempt(queue, { key, urgency, send: sendAndCount }, METHODS[method], now);
  }

  /** Resolves when this process's last counts are in the store. */
  async close(): Promise<void> {
    for (const queue of this.#queues.values()) queue.close();
    await this.#sharing?.close();
  }

  #pause(name: string, pauseMs: number): void {
    const [method = ""] = name.split(" ");
    if (isMethod(method)) this.#queue(method, name).pace.pause(pauseMs, this.#usage.accepted(method));
  }

  #advanceAll(): void {
    // Advancing also reports a method's load, so only an owner's queue is passed over when it is empty.
    for (const [name, queue] of this.#queues) if (queue.length > 0 || isMethod(name)) queue.advance();
  }

  #load(method: Method): { used: number; perMinute: number } {
    const perMinute = this.#queue(method).pace.perMinute() ?? METHODS[method].perMinute;
    return { used: this.#usage.accepted(method), perMinute };
  }

  #queue(method: Method, name: string = method): Queue {
    const { now, observer } = this.options;
    const queue =
      this.#queues.get(name) ??
      new Queue(new Pace(METHODS[method].perMinute, now), {
        waited: (wait) => observer.slackWait?.({ method, ...wait }),
        changed: () => {
          const [workspace, queued] = [this.#workspace, this.#queue(method).length];
          if (workspace) observer.slackLoad?.({ workspace, method, ...this.#load(method), queued });
        },
      });
    this.#queues.set(name, queue);
    return queue;
  }
}
