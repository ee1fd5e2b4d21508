import { DIRECTORY, FILE_ID, isOffSlack } from "../domain/facts.js";
import type { Grant, Run } from "../domain/run.js";
import type { Action, Coverage, ScopeFacts } from "./query.js";

/** The most message and file links that one request has quoted. */
export const MAX_LINKS = 3;
/** The most conversations of the `linked` scope that one call looks up. Each may cost calls of its own. */
export const MAX_LINKED_LOOKUPS = 200;

/** A run has every thread that its task was quoted, but only the channels and files that its own requester named. */
const grantsOf = (run: Run, grants: Grant[]): Grant[] =>
  grants.filter((grant) => "thread" in grant || grant.requester === run.requester);

/** Whether the run's scope covers all of the conversation without any link to it. */
export const coversUnlinked = (run: Run, conversation: string): boolean =>
  run.scope === "workspace" ||
  conversation === DIRECTORY ||
  conversation === run.origin ||
  (run.channels?.includes(conversation) ?? false);

export function coverageOf(run: Run, conversation: string, grants: Grant[]): Coverage {
  const own = grantsOf(run, grants).filter((grant) => grant.conversation === conversation);
  const threads = own.flatMap((grant) => ("thread" in grant ? [grant.thread] : []));
  return coversUnlinked(run, conversation) || threads.length < own.length ? "all" : threads;
}

/** A conversation of which the scope covers some threads may be named, but only those threads may be read. */
export const isInScope = (action: Action, { covered, threads = [] }: ScopeFacts): boolean =>
  covered === "all" || covered.some((thread) => action === "name" || threads.includes(thread));

/** The conversations that the `linked` scope touches: the origin, the run's `channels`, then the granted ones in their order. */
export function linkedConversations(run: Run, grants: Grant[]): string[] {
  const granted = grantsOf(run, grants).flatMap(({ conversation }) =>
    FILE_ID.test(conversation) ? [] : [conversation],
  );
  return [...new Set([...(isOffSlack(run.origin) ? [] : [run.origin]), ...(run.channels ?? []), ...granted])];
}
