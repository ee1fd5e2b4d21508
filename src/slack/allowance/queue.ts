import type { SlackWait } from "../../domain/observer.js";
import { type Dated, PRIORITIES, type Urgency } from "../../domain/platform.js";
import type { Fetched } from "../../domain/result.js";
import type { Pace } from "./pace.js";

/** The most calls that wait in one queue. Past either bound, those that would go last are told to come back. */
export const MAX_QUEUED = 200;
export const MAX_QUEUED_FOR_REQUESTER = 50;

/** Slack's answer, not yet parsed. */
export type Reply = Dated<Fetched<unknown>>;

/** One attempt at a call. */
export interface Ticket {
  /** Tickets with one key ask the same question under the same token. */
  key: string;
  urgency: Urgency;
  send(): Promise<Reply>;
  isWanted(): boolean;
  onSent(reply: Promise<Reply>): void;
  onTurnedAway(retryAfterSeconds: number): void;
}

interface Waiting {
  ticket: Ticket;
  rank: number;
  turn: number;
  /** When it began to wait. Absent until it has had to. */
  sinceMs?: number;
}

export interface QueueEvents {
  waited(wait: Omit<SlackWait, "method">): void;
  changed(): void;
}

const rankOf = ({ recheck, priority }: Urgency): number => 2 * PRIORITIES.indexOf(priority) + (recheck ? 0 : 1);

const isUrgent = ({ priority }: Urgency): boolean => priority === "publication" || priority === "link";

/** Calls that wait for a rate limit. They go by priority, and within a priority the requesters take turns. */
export class Queue {
  #waiting: Waiting[] = [];
  readonly #turnServed = new Map<number, number>();
  #timer: NodeJS.Timeout | undefined;

  constructor(
    readonly pace: Pace,
    private readonly events: QueueEvents,
  ) {}

  get length(): number {
    return this.#waiting.length;
  }

  /** How long a new call would wait. */
  waitMs(urgency: Urgency): number {
    const { rank, turn } = this.#placeFor(urgency);
    const ahead = this.#waiting.filter((other) => (other.rank - rank || other.turn - turn) <= 0);
    return this.pace.waitMs(new Set(ahead.map(({ ticket }) => ticket.key)).size, isUrgent(urgency));
  }

  add(ticket: Ticket): void {
    this.#waiting.push({ ticket, ...this.#placeFor(ticket.urgency) });
    this.#waiting.sort((a, b) => a.rank - b.rank || a.turn - b.turn);
    this.advance();
  }

  /** Sends what the pace allows, and turns away at once whatever can no longer be sent in time. */
  advance(): void {
    clearTimeout(this.#timer);
    for (const unwanted of this.#remove(({ ticket }) => !ticket.isWanted())) this.#report(unwanted, "dropped");
    for (let next = this.#waiting[0]; next && this.#waitMsOfFirst() === 0; next = this.#waiting[0]) this.#send(next);
    this.#turnAwayLate();
    if (this.length > 0) this.#timer = setTimeout(() => this.advance(), Math.ceil(this.#waitMsOfFirst()));
    this.events.changed();
  }

  close(): void {
    clearTimeout(this.#timer);
    for (const { ticket } of this.#remove(() => true)) ticket.onTurnedAway(1);
  }

  #waitMsOfFirst(): number {
    const [first] = this.#waiting;
    return first ? this.pace.waitMs(0, isUrgent(first.ticket.urgency)) : 0;
  }

  #placeFor(urgency: Urgency): { rank: number; turn: number } {
    const rank = rankOf(urgency);
    const own = this.#waiting.findLast(
      (other) => other.rank === rank && other.ticket.urgency.requester === urgency.requester,
    );
    return { rank, turn: Math.max(own?.turn ?? 0, this.#turnServed.get(rank) ?? 0) + 1 };
  }

  /** Only tickets that are still waiting share the call, so nobody gets an answer older than their question. */
  #send({ ticket, rank, turn }: Waiting): void {
    this.#turnServed.set(rank, turn);
    this.pace.spend(1);
    const reply = ticket.send();
    for (const sharing of this.#remove((other) => other.ticket.key === ticket.key)) {
      if (sharing.sinceMs !== undefined) this.#report(sharing, "sent");
      sharing.ticket.onSent(reply);
    }
  }

  #turnAwayLate(): void {
    const nowMs = performance.now();
    const callsAhead = new Map<string, number>();
    const byRequester = new Map<string, number>();
    const kept: Waiting[] = [];
    const late: [Waiting, number][] = [];
    for (const waiting of this.#waiting) {
      const { key, urgency } = waiting.ticket;
      const ahead = callsAhead.get(key) ?? callsAhead.size;
      const waitMs = this.pace.waitMs(ahead, isUrgent(urgency));
      const own = byRequester.get(urgency.requester) ?? 0;
      const isTooLate = urgency.neverQueued || nowMs + waitMs > urgency.waitUntilMs;
      if (isTooLate || kept.length >= MAX_QUEUED || own >= MAX_QUEUED_FOR_REQUESTER) {
        late.push([waiting, waitMs]);
        continue;
      }
      waiting.sinceMs ??= nowMs;
      kept.push(waiting);
      callsAhead.set(key, ahead);
      byRequester.set(urgency.requester, own + 1);
    }
    this.#waiting = kept;
    for (const [waiting, waitMs] of late) {
      this.#report(waiting, "later");
      waiting.ticket.onTurnedAway(Math.max(1, Math.ceil(waitMs / 1000)));
    }
  }

  #remove(matches: (waiting: Waiting) => boolean): Waiting[] {
    const removed = this.#waiting.filter(matches);
    this.#waiting = this.#waiting.filter((waiting) => !removed.includes(waiting));
    return removed;
  }

  #report({ ticket, sinceMs }: Waiting, outcome: SlackWait["outcome"]): void {
    const waitMs = sinceMs === undefined ? 0 : performance.now() - sinceMs;
    this.events.waited({ priority: ticket.urgency.priority, waitMs, outcome });
  }
}
