import { FILE_ID, isOffSlack } from "../domain/facts.js";
import type { FileShare } from "../domain/platform.js";
import type { Grant, Run } from "../domain/run.js";
import { type Refusal, refusal } from "./rules.js";

/** The most message and file links that one request has quoted. */
export const MAX_LINKS = 3;

export const OUT_OF_SCOPE: Refusal = refusal("out-of-scope");

/** How much of a conversation a run's scope covers: all of it, or the threads with these parents. */
export type Coverage = "all" | string[];

/** A quoted thread is the whole task's. A mentioned channel or a linked file is only for the requester who named it. */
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

/** Whether the scope covers a file by where it is shared, though its own link was never pasted. */
export function coversFile(run: Run, { conversation, threads }: FileShare, grants: Grant[]): boolean {
  const covered = coverageOf(run, conversation, grants);
  return covered === "all" || threads.some((thread) => covered.includes(thread));
}

/** The conversations that the `linked` scope touches: the origin, the run's `channels`, then the granted ones in their order. */
export function linkedConversations(run: Run, grants: Grant[]): string[] {
  const granted = grantsOf(run, grants).flatMap(({ conversation }) =>
    FILE_ID.test(conversation) ? [] : [conversation],
  );
  return [...new Set([...(isOffSlack(run.origin) ? [] : [run.origin]), ...(run.channels ?? []), ...granted])];
}

/** `position` counts the request's message links from 0, and then its file links. */
export const decideLinkCount = (position: number): Refusal | undefined =>
  position < MAX_LINKS ? undefined : refusal("too-many-links");

/** `position` counts the units that the call asked for from 0. */
export const decideQuota = (
  position: number,
  quota: { granted: number; retryAfterSeconds: number },
): Refusal | undefined => (position < quota.granted ? undefined : refusal("quota", quota.retryAfterSeconds));
