import { type Outcome, refused } from "../../domain/failure.js";
import type { Link, LinkPlatform, Thread } from "../../domain/platform.js";
import { fail, ok } from "../../domain/result.js";
import { afterFailedFetch } from "../../policy/faults.js";
import { refusal } from "../../policy/rules.js";
import { decideLinkCount, decideQuota, MAX_LINKS } from "../../policy/scope.js";
import { switchedOff } from "../../policy/switches.js";
import type { QuotedText } from "../../quote/fence.js";
import { foreignId } from "../context.js";
import { type Call, takeQuota } from "../runs/call.js";
import { type NamedView, type Shown, viewOf, zoneOf } from "./names.js";
import { Reads } from "./reads.js";
import { AuthorizedSource } from "./source.js";

type FoundLink = Link & { platform?: LinkPlatform };
type MessageLink = FoundLink & { kind: "message" };

/** A thread that the requester linked, fetched once the policy had allowed it. */
export interface LinkedThread {
  source: AuthorizedSource;
  thread: Thread;
  /** The name of the platform, unless it is Slack. */
  platform?: string;
  view(shown: Shown): Promise<NamedView>;
}

/** How a linked thread becomes a block. */
export interface LinkQuoting {
  replies: number;
  quote(linked: LinkedThread): Promise<QuotedText>;
}

export interface ResolvedLink {
  url: string;
  /** A channel's link has no `block`: it only widens the scope. */
  outcome: Outcome<{ channel: string; block?: { quoted: QuotedText; receipt?: string } }>;
}

const sourceOf = ({ platform, conversation }: MessageLink): string =>
  platform ? foreignId(platform, conversation) : conversation;

function keyOf(link: FoundLink): string {
  if (link.kind === "message") return `${sourceOf(link)} ${link.message}`;
  return link.kind === "channel" ? link.conversation : `file ${link.file}`;
}

function distinctLinks({ context: { workspace, platforms } }: Call, text: string): FoundLink[] {
  const foreign = platforms.flatMap((platform) =>
    platform.findLinks(text).flatMap((link) => (link.kind === "message" ? [{ ...link, platform }] : [])),
  );
  const links = new Map<string, FoundLink>();
  for (const link of [...workspace.findLinks(text), ...foreign].sort((a, b) => a.index - b.index)) {
    if (!links.has(keyOf(link))) links.set(keyOf(link), link);
  }
  return [...links.values()];
}

/** Quotes the links in the requester's own `text`. Links inside what is quoted are never followed. */
export async function resolveLinks(call: Call, text: string, quoting: LinkQuoting): Promise<ResolvedLink[]> {
  const { ledger, run, context } = call;
  ledger.knowUrls(text);
  const links = distinctLinks(call, text);
  const off = switchedOff(call.state);
  const messageLinks = links.filter((link) => link.kind === "message");
  const wanted = off ? 0 : Math.min(messageLinks.length, MAX_LINKS);
  const quota = await takeQuota(call, `references:${run.requester}`, context.quotas.referencesPerMinute, wanted);

  // All are fetched before any is released, since the facts must still be fresh when the last one is ready.
  const fetched = await Promise.all(messageLinks.slice(0, quota.granted).map((link) => fetchLink(call, link, quoting)));

  async function settle(link: FoundLink): Promise<ResolvedLink["outcome"]> {
    if (link.kind === "channel") {
      ledger.grant({ conversation: link.conversation, requester: run.requester });
      ledger.knowUrls(link.url);
      return ok({ channel: link.conversation });
    }
    if (link.kind === "file") return ledger.refuse(undefined, off ?? refusal("file-link"));
    const position = messageLinks.indexOf(link);
    const stopped = off ?? decideLinkCount(position) ?? decideQuota(position, quota);
    if (stopped) return ledger.refuse(sourceOf(link), stopped);
    const block = fetched[position] ?? refused();
    if (!block.ok) return block;
    const released = await block.value.reads.release(ok(block.value.quoted));
    if (!released.ok) return refused();
    const { quoted, receipts } = released.value;
    return ok({ channel: sourceOf(link), block: { quoted, receipt: receipts[0] } });
  }
  return Promise.all(links.map(async (link) => ({ url: link.url, outcome: await settle(link) })));
}

async function fetchLink(
  call: Call,
  link: MessageLink,
  { replies, quote }: LinkQuoting,
): Promise<Outcome<{ reads: Reads; quoted: QuotedText }>> {
  const { platform, conversation, message } = link;
  const judgement = await call.judge.decide(sourceOf(link));
  if (!judgement.allow) return call.ledger.refuse(sourceOf(link), judgement);

  const reads = new Reads(call);
  const read = reads.add(judgement);
  const source = new AuthorizedSource(read);
  const thread = await source.thread({ message, thread: link.thread, replies });
  if (!thread.ok) {
    const { code, fault } = thread.error;
    if (fault && (code === "not_found" || code === "unreadable")) call.ledger.audit(source.id, afterFailedFetch(fault));
    // No wait is given: only an allowed source gets this far, so one would tell this refusal from the others.
    return fail(refused().error);
  }
  if (!platform) read.grant = { conversation, thread: thread.value.parent.id };
  const view = async (shown: Shown): Promise<NamedView> =>
    platform ? { zone: zoneOf(call.context, judgement.requester), names: new Map(), notes: [] } : viewOf(reads, shown);
  return ok({ reads, quoted: await quote({ source, thread: thread.value, platform: platform?.name, view }) });
}
