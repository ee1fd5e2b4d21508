// Settles what one search or catch-up may read, and what it must say that it leaves out.
import { type Conversation, DIRECTORY } from "../../domain/facts.js";
import { type Failure, failed, type Outcome } from "../../domain/failure.js";
import { fold } from "../../domain/matching.js";
import { fail, ok } from "../../domain/result.js";
import type { Zone } from "../../domain/zone.js";
import { isPublic } from "../../policy/conversations.js";
import { afterFailedLookup, OUT_OF_SCOPE } from "../../policy/decide.js";
import { isInDirectory } from "../../policy/names.js";
import { isLater, type Refusal } from "../../policy/rules.js";
import { linkedConversations, MAX_LINKED_LOOKUPS } from "../../policy/scope.js";
import { type Call, lowerPriority } from "../runs/call.js";
import { channelsByName } from "./channel-by-name.js";
import type { Judgement, Permission } from "./judge.js";
import { zoneOf } from "./names.js";
import type { NamedChannel } from "./quoter.js";
import type { Reads } from "./reads.js";
import { AuthorizedIndex, indexFor, isOpenToAudience, preferringBot } from "./search-index.js";
import { AuthorizedSource } from "./source.js";
import { Pacer, WideSource } from "./wide-source.js";

/** So many fetches are sent even when Slack's allowance is short, so that everyone who asks gets something. */
const NEEDED = { history: 6, thread: 2 };

const NOTHING_COVERED =
  "Nothing was read: this request covers no channel that I can read. Give channels, set include_private, or ask the person for a link.";
const TOO_MANY_LINKED = `channels: required, since this task has linked more than ${MAX_LINKED_LOOKUPS} conversations.`;

export interface ReachOptions {
  includePrivate?: boolean;
  /** Channels whose name holds one of these come first. */
  words?: string[];
  /** The caller has asked for the named channels' threads, so they are opened even when the allowance is short. */
  needsThreads?: boolean;
}

/** A channel that was named and cannot be read keeps its place, so that a cursor can go by position. */
export type Target = { named?: NamedChannel } & ({ source: WideSource } | { source?: undefined; failure: Failure });

export interface Reach {
  targets: Target[];
  /** How many of the requester's own or linked public channels lack the bot, and those of them that may be named. */
  uninvited: { count: number; channels: Conversation[] };
  leavesOutShared: boolean;
  /** The answer goes to a conversation that takes only what its guests, or its other organisations, may read. */
  hasOutsiders: boolean;
  zone: Zone;
  requesterName: string;
  index?: AuthorizedIndex;
}

type Named = { named: NamedChannel; id: Outcome<string> };
type Judged = { id: string; named?: NamedChannel; judgement: Judgement };

/** The ids that a read without channels could cover: what is in scope, or else the requester's own channels. */
async function unnamedIds({ run, judge, ledger }: Call, includePrivate = false): Promise<Outcome<string[]>> {
  if (run.scope === "linked") {
    const ids = linkedConversations(run, await judge.grants());
    return ids.length > MAX_LINKED_LOOKUPS ? failed("invalid_arguments", TOO_MANY_LINKED) : ok(ids);
  }
  const joined = await judge.facts.requestersChannels();
  if (!joined.ok) return ledger.refuse(undefined, afterFailedLookup(joined.error));
  return ok(joined.value.filter((channel) => includePrivate || isPublic(channel)).map(({ id }) => id));
}

/** Decides on the channels that the call did not name. A refusal is not audited, and one that means later fails them all. */
async function judgeUnnamed(call: Call, includePrivate?: boolean): Promise<Outcome<Judged[]>> {
  const ids = await unnamedIds(call, includePrivate);
  if (!ids.ok) return ids;
  const judged = await Promise.all(
    ids.value.map(async (id) => {
      const covered = await call.judge.coverage(id);
      return {
        id,
        judgement: await call.judge.decide({ source: id, threads: covered === "all" ? undefined : covered }),
      };
    }),
  );
  const unchecked = judged.map(({ judgement }) => judgement).find(isLater);
  return unchecked ? call.ledger.refuse(undefined, unchecked) : ok(judged);
}

/** Reading a private or shared conversation limits where the task may answer, so one that nobody named joins only on request. */
function joinsUnasked(call: Call, { source }: Permission): boolean {
  const { scope, origin, originIsSource } = call.run;
  if (scope === "linked") return isPublic(source) || (originIsSource && source.id === origin);
  return isPublic(source) && isOpenToAudience(call, source);
}

function likeliestFirst(permissions: Permission[], origin: string, words: string[] = []): Permission[] {
  const terms = words.filter((word) => word.length > 2).map(fold);
  const rank = ({ source }: Permission): number =>
    4 * Number(terms.some((term) => fold(source.name ?? "").includes(term))) +
    Number(source.id === origin || source.private) -
    (source.archived ? 2 : 0);
  return permissions.toSorted((a, b) => rank(b) - rank(a) || (a.source.id < b.source.id ? -1 : 1));
}

