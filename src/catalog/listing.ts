import * as z from "zod";
import type { Tool } from "./tool.js";

export interface ObjectSchema {
  type: "object";
  properties: Record<string, z.core.JSONSchema.JSONSchema>;
  required?: string[];
  [keyword: string]: unknown;
}

/** A tool as `tools/list` shows it. */
export interface ListedTool {
  name: string;
  description: string;
  inputSchema: ObjectSchema;
  outputSchema?: ObjectSchema;
  annotations: { readOnlyHint: boolean; destructiveHint?: boolean };
  _meta?: Record<string, unknown>;
}

function schemaOf(shape: z.ZodObject): ObjectSchema {
  // Some hosts reject `$schema`. The input form allows further fields, so a result may gain some in a later release.
  const { $schema, properties, ...rest } = z.toJSONSchema(shape, { io: "input" });
  return { ...rest, type: "object", properties: properties as ObjectSchema["properties"] };
}

export function listed({ name, description, role, input, output }: Tool): ListedTool {
  const common = { name, description, inputSchema: schemaOf(input) };
  if (role === "agent") return { ...common, annotations: { readOnlyHint: true } };
  return {
    ...common,
    outputSchema: output && schemaOf(output),
    annotations: { readOnlyHint: false, destructiveHint: false },
    // Asks a host to hide the tool from its model. Hiding is not what keeps the model out: the caller's role is.
    _meta: { ui: { visibility: ["app"] } },
  };
}
