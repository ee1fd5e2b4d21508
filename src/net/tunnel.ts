// A file of its own, so that a process without a proxy never loads the library.
import type { Agent, AgentOptions } from "node:http";
import { HttpsProxyAgent } from "https-proxy-agent";

/** TLS runs from end to end, so the proxy sees a host's name and never a token. */
export const tunnelThrough = (proxy: URL, options: AgentOptions & { signal: AbortSignal }): Agent =>
  new HttpsProxyAgent(proxy, options);
