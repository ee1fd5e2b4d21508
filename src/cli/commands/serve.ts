import { isIP } from "node:net";
import type { Command } from "commander";
import { type Log, openLog } from "../../app/log.js";
import { openService, type Service } from "../../app/service.js";
import { type Env, readSettings, setting, wholeNumber } from "../../app/settings.js";
import { publicUrlSetting, signInSettings } from "../../app/sign-in-settings.js";
import { BEARER } from "../../app/wire.js";
import { UsageError } from "../../domain/result.js";
import { type HttpOptions, serveHttp } from "../../transport/http.js";
import { type Metrics, openMetrics } from "../../transport/metrics.js";
import type { SignIn } from "../../transport/routes.js";
import { example, expecting, parsePort } from "../options.js";
import { print, untilStopped } from "../terminal.js";

const MIN_HOST_KEY = 32;
const HOSTNAME = /^[\w-]+(\.[\w-]+)*\.?$/;

type ServeFlags = Pick<HttpOptions, "port" | "bind">;

function httpSettings(env: Env): Pick<HttpOptions, "hostKey" | "allowedHosts" | "maxInFlight"> {
  const hostKey = setting(env, "READGATE_HOST_KEY");
  if (hostKey !== undefined && (hostKey.length < MIN_HOST_KEY || !BEARER.test(hostKey))) {
    throw new UsageError(
      `READGATE_HOST_KEY is not ${MIN_HOST_KEY} to 1024 ASCII characters without spaces. Make one with: openssl rand -hex 32`,
    );
  }
  const allowedHosts: string[] = (setting(env, "READGATE_ALLOWED_HOSTS") ?? "").toLowerCase().match(/[^\s,]+/g) ?? [];
  if (!allowedHosts.every((name) => HOSTNAME.test(name))) {
    throw new UsageError(
      "READGATE_ALLOWED_HOSTS holds something other than host names. List them like readgate.internal, with commas between, and no scheme, port or wildcard.",
    );
  }
  const publicUrl = publicUrlSetting(env);
  if (publicUrl) allowedHosts.push(new URL(publicUrl).hostname);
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

/** Checks sign-in's settings now, and returns what opens it. With sign-in off, none of its code is loaded. */
async function prepareSignIn(env: Env): Promise<((service: Service, log: Log) => Promise<SignIn>) | undefined> {
  const settings = signInSettings(env);
  if (!settings) return undefined;
  const clients = (await import("../../app/sign-in-clients.js")).readClientsFile(settings.clientsFile);
  return async (service, log) => (await import("../../signin/routes.js")).openSignIn(service, settings, clients, log);
}

const announce = (url: string): void => print(`Listening on ${url}`);

export async function runServe(flags: ServeFlags, env: Env, onListening = announce): Promise<void> {
  const http = httpSettings(env);
  const openSignIn = await prepareSignIn(env);
  const settings = readSettings(env);
  const metrics = openMetrics();
  const log = counted(openLog(settings.logLevel), metrics);
  const service = await openService(settings, log);
  try {
    const signIn = await openSignIn?.(service, log);
    const server = await serveHttp({ ...flags, ...http, service, signIn, metrics, observer: log });
    const stopped = untilStopped();
    if (http.hostKey === undefined && !signIn)
      log.warn("READGATE_HOST_KEY is not set, so host tools and /metrics need keys from `readgate keys add`.");
    onListening(server.url);
    await stopped;
    const cutOff = await server.close();
    if (cutOff > 0) log.warn(`Stopped with calls still in flight: ${cutOff}.`);
  } finally {
    await service.close();
  }
}

const parseAddress = expecting(
  (value) => isIP(value) !== 0 || value === "localhost",
  "an IP address, such as 0.0.0.0 for every interface",
);

export function declare(command: Command): void {
  command
    .description(
      "Serve POST /mcp and POST /v1/tools. The bearer is a run key, for the agent tools, or a host's key, for the host tools. GET /metrics takes a key for metrics. `readgate keys` makes both kinds, and READGATE_HOST_KEY serves as both. With READGATE_PUBLIC_URL, people can also sign in from their AI apps.",
    )
    .option("--port <number>", "the port; 0 takes a free one", parsePort, 7323)
    .option("--bind <address>", "the address to listen on", parseAddress, "127.0.0.1")
    .addHelpText(
      "after",
      example("readgate serve --port 8080", "READGATE_ALLOWED_HOSTS=readgate.internal readgate serve --bind 0.0.0.0"),
    )
    .action((flags: ServeFlags) => runServe(flags, process.env));
}
