import { REFUSAL } from "../domain/failure.js";
import type { Link, LinkPlatform } from "../domain/platform.js";
import type { Call, Reading } from "./call.js";
import { type Named, nameAll, zoneOf } from "./names.js";
import { foreignId } from "./parts.js";
import { messagesOf, quoteThread, trimThread } from "./thread-block.js";
import type { GateRule } from "./wave.js";

export const MAX_LINKS = 3;
const MAX_BLOCK_MESSAGES = 50;

export type Reference =
  | { url: string; status: "quoted"; channel: string; messages: number; receipt: string }
  | { url: string; status: "linked"; channel: string }
  | { url: string; status: "refused" };

export interface Resolution {
  references: Reference[];
  /** The block or the refusal of each reference that is not `linked`, in order. */
  parts: string[];
  retryAfterSeconds?: number;
}

type Found = Link & { platform?: LinkPlatform };
type MessageLink = Found & { kind: "message" };

type Prepared = { ok: true; text: string; readings: Reading[]; messages: number } | { ok: false; waitSeconds?: number };

const sourceOf = ({ platform, conversation }: MessageLink): string =>
  platform ? foreignId(platform, conversation) : conversation;

function keyOf(link: Found): string {
  if (link.kind === "message") return `${sourceOf(link)} ${link.message}`;
  return link.kind === "channel" ? link.conversation : `file ${link.file}`;
}

function distinctLinks({ parts: { workspace, platforms } }: Call, text: string): Found[] {
  const foreign = platforms.flatMap((platform) =>
    platform.findLinks(text).flatMap((link) => (link.kind === "message" ? [{ ...link, platform }] : [])),
  );
  const links = new Map<string, Found>();
  for (const link of [...workspace.findLinks(text), ...foreign].sort((a, b) => a.index - b.index)) {
    if (!links.has(keyOf(link))) links.set(keyOf(link), link);
  }
  return [...links.values()];
}

/** Quotes the links in the requester's own `text`. Links inside what is quoted are never followed. */
export async function resolveReferences(call: Call, text: string): Promise<Resolution> {
  call.knowUrls(text);
  const links = distinctLinks(call, text);
  const wanted = links.filter((link) => link.kind === "message").slice(0, call.switchedOff ? 0 : MAX_LINKS);
  const quota =
    wanted.length > 0
      ? await call.takeQuota(`references:${call.run.requester}`, call.parts.quotas.referencesPerMinute, wanted.length)
      : { granted: 0, retryAfterSeconds: 0 };

  // All are fetched before any is released, since the facts must still be fresh when the last one is ready.
  const prepared = await Promise.all(wanted.slice(0, quota.granted).map((link) => prepare(call, link)));
  const results = await Promise.all(
    links.map(async (link): Promise<{ reference: Reference; part?: string; waitSeconds?: number }> => {
      const { url } = link;
      if (link.kind === "channel") {
        call.grant({ conversation: link.conversation, requester: call.run.requester });
        call.knowUrls(url);
        return { reference: { url, status: "linked", channel: link.conversation } };
      }
      const refusal = { reference: { url, status: "refused" }, part: REFUSAL } as const;
      const refuse = (source: string | undefined, rule: GateRule): typeof refusal => {
        call.audit(source, { allow: false, rule: call.switchedOff ?? rule });
        return refusal;
      };
      // A file's link names no conversation, so who may see the file cannot be known.
      if (link.kind === "file") return refuse(undefined, "file-link");
      const channel = sourceOf(link);
      if (!wanted.includes(link)) return refuse(channel, "too-many-links");
      const block = prepared[wanted.indexOf(link)];
      if (!block) return { ...refuse(channel, "quota"), waitSeconds: quota.retryAfterSeconds };
      if (!block.ok) return { ...refusal, waitSeconds: block.waitSeconds };

      const released = await call.release(block.readings, block.text);
      const receipt = released.ok ? released.value[0] : undefined;
      if (receipt === undefined) return refusal;
      return { reference: { url, status: "quoted", channel, messages: block.messages, receipt }, part: block.text };
    }),
  );
  return {
    references: results.map(({ reference }) => reference),
    parts: results.flatMap(({ part }) => part ?? []),
    retryAfterSeconds: longestWait(results.map(({ waitSeconds }) => waitSeconds)),
  };
}

export const longestWait = (waits: (number | undefined)[]): number | undefined =>
  waits.reduce<number>((longest, wait) => Math.max(longest, wait ?? 0), 0) || undefined;

async function prepare(call: Call, link: MessageLink): Promise<Prepared> {
  const { platform, conversation, message, thread: parent } = link;
  const clearance = await call.clear(sourceOf(link));
  if (!clearance.ok) return { ok: false, waitSeconds: clearance.error.retryAfterSeconds };

  const cleared = clearance.value;
  const query = { message, thread: parent, replies: MAX_BLOCK_MESSAGES - 1 };
  const fetched = await (platform ?? call.parts.workspace).fetchThread({ ...cleared.source, id: conversation }, query);
  if (!fetched.ok) {
    const rules: Partial<Record<string, GateRule>> = {
      not_found: "not-found",
      missing_scope: "missing-scope",
      rate_limited: "rate-limited",
    };
    // No wait is given: only an allowed source gets this far, so one would tell this refusal from the others.
    call.audit(cleared.source.id, { allow: false, rule: rules[fetched.error.kind] ?? "fetch-failed" });
    return { ok: false };
  }

  const thread = trimThread(fetched.value, MAX_BLOCK_MESSAGES);
  const named: Named = platform
    ? { zone: zoneOf(call, cleared), names: new Map(), readings: [], notes: [] }
    : await nameAll(call, cleared, { messages: messagesOf(thread) });
  const { text, reading, messages } = quoteThread(cleared, thread, named, {
    titles: ["Referenced thread", "Referenced message"],
    platform: platform?.name,
  });
  const grant = platform ? undefined : { conversation, thread: thread.parent.id };
  return { ok: true, text, messages, readings: [{ ...reading, grant }, ...named.readings] };
}
