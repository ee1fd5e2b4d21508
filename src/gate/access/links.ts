import type { Conversation } from "../../domain/facts.js";
import { type Failed, type Failure, failed, type Outcome, refused, retryLater } from "../../domain/failure.js";
import type { Link, Thread } from "../../domain/platform.js";
import { type Fault, ok } from "../../domain/result.js";
import { afterFailedFetch, objectionTo } from "../../policy/decide.js";
import type { Refusal } from "../../policy/rules.js";
import { MAX_LINKS } from "../../policy/scope.js";
import type { Block } from "../../quote/fence.js";
import { refuseUnaidedRun } from "../publication/saved-sources.js";
import { type Call, takeQuota } from "../runs/call.js";
import { authorizeShared, type ReadFile } from "./files.js";
import { Reads } from "./reads.js";
import { type Choose, compose, release } from "./release.js";
import { AuthorizedSource } from "./source.js";
import { Toolkit } from "./toolkit.js";

type MessageLink = Link & { kind: "message" };
type QuotableLink = Link & { kind: "message" | "file" };

/** A link's block that has been composed, and has yet to be released. */
type Pending = Outcome<{ reads: Reads; source: string; quoted: Block }>;

/** A thread that the requester linked, fetched once the policy had allowed it. */
export interface LinkedThread {
  slack: Toolkit;
  conversation: Conversation;
  thread: Thread;
}

/** Chooses what to show of a linked thread or file. It runs behind the same boundary as an agent's tool. */
export interface LinkQuoting {
  replies: number;
  thread: Choose<LinkedThread>;
  file: Choose<{ slack: Toolkit; file: ReadFile }>;
}

export interface ResolvedLink {
  url: string;
  /** A channel's link has no `block`: it only widens the scope. */
  outcome: Outcome<{ channel: string; block?: { quoted: Block; receipt?: string } }>;
}

function keyOf(link: Link): string {
  if (link.kind === "message") return `${link.conversation} ${link.message}`;
  return link.kind === "channel" ? link.conversation : `file ${link.file}`;
}

export function distinctLinks({ context }: Call, text: string): Link[] {
  const links = new Map<string, Link>();
  for (const link of context.workspace.findLinks(text)) if (!links.has(keyOf(link))) links.set(keyOf(link), link);
  return [...links.values()];
}

/**
 * Quotes the links in the requester's own `text`. Links inside what is quoted are never followed. `stopped` is the
 * manager's switch or rule against the run, if there is one.
 */
export async function resolveLinks(
  call: Call,
  stopped: Refusal | undefined,
  text: string,
  quoting: LinkQuoting,
): Promise<ResolvedLink[]> {
  const { ledger, run, context } = call;
  const links = distinctLinks(call, text);
  // Files come last, so that one never takes the place of a thread.
  const quotable: QuotableLink[] = [
    ...links.filter((link) => link.kind === "message"),
    ...links.filter((link) => link.kind === "file"),
  ];
  const wanted = stopped ? 0 : Math.min(quotable.length, MAX_LINKS);
  const quota = await takeQuota(call, `references:${run.requester}`, context.quotas.referencesPerMinute, wanted);
  const unfit = quota.granted > 0 ? await refuseUnaidedRun(call) : undefined;
  const isStoppedForGood = stopped !== undefined && stopped.retryAfterSeconds === undefined;
  if (!isStoppedForGood) ledger.knowUrls(text);

  // All are fetched before any is released, since the facts must still be fresh when the last one is ready.
  const toFetch = quotable.slice(0, unfit ? 0 : quota.granted);
  const fetched = await Promise.all(
    toFetch.map((link) =>
      link.kind === "file" ? fetchFile(call, link.file, quoting) : fetchThread(call, link, quoting),
    ),
  );

  async function quoted(link: QuotableLink): Promise<ResolvedLink["outcome"]> {
    const position = quotable.indexOf(link);
    const turnedAway =
      (isStoppedForGood ? stopped : undefined) ??
      objectionTo({ linkPosition: position }) ??
      stopped ??
      objectionTo({ quota: { ...quota, needed: position + 1 } });
    if (turnedAway) return ledger.refuse(link.kind === "file" ? undefined : link.conversation, turnedAway);
    if (unfit) return ledger.refuse(unfit.source, unfit);
    const block = fetched[position] ?? refused();
    if (!block.ok) return block;
    const released = await release(block.value.reads, ok(block.value.quoted));
    if (!released.ok) return released;
    return ok({
      channel: block.value.source,
      block: { quoted: released.value.block, receipt: released.value.receipts[0] },
    });
  }

  async function settle(link: Link): Promise<ResolvedLink["outcome"]> {
    if (link.kind === "file") {
      // The file comes into scope whatever the outcome, so that the scope does not reveal whether it exists.
      if (!isStoppedForGood) ledger.grant({ conversation: link.file, requester: run.requester });
      return quoted(link);
    }
    const { conversation } = link;
    if (link.kind === "channel") {
      if (isStoppedForGood) return ledger.refuse(conversation, stopped);
      ledger.grant({ conversation, requester: run.requester });
      ledger.knowUrls(link.url);
      return ok({ channel: conversation });
    }
    const outcome = await quoted(link);
    // A link that could not be checked is put in scope, so the agent may try again. That read passes the policy like any other.
    if (!outcome.ok && outcome.error.retryAfterSeconds) {
      // A reply's own ts is granted too, since there is no receipt to say which thread holds it.
      for (const thread of new Set([link.thread ?? link.message, link.message])) ledger.grant({ conversation, thread });
    }
    return outcome;
  }
  return Promise.all(links.map(async (link) => ({ url: link.url, outcome: await settle(link) })));
}

async function fetchFile(call: Call, id: string, quoting: LinkQuoting): Promise<Pending> {
  const reads = new Reads(call);
  const authorized = await authorizeShared(reads, id, { linked: true });
  if (!authorized.ok) return authorized;
  const file = await authorized.value.open();
  if (!file.ok) return unfetched(call, authorized.value.source, file.error);
  const quoted = await compose(reads, { slack: new Toolkit(reads), file: file.value }, quoting.file);
  return quoted.ok ? ok({ reads, source: authorized.value.source, quoted: quoted.value }) : refused();
}

/** A link whose fetch failed marks no source, so its refusal must not reveal that the item is missing or broken. */
function unfetched(
  call: Call,
  source: string,
  { code, message, fault, retryAfterSeconds }: Failure & { fault?: Fault },
): Failed {
  if (fault && (code === "not_found" || code === "unreadable")) call.ledger.audit(source, afterFailedFetch(fault));
  if (retryAfterSeconds) return retryLater(retryAfterSeconds);
  return code === "refused" ? failed(code, message) : refused();
}

async function fetchThread(call: Call, link: MessageLink, quoting: LinkQuoting): Promise<Pending> {
  const { conversation, message } = link;
  const judgement = await call.judge.decide({ source: conversation, linked: true });
  if (!judgement.allow) return call.ledger.refuse(conversation, judgement);

  const reads = new Reads(call);
  const read = reads.add(judgement);
  const source = new AuthorizedSource(read);
  const thread = await source.thread({ message, thread: link.thread, replies: quoting.replies });
  if (!thread.ok) return unfetched(call, source.id, thread.error);
  read.grant = { conversation, thread: thread.value.parent.id };
  const linked = { conversation: source.conversation, thread: thread.value };
  const quoted = await compose(reads, { slack: new Toolkit(reads), ...linked }, quoting.thread);
  return quoted.ok ? ok({ reads, source: source.id, quoted: quoted.value }) : refused();
}
