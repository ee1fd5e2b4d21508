import { isIP } from "node:net";
import type { Command } from "commander";
import { example, expecting, parsePort } from "../options.js";
import type { ServeFlags } from "../serve.js";

const parseAddress = expecting(
  (value) => isIP(value) !== 0 || value === "localhost",
  "an IP address, such as 0.0.0.0 for every interface",
);

export function addServe(program: Command): void {
  program
    .command("serve")
    .summary("serve MCP and plain JSON over HTTP")
    .description(
      "Serve POST /mcp and POST /v1/tools. The bearer is a run key, for the agent tools, or a host's key, for the host tools. GET /metrics takes a key for metrics. `readgate keys` makes both kinds, and READGATE_HOST_KEY serves as both. With READGATE_PUBLIC_URL, people can also sign in from their AI apps.",
    )
    .option("--port <number>", "the port; 0 takes a free one", parsePort, 7323)
    .option("--bind <address>", "the address to listen on", parseAddress, "127.0.0.1")
    .addHelpText(
      "after",
      example("readgate serve --port 8080", "READGATE_ALLOWED_HOSTS=readgate.internal readgate serve --bind 0.0.0.0"),
    )
    .action(async (flags: ServeFlags) => (await import("../serve.js")).runServe(flags, process.env));
}
