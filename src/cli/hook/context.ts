import { MAX_LINKS, permalink } from "../../app/service.js";
import type { Resolution } from "../../catalog/host/resolve-references.js";
import { REFUSAL } from "../../domain/failure.js";
import type { Link } from "../../domain/platform.js";

/** Claude Code and Codex move output to a file past 10,000 characters. A line takes 450 at most. */
const MAX_LINES = 20;

type Reference = Resolution["references"][number] & { link: Link };

/** The link is rebuilt from its ids, because a pasted link can hold any words and the hook's output gets a system role. */
function describe({ url, link }: Reference): { name: string; call: string } {
  const call = (tool: string, args: object): string => `${tool} ${JSON.stringify(args)}`;
  if (link.kind === "file") return { name: "A file", call: call("slack_file", { file: link.file }) };
  const channel = link.conversation;
  if (link.kind === "channel") return { name: channel, call: call("slack_history", { channel }) };
  const rebuilt = permalink({ url: new URL(url).origin }, channel, { id: link.message, thread: link.thread });
  return { name: rebuilt, call: call("slack_thread", { link: rebuilt }) };
}

function lineFor(reference: Reference): string {
  const { name, call } = describe(reference);
  if (reference.status !== "refused") return `- ${call}`;
  // A link that could not be checked is in scope all the same, so its call works once the wait is over.
  const seconds = reference.retry_after;
  return seconds ? `- ${call} : not refused, but not checked yet. Call it in ${seconds} s.` : `- ${name} : ${REFUSAL}`;
}

/** What the model is told. It holds ids and our own words, and nothing that anyone wrote in Slack. */
export function contextFor(resolved: Resolution, findLinks: (text: string) => Link[]): string | undefined {
  const references = resolved.references.flatMap((reference) =>
    findLinks(reference.url)
      .slice(0, 1)
      .map((link) => ({ ...reference, link })),
  );
  if (references.length === 0) return undefined;
  const quotedFirst = references.toSorted((a, b) => Number(b.status === "quoted") - Number(a.status === "quoted"));
  const lines = ["The prompt links to Slack. Read each link with its readgate tool call, or pass on its refusal:"];
  lines.push(...quotedFirst.slice(0, MAX_LINES).map(lineFor));
  if (references.length > MAX_LINES) {
    lines.push(`Further links, not listed: ${references.length - MAX_LINES}. slack_history reads a linked channel.`);
  }
  if (references.filter(({ link }) => link.kind !== "channel").length > MAX_LINKS) {
    lines.push(
      `One prompt opens ${MAX_LINKS} message or file links at most. The others were refused unchecked: the person can paste them again.`,
    );
  }
  // Claude Code leaves a server on its old session after /clear. Without this the model would ask for the link again.
  if (references.some((reference) => reference.status !== "refused" || reference.retry_after)) {
    lines.push("If a listed call is outside the scope, ask the person to reconnect the readgate MCP server.");
  }
  return lines.join("\n");
}
