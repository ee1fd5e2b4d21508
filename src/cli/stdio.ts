import { randomUUID } from "node:crypto";
import type { RunRequest } from "../gate/runs.js";
import { SetupError } from "../model/result.js";
import type { Scope } from "../model/run.js";
import { boundTo, type Connection, HOST_CONNECTION } from "../transport/connection.js";
import { serveStdio } from "../transport/mcp.js";
import { UsageError, untilStopped } from "./options.js";
import { openService, type Service } from "./service.js";
import { type Env, readSettings, setting } from "./settings.js";

/** The key of a process's own run never leaves it, so the run needs no expiry but the process's end. */
const OWN_RUN_SECONDS = 10 * 365 * 86_400;

export interface StdioFlags {
  host?: boolean;
  requester?: string;
  origin?: string;
  scope?: Scope;
  task?: string;
}

function chooseForm(flags: StdioFlags, key: string | undefined): Connection | RunRequest {
  const { host, requester, origin, scope, task = `stdio-${randomUUID()}` } = flags;
  if (key !== undefined) {
    const [flag] = Object.keys(flags);
    if (flag) throw new UsageError(`--${flag} cannot be used while READGATE_RUN_KEY is set. Drop one of the two.`);
    return boundTo({ role: "agent", key });
  }
  if (host) return HOST_CONNECTION;
  if (requester && origin && scope) {
    return { requester, origin, scope, task, destinations: [], originIsSource: true, ttlSeconds: OWN_RUN_SECONDS };
  }
  const missing = Object.entries({ requester, origin, scope }).flatMap(([name, value]) => (value ? [] : `--${name}`));
  throw new UsageError(`stdio needs ${missing.join(", ")}; or --host; or READGATE_RUN_KEY. See readgate stdio --help.`);
}

async function serve({ callTool }: Service, connection: Connection): Promise<void> {
  await Promise.race([serveStdio(callTool, connection), untilStopped()]);
  process.stdin.destroy();
}

async function serveOwnRun(service: Service, request: RunRequest): Promise<void> {
  const host = service.gate.host("stdio");
  const opened = await host.openRun(request);
  if (!opened.ok) throw new SetupError("The store did not take a new run. Check READGATE_STORE and its free space.");
  await serve(service, boundTo({ role: "agent", key: opened.value.key }));
  await host.closeRun(opened.value.run);
}

export async function runStdio(flags: StdioFlags, env: Env): Promise<void> {
  const form = chooseForm(flags, setting(env, "READGATE_RUN_KEY"));
  const service = await openService(readSettings(env));
  try {
    await ("tools" in form ? serve(service, form) : serveOwnRun(service, form));
  } finally {
    await service.close();
  }
}
