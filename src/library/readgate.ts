import { type CallTool, TOOLS, toolsFor } from "../catalog/catalog.js";
import { listed } from "../catalog/listing.js";
import type { Tool } from "../catalog/tool.js";
import { failed } from "../domain/failure.js";
import { quotedBlock } from "./blocks.js";
import { ReadgateError } from "./error.js";
import { withInertLinks } from "./inert.js";
import type { AgentTool, Readgate, Resolution, Run, RunOptions, SourcesCheck } from "./types.js";

async function callHost<Data>(callTool: CallTool, name: string, args: object) {
  const outcome = await callTool({ role: "host" }, name, args);
  if (!outcome.ok) throw new ReadgateError(outcome.error.code, outcome.error.message, outcome.error.retryAfterSeconds);
  // Behind a bridge's address there can be anything, and `"allowed": "false"` is truthy.
  const parsed = TOOLS.find((tool) => tool.name === name)?.output?.safeParse(outcome.value.data);
  if (!parsed?.success) throw new ReadgateError("retry_later", `The server's answer to ${name} is not understood.`);
  const { retry_after: retryAfterSeconds, ...data } = parsed.data;
  const wait = typeof retryAfterSeconds === "number" ? { retryAfterSeconds } : {};
  return { data: data as Data, wait, parts: outcome.value.parts };
}

function bind(tool: Tool, callTool: CallTool, key: string): AgentTool {
  const { name, description, inputSchema } = listed(tool);
  return {
    name,
    description,
    inputSchema,
    async call(args) {
      const outcome = await callTool({ role: "agent", key }, name, args);
      if (outcome.ok) {
        const { parts, images } = outcome.value;
        return { text: parts.join("\n"), ...(images && { images }) };
      }
      const { code, message, ...wait } = outcome.error;
      return { text: message, error: code, ...wait };
    },
  };
}

async function openRun(callTool: CallTool, { originIsSource, ttlSeconds, ...options }: RunOptions): Promise<Run> {
  // The rest goes as it is, so that a misspelt `destinations` is refused rather than dropped.
  const request = { ...options, origin_is_source: originIsSource, ttl_seconds: ttlSeconds };
  const { run, key } = (await callHost<{ run: string; key: string }>(callTool, "open_run", request)).data;
  const ask = <Data>(name: string, args: object = {}) => callHost<Data>(callTool, name, { run, ...args });
  const opened: Run = {
    id: run,
    key,
    tools: toolsFor("agent").map((tool) => bind(tool, callTool, key)),
    async resolveReferences(text) {
      const { data, wait, parts } = await ask<Pick<Resolution, "references">>("resolve_references", { text });
      return { blocks: parts.map(quotedBlock), ...data, ...wait };
    },
    async checkSources() {
      const { data, wait } = await ask<SourcesCheck>("check_sources");
      return { ...data, ...wait };
    },
    async checkPublication(destination, text) {
      if (typeof text !== "string") throw new ReadgateError("invalid_arguments", "text: expected the answer to send.");
      const args = { destination, text };
      const { data, wait } = await ask<{ allowed: boolean; unknown_links?: string[] }>("check_publication", args);
      if (!data.allowed) return { allowed: false, ...wait };
      const unknownLinks = data.unknown_links;
      if (!unknownLinks) throw new ReadgateError("retry_later", "The server did not check the answer's links.");
      return { allowed: true, text: await withInertLinks(text, unknownLinks), unknownLinks };
    },
    async close() {
      await ask("close_run");
    },
  };
  // A run that is logged does not show its key.
  return Object.defineProperty(opened, "key", { enumerable: false });
}

/** The library over either way of calling a tool. `release` frees what `callTool` holds. */
export function createReadgate(callTool: CallTool, release?: () => Promise<void>): Readgate {
  const inFlight = new Set<Promise<unknown>>();
  let closing: Promise<void> | undefined;
  const whileOpen: CallTool = async (...call) => {
    if (closing) return failed("run_ended", "This readgate has been closed.");
    const outcome = callTool(...call).finally(() => inFlight.delete(outcome));
    inFlight.add(outcome);
    return outcome;
  };
  return {
    openRun: (options) => openRun(whileOpen, options),
    close: () => (closing ??= Promise.allSettled(inFlight).then(release)),
  };
}
