import { MAX_LINKS, openService, permalink, type RunRequest } from "../../app/service.js";
import type { Settings } from "../../app/settings.js";
import { type Resolution, resolveOn } from "../../catalog/host/resolve-references.js";
import { REFUSAL } from "../../domain/failure.js";
import type { Link } from "../../domain/platform.js";
import { SetupError } from "../../domain/result.js";
import { whyNoRun } from "../session.js";

const RUN_SECONDS = 60;
/** The person is waiting, and the model's own read can wait for Slack instead. */
const MAX_WAIT_SECONDS = 5;
/** Claude Code and Codex move output to a file past 10,000 characters. One of our lines takes at most 450. */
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
function contextFor(resolved: Resolution, findLinks: (text: string) => Link[]): string | undefined {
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

/** Brings the prompt's links into the task's scope. Returns what to tell the model, if any link leads into the workspace. */
export async function resolvePrompt(
  settings: Settings,
  asker: Pick<RunRequest, "requester" | "origin" | "task" | "mayStraddle" | "workspace">,
  prompt: string,
): Promise<string | undefined> {
  const service = await openService(settings);
  try {
    const findLinks = (text: string): Link[] => service.findLinks(text, asker.workspace);
    // A workspace that is not served has no links either, so with --workspace the run is opened to get that error.
    if (findLinks(prompt).length === 0 && asker.workspace === undefined) return undefined;
    const host = service.host("hook");
    const opened = await host.openRun({
      ...asker,
      scope: "linked",
      destinations: [],
      originIsSource: true,
      ttlSeconds: RUN_SECONDS,
      waitSeconds: Math.min(settings.maxWaitSeconds, MAX_WAIT_SECONDS),
    });
    if (!opened.ok) throw whyNoRun(opened.error);
    const resolved = await resolveOn(host, opened.value.run, prompt);
    await host.closeRun(opened.value.run);
    if (!resolved.ok) throw new SetupError(`The prompt's links were not opened. ${resolved.error.message}`);
    return contextFor(resolved.value, findLinks);
  } finally {
    await service.close();
  }
}
