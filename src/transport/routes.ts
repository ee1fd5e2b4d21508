import type { HttpBindings } from "@hono/node-server";
import { type Context, Hono } from "hono";
import type { Service } from "../app/service.js";
import { MAX_REQUEST_BYTES, TOO_LARGE, TOOLS_PATH } from "../app/wire.js";
import { toolsFor } from "../catalog/all-tools.js";
import { listed } from "../catalog/listing.js";
import type { Caller } from "../catalog/tool.js";
import { type Failure, OUTAGE_WAIT_SECONDS, retryLater, runEnded } from "../domain/failure.js";
import type { Observer } from "../domain/observer.js";
import { bearerIn, hostAllowed, isHostKey, originAllowed } from "./access.js";
import { readBody } from "./body.js";
import { answerCall, errorResponse, failureResponse, json } from "./bridge.js";
import { healthResponse, sharedHealth } from "./health.js";
import { InFlight } from "./in-flight.js";
import { failedCall, openMcpHandler } from "./mcp.js";
import type { Metrics } from "./metrics.js";

const MCP_PATH = "/mcp";
const METHODS: Record<string, string> = {
  [TOOLS_PATH]: "GET, POST",
  [MCP_PATH]: "POST",
  "/healthz": "GET",
  "/metrics": "GET",
};

/** The most that is read of a request which has no place. An agent's call is smaller. */
const MAX_UNADMITTED_BYTES = 16_384;
const MAX_SCRAPES = 16;

/** What sign-in adds to the server. */
export interface SignIn {
  routes: Hono<{ Bindings: HttpBindings }>;
  /** The WWW-Authenticate header that tells a client where to sign in. */
  challenge: string;
  /** Whether a bearer has the form of an access token. */
  isToken(bearer: string): boolean;
  /** The run that serves the token's client, unless the token is unknown or has ended. */
  runOf(token: string): Promise<{ key: string; private: boolean } | undefined>;
}

export interface RouteOptions {
  signIn?: SignIn;
  service: Pick<Service, "callTool" | "authenticate" | "health">;
  /** READGATE_HOST_KEY. It serves for the host tools and the metrics, and needs no store. */
  hostKey: string | undefined;
  /** Names, in lower case, that the server goes by besides `localhost` and IP addresses. */
  allowedHosts: readonly string[];
  metrics: Metrics;
  observer: Pick<Observer, "error">;
}

type Exchange = Context<{ Bindings: HttpBindings }>;

const BUSY = retryLater(1, "Too many calls are in flight.").error;
const STOPPING = retryLater(1, "The server is stopping.").error;
const STORE_DOWN = retryLater(OUTAGE_WAIT_SECONDS, "The store is out of reach.").error;

/** A refusal never says that its cause is a private conversation, so the model is told beforehand. */
const PUBLIC_ONLY =
  "This sign-in reads public channels only. For private ones, the person signs in again and ticks that box.";

const unauthorized = (message: string, challenge = "Bearer"): Response =>
  errorResponse(401, { code: "unauthorized", message }, { "www-authenticate": challenge });
const unknownKey = (): Response => unauthorized("Send a key that this server knows, as Authorization: Bearer KEY.");
const noMetricsKey = (): Response => unauthorized("Send a key for metrics, as Authorization: Bearer KEY.");

const forbidden = (header: string): Response =>
  errorResponse(403, {
    code: "forbidden",
    message: `The ${header} header's name is not allowed. Add it to the server's READGATE_ALLOWED_HOSTS.`,
  });

/** Aborts when the client hangs up before it has its answer. */
function whenGone({ env: { incoming, outgoing } }: Exchange): AbortSignal {
  const gone = new AbortController();
  const abort = (): void => gone.abort();
  // The socket, since the response to a pipelined request gets no event.
  incoming.socket.once("close", abort);
  outgoing.once("finish", () => incoming.socket.off("close", abort));
  if (incoming.socket.destroyed) abort();
  return gone.signal;
}

async function withBody(
  c: Exchange,
  answer: (body: unknown, gone: AbortSignal) => Promise<Response>,
): Promise<Response> {
  const body = await readBody(c.env.incoming, MAX_REQUEST_BYTES);
  if (body.fits) return answer(body.json, whenGone(c));
  const headers = c.env.incoming.complete ? undefined : { connection: "close" };
  return errorResponse(413, { code: "invalid_arguments", message: TOO_LARGE }, headers);
}

/** An MCP client throws on an HTTP error, and its model never learns why. So a tool call gets a tool's error instead. */
async function turnAway(c: Exchange, failure: Failure): Promise<Response> {
  const isSmall = c.req.path === MCP_PATH && Number(c.req.header("content-length")) <= MAX_UNADMITTED_BYTES;
  const body = isSmall ? await readBody(c.env.incoming, MAX_UNADMITTED_BYTES) : undefined;
  const reply = body?.fits && failedCall(body.json, failure);
  return reply ? json(200, reply) : failureResponse(failure, failure.code === "retry_later" ? 503 : undefined);
}

