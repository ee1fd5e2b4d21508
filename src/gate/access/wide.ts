import { failed, type Outcome } from "../../domain/failure.js";
import type { History, Thread } from "../../domain/platform.js";
import { ok } from "../../domain/result.js";
import { isPublic } from "../../policy/conversations.js";
import { afterFailedLookup, OUT_OF_SCOPE } from "../../policy/decide.js";
import { isLater } from "../../policy/rules.js";
import { coverageOf, linkedConversations } from "../../policy/scope.js";
import { type Call, lowerPriority } from "../runs/call.js";
import type { Judge, Judgement, Permission } from "./judge.js";
import type { FetchOutcome, Reads } from "./reads.js";
import { MAX_LINKED_LOOKUPS } from "./scope.js";
import { AuthorizedSource } from "./source.js";

const NOTHING_COVERED =
  "Nothing was read: this request covers no channel that I can read. Give channels, set include_private, or ask the person for a link.";
const TOO_MANY_LINKED = `channels: required, since this task has linked more than ${MAX_LINKED_LOOKUPS} conversations.`;

/** What a search or a catch-up reads: a whole conversation, or one thread where the scope covers no more. */
export interface Scannable
  extends Pick<
    AuthorizedSource,
    "id" | "conversation" | "zone" | "permalink" | "history" | "wholeThread" | "stillAllowed" | "leaveOut"
  > {
  /** The parent of the one thread that it covers. */
  readonly only?: string;
  ifSpare(): Scannable;
}

/** A linked thread, as a conversation that holds nothing else. One fetch gives its top level and its replies. */
function linkedThread(source: AuthorizedSource, only: string): Scannable {
  let fetched: Promise<FetchOutcome<Thread>> | undefined;
  const fetch = (): Promise<FetchOutcome<Thread>> => (fetched ??= source.wholeThread(only));
  const scannable: Scannable = {
    id: source.id,
    conversation: source.conversation,
    zone: source.zone,
    only,
    permalink: (message) => source.permalink(message),
    stillAllowed: () => source.stillAllowed(),
    leaveOut: () => source.leaveOut(),
    async history(): Promise<FetchOutcome<History>> {
      const thread = await fetch();
      if (thread.ok) return ok({ messages: [thread.value.parent], limited: false });
      return thread.error.code === "not_found" ? ok({ messages: [], limited: false }) : thread;
    },
    wholeThread: fetch,
    ifSpare: () => scannable,
  };
  return scannable;
}

/** Asks for as much of a conversation as the scope covers. */
async function decideCovered(judge: Judge, source: string): Promise<Judgement> {
  const covered = await judge.coverage(source);
  return judge.decide({ source, threads: covered === "all" ? undefined : covered });
}

/**
 * Those of `ids` that the policy allows. The requester did not ask for the others, so they are neither named nor
 * audited. If any could not be checked, all fail: the rest would otherwise pass for the whole.
 */
export async function allowedAmong({ context, judge, ledger }: Call, ids: string[]): Promise<Outcome<Permission[]>> {
  const judgements = await Promise.all(ids.map((id) => decideCovered(judge, id)));
  const unchecked = judgements.find(isLater);
  if (unchecked) return ledger.refuse(undefined, unchecked);
  const allowed = judgements.filter((each) => each.allow);
  // One list spares a failed fetch, and its row in the audit trail, for each channel that the bot is not in.
  const needsBot = ({ live, source }: Permission): boolean => isPublic(live) && source.reader === "bot";
  const joined = allowed.some(needsBot) ? await context.workspace.botsChannels() : ok(new Set());
  if (!joined.ok) return ledger.refuse(undefined, afterFailedLookup(joined.error));
  return ok(allowed.filter((each) => !needsBot(each) || joined.value.has(each.source.id)));
}

/** Each conversation that a read without channels could cover, with its threads where the scope covers only those. */
async function candidates(call: Call, includePrivate: boolean): Promise<Outcome<Map<string, "all" | string[]>>> {
  const { run, judge, ledger } = call;
  if (run.scope === "linked") {
    const grants = await judge.grants();
    const ids = linkedConversations(run, grants).filter((id) => !id.includes(":"));
    if (ids.length > MAX_LINKED_LOOKUPS) return failed("invalid_arguments", TOO_MANY_LINKED);
    return ok(new Map(ids.map((id) => [id, coverageOf(run, id, grants)])));
  }
  const joined = await judge.facts.requestersChannels();
  if (!joined.ok) return ledger.refuse(undefined, afterFailedLookup(joined.error));
  const ids = joined.value.filter((channel) => includePrivate || isPublic(channel)).map(({ id }) => id);
  return ok(new Map(ids.map((id) => [id, "all"])));
}

/**
 * What a read covers when it names no channel: under `linked`, what is in scope, and under `workspace`, the requester's
 * own channels. Private ones join only on request, except a linked run's origin when the task has seen it anyway.
 */
export async function coveredSources(reads: Reads, includePrivate: boolean): Promise<Outcome<Scannable[]>> {
  const { call } = reads;
  const { run, ledger } = call;
  const found = await candidates(call, includePrivate);
  if (!found.ok) return found;
  const allowed = await allowedAmong(call, [...found.value.keys()]);
  if (!allowed.ok) return allowed;
  const seenOrigin = run.scope === "linked" && run.originIsSource ? run.origin : undefined;
  const wanted = allowed.value.filter(({ source }) => includePrivate || isPublic(source) || source.id === seenOrigin);
  if (wanted.length === 0) {
    // One row tells the manager why, where a row for each channel would bury it.
    const judgements = await Promise.all([...found.value.keys()].map((id) => decideCovered(call.judge, id)));
    ledger.audit(undefined, judgements.find(({ allow }) => !allow) ?? OUT_OF_SCOPE);
    return failed(run.scope === "linked" ? "out_of_scope" : "refused", NOTHING_COVERED);
  }
  lowerPriority(call);
  return ok(
    wanted.flatMap((permission): Scannable[] => {
      const source = new AuthorizedSource(reads.add(permission));
      const covered = found.value.get(source.id) ?? [];
      return covered === "all" ? [source] : covered.map((thread) => linkedThread(source, thread));
    }),
  );
}
