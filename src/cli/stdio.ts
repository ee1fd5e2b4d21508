import { openService, type Service } from "../app/service.js";
import { type Env, readSettings, serverUrl, setting } from "../app/settings.js";
import { UsageError } from "../domain/result.js";
import type { Scope } from "../domain/run.js";
import { boundTo, type Connection, HOST_CONNECTION } from "../transport/connection.js";
import { serveStdio } from "../transport/mcp.js";
import { untilStopped } from "./options.js";
import { type OwnRequest, openOwnRuns } from "./own-runs.js";

export interface StdioFlags {
  host?: boolean;
  requester?: string;
  origin?: string;
  scope?: Scope;
  task?: string;
  workspace?: string;
}

function chooseForm(flags: StdioFlags, key: string | undefined): Connection | OwnRequest {
  const { host, requester, origin, scope, task, workspace } = flags;
  if (key !== undefined) {
    const [flag] = Object.keys(flags);
    if (flag) throw new UsageError(`--${flag} cannot be used while READGATE_RUN_KEY is set. Drop one of the two.`);
    return boundTo({ role: "agent", key });
  }
  if (host) return HOST_CONNECTION;
  if (requester && origin && scope) return { requester, origin, scope, task, workspace };
  const missing = Object.entries({ requester, origin, scope }).flatMap(([name, value]) => (value ? [] : `--${name}`));
  throw new UsageError(`stdio needs ${missing.join(", ")}; or --host; or READGATE_RUN_KEY. See readgate stdio --help.`);
}

const serve = ({ callTool }: Service, connection: Connection): Promise<void> =>
  serveStdio(callTool, connection, untilStopped());

async function serveOwnRuns(service: Service, request: OwnRequest, env: Env): Promise<void> {
  const runs = await openOwnRuns(service.host("stdio"), request, env);
  await serve(service, runs);
  await runs.close();
}

/** Passes each call on to a `readgate serve`. This process then needs no Slack token and no store. */
async function serveAsClient(key: string, env: Env): Promise<void> {
  const bridge = (await import("../app/bridge-client.js")).openBridge(serverUrl(env), env);
  const connection = boundTo({ role: "agent", key });
  await serveStdio((_caller, ...call) => bridge.call(key, ...call), connection, untilStopped()).finally(bridge.close);
}

export async function runStdio(flags: StdioFlags, env: Env): Promise<void> {
  const key = setting(env, "READGATE_RUN_KEY");
  const form = chooseForm(flags, key);
  if (key !== undefined && setting(env, "READGATE_URL") !== undefined) return serveAsClient(key, env);
  const service = await openService(readSettings(env));
  try {
    await ("tools" in form ? serve(service, form) : serveOwnRuns(service, form, env));
  } finally {
    await service.close();
  }
}
