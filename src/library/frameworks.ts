// The run's tools in the shapes that two frameworks take. Neither framework is imported: the shapes are plain objects.
import type { AgentTool, AiSdkTool, OpenAiAgentsTool } from "./types.js";

const base64 = (bytes: Uint8Array): string => Buffer.from(bytes).toString("base64");

export function aiSdkTool({ description, inputSchema, call }: AgentTool): AiSdkTool {
  return {
    description,
    // A Standard Schema that lets everything through: the tool checks its own arguments, and tells the model what is wrong.
    inputSchema: {
      "~standard": {
        version: 1,
        vendor: "readgate",
        validate: (value) => ({ value }),
        jsonSchema: { input: () => structuredClone(inputSchema), output: () => structuredClone(inputSchema) },
      },
    },
    async execute(args, options) {
      const { images, ...result } = await call(args, { signal: options?.abortSignal });
      // The framework may store this as JSON, in which bytes would not survive.
      const encoded = images?.map(({ mimeType, bytes }) => ({ mediaType: mimeType, data: base64(bytes) }));
      return { ...result, ...(encoded && { images: encoded }) };
    },
    toModelOutput({ output: { text, images } }) {
      if (!images) return { type: "text", value: text };
      const parts = images.map((image) => ({ type: "image-data", ...image }) as const);
      return { type: "content", value: [{ type: "text", text }, ...parts] };
    },
  };
}

/** Text that is not JSON is passed on as it is, for the tool to refuse. */
function parseArguments(json: string): unknown {
  try {
    return JSON.parse(json);
  } catch {
    return json;
  }
}

export function openAiAgentsTool({ name, description, inputSchema, call }: AgentTool): OpenAiAgentsTool {
  return {
    type: "function",
    name,
    description,
    parameters: { required: [], ...inputSchema, additionalProperties: false },
    // Strict mode would make every optional argument required.
    strict: false,
    needsApproval: async () => false,
    isEnabled: async () => true,
    async invoke(_context, json, details) {
      const { text, images } = await call(parseArguments(json), { signal: details?.signal });
      if (!images) return text;
      const parts = images.map(({ mimeType, bytes }) => ({
        type: "image",
        image: { data: bytes, mediaType: mimeType },
      }));
      return [{ type: "text", text }, ...parts];
    },
  };
}