export async function reachOf(reads: Reads, named: Named[], options: ReachOptions): Promise<Outcome<Reach>> {
  const { call } = reads;
  const { run, judge, ledger, context } = call;
  const [unnamed, asked] = await Promise.all([
    named.length > 0 ? ok<Judged[]>([]) : judgeUnnamed(call, options.includePrivate),
    Promise.all(named.map(async ({ id }) => (id.ok ? admit(call, id.value) : id))),
  ]);
  if (!unnamed.ok) return unnamed;
  const failures = asked.flatMap((each) => (each.ok ? [] : each.error));
  const worst = failures.find(({ code }) => code === "retry_later") ?? failures[0];
  if (worst && failures.length === asked.length) return fail(worst);

  // The index reaches every public channel, so it is only for a run that may read the directory.
  const directory = await judge.decide(DIRECTORY);
  const index = directory.allow ? await indexFor(call) : undefined;
  const allowed = unnamed.value.flatMap(({ judgement }) => (judgement.allow ? judgement : []));
  const wanted = allowed.filter((each) => options.includePrivate || joinsUnasked(call, each));
  // One list spares a failed fetch, and its row in the audit trail, for each channel that the bot is not in.
  const needsBot = ({ live, source }: Permission): boolean => isPublic(live) && source.reader === "bot";
  const bots = index || wanted.some(needsBot) ? await context.workspace.botsChannels() : ok(new Set<string>());
  if (!bots.ok) return ledger.refuse(undefined, afterFailedLookup(bots.error));
  const readable = wanted.filter((each) => !needsBot(each) || bots.value.has(each.source.id));
  // A guest can mention any id, and must not learn from the count that it is a public channel.
  const mayKnowWhy = ({ says }: Refusal): boolean => run.scope === "workspace" || says !== undefined;
  const uninvited = unnamed.value
    .filter(({ judgement }) =>
      judgement.allow
        ? wanted.includes(judgement) && !readable.includes(judgement)
        : judgement.rule === "not-invited" && mayKnowWhy(judgement),
    )
    .flatMap(({ id }) => judge.facts.seen.get(id) ?? [])
    .filter((channel) => isInDirectory(channel, call.rules));

  const isEverywhere = named.length === 0 && run.scope === "workspace";
  const first = [...asked.flatMap((each) => (each.ok ? each.value : [])), ...readable][0];
  const requester = first?.requester ?? (index && isEverywhere && directory.allow ? directory.requester : undefined);
  if (!requester) {
    // One row tells the manager why, where a row for each channel would bury it.
    ledger.audit(undefined, unnamed.value.find(({ judgement }) => !judgement.allow)?.judgement ?? OUT_OF_SCOPE);
    const invite = uninvited.length > 0 ? " I am not in the channels that it would cover: /invite adds me." : "";
    return failed(run.scope === "linked" ? "out_of_scope" : "refused", NOTHING_COVERED + invite);
  }

  if (named.length === 0) lowerPriority(call);
  const pacers = {
    history: new Pacer(Math.max(NEEDED.history, named.length)),
    thread: new Pacer(named.length > 0 && options.needsThreads ? Number.POSITIVE_INFINITY : NEEDED.thread),
  };
  const granted = new Map<WideSource, Permission>();
  function sourcesOf(permission: Permission, isTold: boolean): WideSource[] {
    const chosen = preferringBot(permission, bots.ok && bots.value.has(permission.source.id));
    const source = new AuthorizedSource(isTold ? reads.add(chosen) : reads.offer(chosen));
    const sources = (permission.request.threads ?? [undefined]).map((only) => new WideSource(source, pacers, only));
    for (const each of sources) granted.set(each, permission);
    return sources;
  }
  const targets: Target[] = [
    ...asked.flatMap((each, at): Target[] => {
      if (!each.ok) return [{ named: named[at]?.named, failure: each.error }];
      const isRepeated = asked.slice(0, at).some((other) => other.ok && other.value.source.id === each.value.source.id);
      return isRepeated ? [] : sourcesOf(each.value, true).map((source) => ({ named: named[at]?.named, source }));
    }),
    // Even counting a private conversation tells of it, so it is marked whether or not it is read.
    ...likeliestFirst(readable, run.origin, options.words)
      .flatMap((each) => sourcesOf(each, !isPublic(each.source)))
      .map((source) => ({ source })),
  ];
  if (uninvited.length > 0 && directory.allow) reads.add(directory);
  const { includePrivate = false } = options;
  const grounds = { bots: bots.value, granted, pacers, isEverywhere, includePrivate };
  const authorized = index && directory.allow && new AuthorizedIndex(reads, { ...grounds, index, directory });
  return ok({
    targets,
    uninvited: { count: uninvited.length, channels: directory.allow ? uninvited : [] },
    leavesOutShared: isEverywhere && !includePrivate && !isOpenToAudience(call, { id: "", shared: true }),
    hasOutsiders: !directory.allow && ["guest-in-destination", "shared-destination"].includes(directory.rule),
    zone: zoneOf(context, requester),
    requesterName: requester.name,
    index: authorized && (isEverywhere || authorized.covers.length > 0) ? authorized : undefined,
  });
}

async function admit({ judge, ledger }: Call, source: string): Promise<Outcome<Permission>> {
  const judgement = await judge.decide(source);
  return judgement.allow ? ok(judgement) : ledger.refuse(source, judgement);
}

/**
 * The id of the channel that a query's `#name` means. A private one counts only if the call has it as a source already.
 * It fails only if the name could not be checked.
 */
export async function mentionedChannel(reads: Reads, name: string): Promise<Outcome<string | undefined>> {
  const id = (await channelsByName(reads.call, [name])).get(name);
  if (!id?.ok) return id?.error.code === "retry_later" ? id : ok(undefined);
  const judgement = await reads.call.judge.decide(id.value);
  if (judgement.allow && isPublic(judgement.source)) reads.add(judgement);
  return ok(reads.all.some(({ permission }) => permission.source.id === id.value) ? id.value : undefined);
}
