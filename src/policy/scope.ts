import { isOffSlack } from "../domain/facts.js";
import type { Grant, Run } from "../domain/run.js";
import { type Refusal, refusal } from "./rules.js";

/** The most message links that one request has quoted. */
export const MAX_LINKS = 3;

export const OUT_OF_SCOPE: Refusal = refusal("out-of-scope");

/** How much of a conversation a run's scope covers: all of it, or the threads with these parents. */
export type Coverage = "all" | string[];

/** A quoted thread is the whole task's. A mentioned channel is only for the requester who mentioned it. */
const grantsOf = (run: Run, grants: Grant[]): Grant[] =>
  grants.filter((grant) => "thread" in grant || grant.requester === run.requester);

/** Whether the run covers all of the conversation whatever was linked. */
export const coversUnlinked = (run: Run, conversation: string): boolean =>
  run.scope === "workspace" || conversation === run.origin || (run.channels?.includes(conversation) ?? false);

export function coverageOf(run: Run, conversation: string, grants: Grant[]): Coverage {
  const own = grantsOf(run, grants).filter((grant) => grant.conversation === conversation);
  const threads = own.flatMap((grant) => ("thread" in grant ? [grant.thread] : []));
  return coversUnlinked(run, conversation) || threads.length < own.length ? "all" : threads;
}

/** The conversations that the `linked` scope touches: the origin, the run's `channels`, then the granted ones in their order. */
export function linkedConversations(run: Run, grants: Grant[]): string[] {
  const granted = grantsOf(run, grants).map(({ conversation }) => conversation);
  return [...new Set([...(isOffSlack(run.origin) ? [] : [run.origin]), ...(run.channels ?? []), ...granted])];
}

/** `position` counts the request's message links from 0. */
export const decideLinkCount = (position: number): Refusal | undefined =>
  position < MAX_LINKS ? undefined : refusal("too-many-links");

/** `position` counts the units that the call asked for from 0. */
export const decideQuota = (
  position: number,
  quota: { granted: number; retryAfterSeconds: number },
): Refusal | undefined => (position < quota.granted ? undefined : refusal("quota", quota.retryAfterSeconds));
