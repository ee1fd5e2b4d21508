import { DIRECTORY, FILE_ID, isOffSlack } from "../domain/facts.js";
import type { Grant, Run } from "../domain/run.js";
import type { Action, Coverage, ScopeFacts } from "./query.js";

/** The most message and file links that one request has quoted. */
export const MAX_LINKS = 3;

/** A quoted thread is the whole task's. A mentioned channel or a linked file is only for the requester who named it. */
const grantsOf = (run: Run, grants: Grant[]): Grant[] =>
  grants.filter((grant) => "thread" in grant || grant.requester === run.requester);

/** Whether the run covers all of the conversation whatever was linked. */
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
