import { type CallTool, TOOLS, toolsFor } from "../catalog/catalog.js";
import { listed } from "../catalog/listing.js";
import type { Tool } from "../catalog/tool.js";
import { quotedBlock } from "./blocks.js";
import { ReadgateError } from "./error.js";
import { aiSdkTool, openAiAgentsTool } from "./frameworks.js";
import { checkStream, type Refusal, type StreamChecks } from "./stream.js";
import type { AgentTool, Publication, Resolution, Run, RunOptions, SourcesCheck } from "./types.js";

/** The host tools' names for fields, and the library's. */
const FIELD_NAMES: Record<string, string> = {
  retry_after: "retryAfterSeconds",
  unknown_links: "unknownLinks",
  safe_text: "safeText",
  task_state: "taskState",
};

function renamed(value: unknown): unknown {
  if (Array.isArray(value)) return value.map(renamed);
  if (typeof value !== "object" || value === null) return value;
  const fields = Object.entries(value).filter(([, field]) => field !== undefined);
  return Object.fromEntries(fields.map(([name, field]) => [FIELD_NAMES[name] ?? name, renamed(field)]));
}

async function callHost<Data>(
  callTool: CallTool,
  name: string,
  args: object,
): Promise<{ data: Data; parts: string[] }> {
  const outcome = await callTool({ role: "host" }, name, args);
  if (!outcome.ok) throw new ReadgateError(outcome.error.code, outcome.error.message, outcome.error.retryAfterSeconds);
  // The address may lead to something that is not readgate, whose `"allowed": "false"` would be truthy.
  const parsed = TOOLS.find((tool) => tool.name === name)?.output?.safeParse(outcome.value.data);
  if (!parsed?.success) throw new ReadgateError("retry_later", `The server's answer to ${name} is not understood.`);
  return { data: renamed(parsed.data) as Data, parts: outcome.value.parts };
}

function bind(tool: Tool, callTool: CallTool, key: string): AgentTool {
  const { name, description, inputSchema } = listed(tool);
  return {
    name,
    description,
    inputSchema,
    async call(args, options) {
      const outcome = await callTool({ role: "agent", key }, name, args, options?.signal);
      if (outcome.ok) {
        const { parts, images } = outcome.value;
        return { text: parts.join("\n"), ...(images && { images }) };
      }
      const { code, message, ...wait } = outcome.error;
      return { text: message, error: code, ...wait };
    },
  };
}

type PublicationData = ({ allowed: true } | Refusal) & { unknownLinks?: string[]; safeText?: string };

function publicationOf({ unknownLinks, safeText, ...checked }: PublicationData): Publication {
  if (!checked.allowed) return checked;
  if (!unknownLinks || safeText === undefined)
    throw new ReadgateError("retry_later", "The server did not check the answer's links.");
  return { allowed: true, text: safeText, unknownLinks };
}

export async function openRun(callTool: CallTool, options: RunOptions): Promise<Run> {
  // The rest goes as it is, so that a misspelt `destinations` is refused rather than dropped.
  const { originIsSource, ttlSeconds, waitSeconds, actionToken, ...rest } = options;
  const request = {
    ...rest,
    origin_is_source: originIsSource,
    ttl_seconds: ttlSeconds,
    wait_seconds: waitSeconds,
    action_token: actionToken,
  };
  const { run, key } = (await callHost<{ run: string; key: string }>(callTool, "open_run", request)).data;
  const ask = async <Data>(name: string, args: object = {}): Promise<Data> =>
    (await callHost<Data>(callTool, name, { ...args, run })).data;
  const streamChecks = (destination: string): StreamChecks => ({
    links: (text) => ask("check_links", { text }),
    publication: () => ask("check_publication", { destination }),
  });
  const tools = toolsFor("agent").map((tool) => bind(tool, callTool, key));
  const opened: Run = {
    id: run,
    key,
    tools,
    aiSdkTools: Object.fromEntries(tools.map((tool) => [tool.name, aiSdkTool(tool)])),
    openAiAgentsTools: tools.map(openAiAgentsTool),
    async resolveReferences(text) {
      const { data, parts } = await callHost<Omit<Resolution, "blocks">>(callTool, "resolve_references", { run, text });
      return { blocks: parts.map(quotedBlock), ...data };
    },
    checkSources: (options) => ask<SourcesCheck>("check_sources", options),
    async checkPublication(destination, text) {
      if (typeof text !== "string") throw new ReadgateError("invalid_arguments", "text: expected the answer to send.");
      return publicationOf(await ask("check_publication", { destination, text }));
    },
    checkStream: (destination, chunks) => checkStream(streamChecks(destination), chunks),
    async close() {
      await ask("close_run");
    },
  };
  // A run that is logged does not show its key.
  return Object.defineProperty(opened, "key", { enumerable: false });
}
