import { type Log, openLog } from "../app/log.js";
import { openService } from "../app/service.js";
import { type Env, readSettings, setting, wholeNumber } from "../app/settings.js";
import { BEARER } from "../app/wire.js";
import { UsageError } from "../domain/result.js";
import { type HttpOptions, serveHttp } from "../transport/http.js";
import { type Metrics, openMetrics } from "../transport/metrics.js";
import { untilStopped } from "./options.js";
import { print } from "./terminal.js";

const MIN_HOST_KEY = 32;
const HOST_NAME = /^[\w-]+(\.[\w-]+)*\.?$/;

export type ServeFlags = Pick<HttpOptions, "port" | "bind">;

function httpSettings(env: Env): Pick<HttpOptions, "hostKey" | "allowedHosts" | "maxInFlight"> {
  const hostKey = setting(env, "READGATE_HOST_KEY");
  if (hostKey !== undefined && (hostKey.length < MIN_HOST_KEY || !BEARER.test(hostKey))) {
    throw new UsageError(
      `READGATE_HOST_KEY is not ${MIN_HOST_KEY} to 1024 ASCII characters without spaces. Make one with: openssl rand -hex 32`,
    );
  }
  const allowedHosts = (setting(env, "READGATE_ALLOWED_HOSTS") ?? "").toLowerCase().match(/[^\s,]+/g) ?? [];
  if (!allowedHosts.every((name) => HOST_NAME.test(name))) {
    throw new UsageError(
      "READGATE_ALLOWED_HOSTS holds something other than host names. List them like readgate.internal, with commas between, and no scheme, port or wildcard.",
    );
  }
  return { hostKey, allowedHosts, maxInFlight: wholeNumber(env, "READGATE_MAX_IN_FLIGHT", [1, 10_000], 256) };
}

const counted = (log: Log, metrics: Metrics): Log => ({
  ...log,
  decision(entry) {
    metrics.decision(entry);
    log.decision(entry);
  },
  toolCall(...call) {
    metrics.toolCall(...call);
    log.toolCall(...call);
  },
  slackCall(...call) {
    metrics.slackCall(...call);
    log.slackCall(...call);
  },
  slackLoad: metrics.slackLoad,
  slackWait: metrics.slackWait,
  error(...error) {
    metrics.error(...error);
    log.error(...error);
  },
});

export async function runServe(flags: ServeFlags, env: Env): Promise<void> {
  const http = httpSettings(env);
  const settings = readSettings(env);
  const metrics = openMetrics();
  const log = counted(openLog(settings.logLevel), metrics);
  const service = await openService(settings, log);
  try {
    const server = await serveHttp({ ...flags, ...http, service, metrics, observer: log });
    const stopped = untilStopped();
    if (http.hostKey === undefined)
      log.warn("READGATE_HOST_KEY is not set, so host tools and /metrics need keys from `readgate keys add`.");
    print(`Listening on ${server.url}`);
    await stopped;
    const cutOff = await server.close();
    if (cutOff > 0) log.warn(`Stopped with calls still in flight: ${cutOff}.`);
  } finally {
    await service.close();
  }
}
