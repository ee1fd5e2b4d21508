import { toolsFor } from "../src/catalog/all-tools.js";
import { listed, type ObjectSchema } from "../src/catalog/listing.js";
import type { Tool } from "../src/catalog/tool.js";

type Schema = ObjectSchema["properties"][string];

const code = (value: unknown): string => `\`${typeof value === "string" ? value : JSON.stringify(value)}\``;

const itemsOf = ({ items }: Schema): Schema | undefined =>
  typeof items === "object" && !Array.isArray(items) ? items : undefined;

function typeOf(schema: Schema): string {
  const items = itemsOf(schema);
  if (items) return `list of ${typeOf(items)}${schema.maxItems ? `, up to ${schema.maxItems}` : ""}`;
  if (schema.enum) return schema.enum.map(code).join(" or ");
  const range = schema.maximum === undefined ? "" : `, ${schema.minimum} to ${schema.maximum}`;
  return `${schema.type}${range}`;
}

function rows({ properties = {}, required = [] }: Schema, prefix = ""): string[] {
  return Object.entries(properties).flatMap(([name, schema]) => {
    if (typeof schema === "boolean") return [];
    const usual = schema.default === undefined ? "" : `, default ${code(schema.default)}`;
    const field = code(`${prefix}${name}${required.includes(name) ? "" : "?"}`);
    const row = `| ${field} | ${typeOf(schema)}${usual} | ${schema.description ?? ""} |`;
    return [row, ...rows(itemsOf(schema) ?? {}, `${name}[].`)];
  });
}

const table = (title: string, schema: Schema): string =>
  [`| ${title} | Type | Meaning |`, "| --- | --- | --- |", ...rows(schema)].join("\n");

function hostSection(tool: Tool): string[] {
  const { name, description, inputSchema, outputSchema = {} } = listed(tool);
  return [`### ${code(name)}`, description, table("Argument", inputSchema), table("Result", outputSchema)];
}

function agentSection(tool: Tool): string[] {
  const { name, description, inputSchema } = listed(tool);
  const [, ...fields] = table("Argument", inputSchema).split("\n");
  const withoutMeaning = ["| Argument | Type |", ...fields.map((row) => row.replace(/[^|]*\|$/, ""))];
  return [`### ${code(name)}`, description, withoutMeaning.join("\n")];
}

export function toolReference(): string {
  return `${[
    "# Tool reference",
    "<!-- Made from src/catalog by `npm run generate`. -->",
    "A `?` marks what is optional. [Reading](reading.md) has the agent tools' limits and errors.",
    "## Host tools",
    ...toolsFor("host").flatMap(hostSection),
    "## Agent tools",
    ...toolsFor("agent").flatMap(agentSection),
  ].join("\n\n")}\n`;
}
