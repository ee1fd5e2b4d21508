import * as z from "zod";
import { type Failure, longestWait, type Outcome } from "../../domain/failure.js";
import { ok } from "../../domain/result.js";
import type { ResolvedLink } from "../../gate/access/links.js";
import type { HostCalls } from "../../gate/gate.js";
import type { Block } from "../../quote/fence.js";
import { QUOTING } from "../agent/linked.js";
import { LongText, RetryAfter, RunId } from "../fields.js";
import { MESSAGE_SCOPES } from "../scopes.js";
import { hostTool } from "../tool.js";

function referenceOf({ url, outcome }: ResolvedLink) {
  if (!outcome.ok) {
    const { retryAfterSeconds } = outcome.error;
    return { url, status: "refused", ...(retryAfterSeconds && { retry_after: retryAfterSeconds }) } as const;
  }
  const { channel, block } = outcome.value;
  if (!block) return { url, status: "linked", channel } as const;
  return { url, status: "quoted", channel, messages: block.quoted.messages.size, receipt: block.receipt } as const;
}

export interface Resolution {
  references: ReturnType<typeof referenceOf>[];
  retryAfterSeconds?: number;
  /** The block or the refusal of each link that is not a channel's, in order. */
  blocks: (Block | Failure)[];
}

/** The prompt hook calls this too, under its own name in the audit trail. */
export async function resolveOn(host: HostCalls, run: string, text: string): Promise<Outcome<Resolution>> {
  const resolved = await host.resolveLinks(run, text, QUOTING);
  return resolved.ok ? ok(resolutionOf(resolved.value)) : resolved;
}

export function resolutionOf(links: ResolvedLink[]): Resolution {
  const outcomes = links.map(({ outcome }) => outcome);
  const waits = outcomes.map((outcome) => (outcome.ok ? undefined : outcome.error.retryAfterSeconds));
  return {
    references: links.map(referenceOf),
    retryAfterSeconds: longestWait(waits),
    blocks: outcomes.flatMap((outcome) => (outcome.ok ? outcome.value.block?.quoted : outcome.error) ?? []),
  };
}

export const References = z
  .array(
    z.object({
      url: z.string().describe("The link as the requester wrote it."),
      status: z.enum(["quoted", "refused", "linked"]).describe("`linked` is a channel: it only widens the scope."),
      channel: z.string().optional().describe("The conversation's id, unless refused."),
      messages: z.number().optional().describe("How many the block holds."),
      receipt: z.string().optional().describe("The id that `check_sources` reports on."),
      retry_after: RetryAfter.describe(
        "On a refused link that could not be checked: the seconds to wait. It is in scope.",
      ),
    }),
  )
  .describe("One for each distinct link, in order.");

export const resolveReferences = hostTool({
  name: "resolve_references",
  description:
    "Quote the Slack threads and files that the requester linked. Call it before the model's turn. Each quoted or refused link gives one text part: append them to the user's turn, never to history or a system prompt.",
  scopes: MESSAGE_SCOPES,
  input: z.strictObject({ run: RunId, text: LongText.describe("The requester's own message, up to 200 KB.") }),
  output: z.object({ references: References, retry_after: RetryAfter }),
  run: ({ run, text }, host) => resolveOn(host, run, text),
});
