import { setMaxListeners } from "node:events";
import { type Fault, fail } from "../../domain/result.js";
import type { MethodFacts } from "../api.js";
import { LEAST_WAIT_MS } from "./deadline.js";
import type { Queue, Reply, Ticket } from "./queue.js";

/** How often a slow or failed call is sent, in all. */
const MAX_ATTEMPTS = 3;
const RETRY_DELAY_MS = 100;
/** Leaves the second attempt time to answer while the call's other facts are still fresh. */
const SLOW_AFTER_MS = 1_500;

const ABANDONED: Fault = { kind: "unavailable", cause: "timeout" };

const mayPass = (fault: Fault): boolean =>
  fault.kind === "unavailable" && ["timeout", "network", "server"].includes(fault.cause);

/** Sends a call through its queue until it has an answer, or its attempts or its time have run out. */
export function attempt(
  queue: Queue,
  { key, urgency, send }: Pick<Ticket, "key" | "urgency" | "send">,
  { decidesAccess, timeoutMs }: MethodFacts,
  now: () => number,
): Promise<Reply> {
  const { signal, optional, waitUntilMs } = urgency;
  const unsent = (fault: Fault): Reply => ({ value: fail(fault), askedAtMs: now() });
  if (signal?.aborted) return Promise.resolve(unsent(ABANDONED));

  return new Promise((resolve, reject) => {
    const timers: NodeJS.Timeout[] = [];
    let deadline: NodeJS.Timeout | undefined;
    let attempts = 1;
    let running = 1;
    let finished = false;
    const mayRepeat = (): boolean => !optional && attempts < MAX_ATTEMPTS && performance.now() < waitUntilMs;

    function finish(reply: Reply): void {
      finished = true;
      [...timers, deadline].forEach(clearTimeout);
      signal?.removeEventListener("abort", abandon);
      resolve(reply);
    }

    function abandon(): void {
      finish(unsent(ABANDONED));
      queue.advance();
    }

    function giveUp(reply: Reply): void {
      if (--running === 0) finish(reply);
    }

    function answered(reply: Reply): void {
      if (finished) return;
      const fault = reply.value.ok ? undefined : reply.value.error;
      // Each 429 starts a pause, so the queue ends this loop when the caller cannot wait for it.
      if (fault?.kind === "rate_limited" && !optional) enqueue();
      else if (!fault || !mayPass(fault)) finish(reply);
      else if (mayRepeat()) timers.push(setTimeout(enqueue, RETRY_DELAY_MS * (attempts++) ** 2));
      else giveUp(reply);
    }

    function sendAnother(): void {
      if (!mayRepeat()) return;
      attempts++;
      running++;
      enqueue();
    }

    /** No attempt outlasts the caller's wait, except that the first is always given a fair time to answer. */
    function setDeadline(): void {
      const leftMs = waitUntilMs - performance.now();
      if (attempts > 1 || leftMs <= 0 || leftMs === Number.POSITIVE_INFINITY) return;
      clearTimeout(deadline);
      deadline = setTimeout(abandon, Math.max(leftMs, decidesAccess ? LEAST_WAIT_MS : timeoutMs));
    }

    function enqueue(): void {
      queue.add({
        key,
        urgency,
        send,
        isWanted: () => !finished,
        onTurnedAway: (retryAfterSeconds) => giveUp(unsent({ kind: "rate_limited", retryAfterSeconds })),
        onSent(reply) {
          setDeadline();
          const slow = decidesAccess ? setTimeout(sendAnother, SLOW_AFTER_MS) : undefined;
          if (slow) timers.push(slow);
          reply
            .finally(() => clearTimeout(slow))
            .then(answered)
            .catch(reject);
        },
      });
    }

    // One request's signal serves all of its calls, which can be more than the ten that Node warns at.
    if (signal) setMaxListeners(0, signal);
    signal?.addEventListener("abort", abandon);
    enqueue();
  });
}
