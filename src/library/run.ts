import type { CallTool } from "../catalog/catalog.js";
import { quotedBlock } from "./blocks.js";
import { callHost, toArguments, toolsOf } from "./calls.js";
import { ReadgateError } from "./error.js";
import { checkStream, type NotAllowed, type StreamChecks } from "./stream.js";
import type { Publication, Resolution, Run, RunOptions, SourcesCheck } from "./types.js";

type PublicationData = ({ allowed: true } | NotAllowed) & { unknownLinks?: string[]; safeText?: string };

function publicationOf({ unknownLinks, safeText, ...checked }: PublicationData): Publication {
  if (!checked.allowed) return checked;
  if (!unknownLinks || safeText === undefined)
    throw new ReadgateError("retry_later", "The server did not check the answer's links.");
  return { allowed: true, text: safeText, unknownLinks };
}

export async function openRun(callTool: CallTool, options: Partial<RunOptions>): Promise<Run> {
  const { run, key, task } = (
    await callHost<{ run: string; key: string; task: string }>(callTool, "open_run", toArguments(options))
  ).data;
  const ask = async <Data>(name: string, args: object = {}): Promise<Data> =>
    (await callHost<Data>(callTool, name, { ...args, run })).data;
  const streamChecks = (destination: string): StreamChecks => ({
    links: (text) => ask("check_links", { text }),
    publication: () => ask("check_publication", { destination }),
  });
  const opened: Run = {
    id: run,
    key,
    task,
    ...toolsOf(callTool, key),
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
