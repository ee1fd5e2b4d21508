import type { Caller, Tool } from "../catalog/tool.js";
import { failed, type Outcome } from "../domain/failure.js";
import { ok } from "../domain/result.js";

const HOST_META = "readgate/host";
const RUN_META = "readgate/run";

/** What one MCP connection serves, and to whom. */
export interface Connection {
  tools: readonly Tool[];
  /** Added to the instructions that the server gives the model. */
  note?: string;
  callerOf(tool: Tool, meta: Record<string, unknown>): Outcome<Caller> | Promise<Outcome<Caller>>;
}

/** One caller's tools, whatever a request's `_meta` says. */
export const boundTo = (caller: Caller, tools: readonly Tool[]): Connection => ({ tools, callerOf: () => ok(caller) });

/** Each request names its role in `_meta`. A model writes only a tool's name and arguments, so it cannot pick a role. */
export const hostConnection = (tools: readonly Tool[]): Connection => ({
  tools,
  callerOf({ role }, { [HOST_META]: host, [RUN_META]: key }) {
    if (role === "host") {
      return host === true && key === undefined
        ? ok({ role })
        : failed("invalid_arguments", `_meta: a host tool needs "${HOST_META}": true, and no run key.`);
    }
    return typeof key === "string"
      ? ok({ role, key })
      : failed("invalid_arguments", `_meta: an agent tool needs its run's key in "${RUN_META}".`);
  },
});
