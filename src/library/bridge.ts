import type { CallTool } from "../catalog/catalog.js";
import { failed } from "../domain/failure.js";
import { callBridge } from "../transport/bridge-client.js";
import { BEARER } from "../transport/wire.js";
import { ReadgateError } from "./error.js";

/** Calls a `readgate serve`: host tools with the host key, and agent tools with their run's key alone. */
export function overBridge(url: string, hostKey: string): CallTool {
  const address = URL.parse(url);
  if (!address || !/^https?:$/.test(address.protocol) || address.href !== address.origin + address.pathname) {
    throw new ReadgateError("setup", "url: expected the address of a readgate server, such as http://127.0.0.1:7323.");
  }
  if (typeof hostKey !== "string" || !BEARER.test(hostKey)) {
    throw new ReadgateError("setup", "hostKey: expected the server's READGATE_HOST_KEY.");
  }
  return (caller, name, args) =>
    callBridge(address.href, caller.role === "host" ? hostKey : caller.key, name, args).catch(() =>
      failed("invalid_arguments", "arguments: expected JSON."),
    );
}