export function createRoutes(options: RouteOptions, inFlight: InFlight): Hono<{ Bindings: HttpBindings }> {
  const { service, hostKey, allowedHosts, metrics, observer, signIn } = options;
  const answerMcp = openMcpHandler(service.callTool, toolsFor);
  const health = sharedHealth(service);

  /** An access token is for MCP alone. */
  const signInAt = (c: Exchange): SignIn | undefined => (c.req.path === MCP_PATH ? signIn : undefined);

  function unknownCaller(c: Exchange): Response {
    const challenge = signInAt(c)?.challenge;
    if (!challenge) return unknownKey();
    const error = c.req.header("authorization") === undefined ? "" : ', error="invalid_token"';
    return unauthorized("Sign in, or send a key that this server knows.", challenge + error);
  }

  /** The bearer alone decides the role. Looking a key up takes a place too, so wrong keys cannot flood the store. */
  const asCaller =
    (answer: (c: Exchange, caller: Caller, note?: string) => Response | Promise<Response>) =>
    async (c: Exchange): Promise<Response> => {
      const key = bearerIn(c.req.header("authorization"));
      if (key === undefined) return unknownCaller(c);
      const admitted = await inFlight.admit(key, async (): Promise<Response | Failure> => {
        if (isHostKey(key, hostKey)) return answer(c, { role: "host" });
        if (signInAt(c)?.isToken(key)) {
          const run = await signIn?.runOf(key).catch((cause: unknown) => {
            observer.error("authentication", cause);
            return STORE_DOWN;
          });
          if (!run || "code" in run) return run ?? unknownCaller(c);
          return answer(c, { role: "agent", key: run.key }, run.private ? undefined : PUBLIC_ONLY);
        }
        const bearer = await service.authenticate(key);
        if (!bearer.ok) return STORE_DOWN;
        if (bearer.value.kind === "host") return answer(c, { role: "host", name: bearer.value.name });
        if (bearer.value.kind === "run") return answer(c, { role: "agent", key });
        return bearer.value.kind === "ended" ? runEnded().error : unknownCaller(c);
      });
      // The place has been given back by now, so a request that is turned away holds none while its body arrives.
      if (admitted && !("code" in admitted)) return admitted;
      return turnAway(c, admitted ?? (inFlight.closed ? STOPPING : BUSY));
    };

  // Scrapes have places of their own, so that a full server can still be watched.
  const scrapes = new InFlight(MAX_SCRAPES);
  /** Keys that the store has accepted. They stand in for it only while it is down, which the metrics must be able to show. */
  const scrapers = new Set<string>();
  async function mayScrape(key: string): Promise<boolean | undefined> {
    const bearer = await scrapes.admit(key, () => service.authenticate(key));
    if (!bearer) return undefined;
    if (!bearer.ok) return scrapers.has(key) || undefined;
    if (bearer.value.kind === "metrics") scrapers.add(key);
    else scrapers.delete(key);
    return scrapers.has(key);
  }

  async function scrape(c: Exchange): Promise<Response> {
    const key = bearerIn(c.req.header("authorization"));
    const allowed = key !== undefined && (isHostKey(key, hostKey) || (await mayScrape(key)));
    if (allowed === undefined)
      return failureResponse(retryLater(OUTAGE_WAIT_SECONDS, "The key cannot be checked now.").error, 503);
    return allowed ? metrics.render(inFlight.size, await health()) : noMetricsKey();
  }

  return (
    new Hono<{ Bindings: HttpBindings }>()
      .use(async (c, next) => {
        const { host, origin } = c.env.incoming.headers;
        // Only HTTP/1.0 may leave Host out, as some probes do and no browser does.
        if (host !== undefined && !hostAllowed(host, allowedHosts)) return forbidden("Host");
        return origin === undefined || originAllowed(origin, allowedHosts) ? next() : forbidden("Origin");
      })
      .get(
        TOOLS_PATH,
        asCaller((_c, { role }) => json(200, { tools: toolsFor(role).map(listed) })),
      )
      .post(
        TOOLS_PATH,
        asCaller((c, caller) => withBody(c, (body, gone) => answerCall(service.callTool, caller, body, gone))),
      )
      .post(
        MCP_PATH,
        asCaller((c, caller, note) => withBody(c, (body, gone) => answerMcp(c.req.raw, body, caller, gone, note))),
      )
      // Codex begins with a GET, and learns from its answer where to sign in.
      .get(MCP_PATH, (c) => (signIn && c.req.header("authorization") === undefined ? unknownCaller(c) : c.notFound()))
      .route("/", signIn?.routes ?? new Hono<{ Bindings: HttpBindings }>())
      .get("/healthz", async () => (inFlight.closed ? failureResponse(STOPPING, 503) : healthResponse(await health())))
      .get("/metrics", scrape)
      .notFound((c) => {
        const allow = METHODS[c.req.path];
        return allow
          ? errorResponse(405, { code: "no_route", message: `This route takes ${allow}.` }, { allow })
          : errorResponse(404, { code: "no_route", message: `The routes are ${Object.keys(METHODS).join(", ")}.` });
      })
      .onError((cause, c) => {
        // A client that hangs up or stalls in the middle of its body is no fault of ours.
        if (!c.env.incoming.socket?.destroyed) observer.error("an HTTP request", cause);
        return failureResponse(retryLater(OUTAGE_WAIT_SECONDS).error, 503);
      })
  );
}
