// What runs and turns share: calling a host tool, and binding the read tools to a run's key.
import { TOOLS, toolsFor } from "../catalog/all-tools.js";
import type { CallTool } from "../catalog/catalog.js";
import { listed } from "../catalog/listing.js";
import { inCamelCase, type Tool } from "../catalog/tool.js";
import { ReadgateError } from "./error.js";
import { aiSdkTool, openAiAgentsTool } from "./frameworks.js";
import type { AgentTool, RunOptions, Tools } from "./types.js";

/** A host tool's fields under the library's names. Messages keep Slack's own. */
function renamed(data: object): object {
  const fields = Object.entries(data).filter(([, value]) => value !== undefined);
  return Object.fromEntries(
    fields.map(([name, value]) => [inCamelCase(name), name === "references" ? value.map(renamed) : value]),
  );
}

/** Options under the host tools' names. The rest go as they are, so a misspelt `destinations` is refused and not dropped. */
export function toArguments({
  originIsSource,
  ttlSeconds,
  waitSeconds,
  actionToken,
  ...rest
}: Partial<RunOptions>): object {
  const named = {
    origin_is_source: originIsSource,
    ttl_seconds: ttlSeconds,
    wait_seconds: waitSeconds,
    action_token: actionToken,
  };
  return { ...rest, ...Object.fromEntries(Object.entries(named).filter(([, value]) => value !== undefined)) };
}

export async function callHost<Data>(
  callTool: CallTool,
  name: string,
  args: object,
): Promise<{ data: Data; parts: string[] }> {
  const outcome = await callTool({ role: "host" }, name, args);
  if (!outcome.ok) throw new ReadgateError(outcome.error.code, outcome.error.message, outcome.error.retryAfterSeconds);
  // The address may lead to something that is not readgate, whose `"allowed": "false"` would be truthy.
  const parsed = TOOLS.find((tool) => tool.name === name)?.output?.safeParse(outcome.value.data);
  if (!parsed?.success) throw new ReadgateError("retry_later", `The server's answer to ${name} is not understood.`);
  return { data: renamed(parsed.data as object) as Data, parts: outcome.value.parts };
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

export function toolsOf(callTool: CallTool, key: string): Tools {
  const tools = toolsFor("agent").map((tool) => bind(tool, callTool, key));
  return {
    tools,
    aiSdkTools: Object.fromEntries(tools.map((tool) => [tool.name, aiSdkTool(tool)])),
    openAiAgentsTools: tools.map(openAiAgentsTool),
  };
}
