import type { Resolution } from "../../catalog/host/resolve-references.js";
import { REFUSAL } from "../../domain/failure.js";
import type { Gate } from "../../gate/gate.js";
import { MAX_LINKS } from "../../policy/scope.js";
import { permalink } from "../../slack/links.js";

/** Claude Code and Codex move output to a file past 10,000 characters. A line takes 450 at most. */
const MAX_LINES = 20;

/** Rebuilt from ids. The link as it was pasted can hold any words, and this text gets a system role. */
function lineFor({ url, status }: Resolution["data"]["references"][number], gate: Pick<Gate, "findLinks">): string {
  const [link] = gate.findLinks(url);
  if (link?.kind === "file" && status === "quoted") return `slack_file ${JSON.stringify({ file: link.file })}`;
  if (!link || link.kind === "file") return `A file: ${REFUSAL}`;
  if (link.kind === "channel") return `slack_history ${JSON.stringify({ channel: link.conversation })}`;
  const site = { url: new URL(url).origin };
  const rebuilt = permalink(site, link.conversation, { id: link.message, thread: link.thread });
  return status === "quoted" ? `slack_thread ${JSON.stringify({ link: rebuilt })}` : `${rebuilt} : ${REFUSAL}`;
}

/** What the model is told. It holds ids and our own words, and nothing that anyone wrote in Slack. */
export function contextFor(
  { references, retry_after: retryAfterSeconds }: Resolution["data"],
  gate: Pick<Gate, "findLinks">,
): string {
  const quotedFirst = references.toSorted((a, b) => Number(b.status === "quoted") - Number(a.status === "quoted"));
  const lines = ["The prompt links to Slack. Read each link with its readgate tool call, or pass on its refusal:"];
  lines.push(...quotedFirst.slice(0, MAX_LINES).map((reference) => `- ${lineFor(reference, gate)}`));
  if (references.length > MAX_LINES) {
    lines.push(`Further links, not listed: ${references.length - MAX_LINES}. slack_history reads a linked channel.`);
  }
  if (references.filter(({ url }) => gate.findLinks(url)[0]?.kind !== "channel").length > MAX_LINKS) {
    lines.push(`One prompt opens ${MAX_LINKS} message or file links at most. The person can paste the others again.`);
  }
  if (retryAfterSeconds) lines.push(`A refused link may work if it is pasted again in ${retryAfterSeconds} s.`);
  // Claude Code leaves a server on its old session after /clear. Without this the model would ask for the link again.
  if (references.some(({ status }) => status !== "refused")) {
    lines.push("If a listed call is outside the scope, ask the person to reconnect the readgate MCP server.");
  }
  return lines.join("\n");
}
