import { type Bridge, openBridge } from "../app/bridge-client.js";
import { BEARER } from "../app/wire.js";
import { failed } from "../domain/failure.js";
import { SetupError } from "../domain/result.js";
import { ReadgateError } from "./error.js";
import { createReadgate } from "./readgate.js";
import type { Readgate } from "./turn-types.js";

/** Calls a `readgate serve`: host tools with the host key, and agent tools with their run's key alone. */
export function overBridge(url: string, hostKey: string): Readgate {
  const address = URL.parse(url);
  if (!address || !/^https?:$/.test(address.protocol) || address.href !== address.origin + address.pathname) {
    throw new ReadgateError("setup", "url: expected the address of a readgate server, such as http://127.0.0.1:7323.");
  }
  if (typeof hostKey !== "string" || !BEARER.test(hostKey)) {
    throw new ReadgateError("setup", "hostKey: expected a key from `readgate keys add`, or READGATE_HOST_KEY.");
  }
  let bridge: Bridge;
  try {
    bridge = openBridge(address.href);
  } catch (error) {
    throw error instanceof SetupError ? new ReadgateError("setup", error.message) : error;
  }
  return createReadgate(
    (caller, name, args, signal) =>
      bridge
        .call(caller.role === "host" ? hostKey : caller.key, name, args, signal)
        .catch(() => failed("invalid_arguments", "arguments: expected JSON.")),
    async () => bridge.close(),
  );
}
