// How AI apps find readgate: a Claude Code plugin, the marketplace that lists it, and an entry for an MCP registry.
import { PRODUCT } from "../src/domain/product.js";

const { name, version } = PRODUCT;
const description = "Read and search Slack as yourself, under your company's rules.";

/** The plugin's folder is the project's, so it also holds the skill in skills/slack. */
export const plugin = {
  name,
  version,
  description,
  author: { name },
  license: "MIT",
  userConfig: {
    url: {
      type: "string",
      title: "Server address",
      description: "Your company's readgate, such as https://readgate.example.com/mcp",
      required: true,
    },
  },
  // biome-ignore lint/suspicious/noTemplateCurlyInString: Claude Code fills this in.
  mcpServers: { slack: { type: "http", url: "${user_config.url}" } },
};

export const marketplace = { name, description, owner: { name }, plugins: [{ name, description, source: "./" }] };

/** A registry wants a name under a domain that the publisher owns, so whoever publishes it replaces `com.example`. */
export const registryEntry = {
  $schema: "https://static.modelcontextprotocol.io/schemas/2025-12-11/server.schema.json",
  name: `com.example/${name}`,
  title: "Slack, through readgate",
  description,
  version,
  remotes: [
    {
      type: "streamable-http",
      url: "https://{hostname}/mcp",
      variables: {
        hostname: { description: "Your company's readgate, such as readgate.example.com", isRequired: true },
      },
    },
  ],
};
