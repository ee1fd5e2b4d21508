import type { HttpBindings } from "@hono/node-server";
import { type Context, Hono } from "hono";
import { bodyLimit } from "hono/body-limit";
import type { Service } from "../app/service.js";
import { type CallTool, toolsFor } from "../catalog/catalog.js";
import { listed } from "../catalog/listing.js";
import type { Caller } from "../catalog/tool.js";
import { type Failure, OUTAGE_WAIT_SECONDS, retryLater } from "../domain/failure.js";
import type { Observer } from "../domain/observer.js";
import { bearerIn, hostAllowed, isHostKey, originAllowed } from "./access.js";
import { answerCall, errorResponse, failureResponse, json } from "./bridge.js";
import { boundTo } from "./connection.js";
import type { InFlight } from "./in-flight.js";
import { failedCall, openMcpHandler } from "./mcp.js";
import type { Metrics } from "./metrics.js";
import { MAX_REQUEST_BYTES, TOO_LARGE, TOOLS_PATH } from "./wire.js";

const MCP_PATH = "/mcp";
const METHODS: Record<string, string> = {
  [TOOLS_PATH]: "GET, POST",
  [MCP_PATH]: "POST",
  "/healthz": "GET",
  "/metrics": "GET",
};

/** The most that is read of a request which has no place. An agent's call is smaller. */
const MAX_UNADMITTED_BYTES = 16_384;

export interface RouteOptions {
  callTool: CallTool;
  gate: Pick<Service, "authenticate">;
  hostKey: string | undefined;
  /** Names, in lower case, that the server goes by besides `localhost` and IP addresses. */
  allowedHosts: readonly string[];
  metrics: Metrics;
  observer: Pick<Observer, "error">;
}

type Env = { Bindings: HttpBindings };

const later = (why: string, retryAfterSeconds: number): Failure => ({
  code: "retry_later",
  message: `${why} Try again in ${retryAfterSeconds} s.`,
  retryAfterSeconds,
});
const BUSY = later("Too many calls are in flight.", 1);
const STOPPING = later("The server is stopping.", 1);
const STORE_DOWN = later("The store is out of reach.", OUTAGE_WAIT_SECONDS);

const unauthorized = (message: string): Response =>
  errorResponse(401, { code: "unauthorized", message }, { "www-authenticate": "Bearer" });
const unknownKey = (): Response => unauthorized("Send a key that this server knows, as Authorization: Bearer KEY.");

const forbidden = (header: string): Response =>
  errorResponse(403, {
    code: "forbidden",
    message: `The ${header} header's name is not allowed. Add it to the server's READGATE_ALLOWED_HOSTS.`,
  });

const limitBody = bodyLimit({
  maxSize: MAX_REQUEST_BYTES,
  onError: () => failureResponse({ code: "invalid_arguments", message: TOO_LARGE }, 413),
});

async function readJson(c: Context<Env>): Promise<unknown> {
  const bytes = await c.req.arrayBuffer();
  try {
    return JSON.parse(new TextDecoder("utf-8", { fatal: true }).decode(bytes));
  } catch {
    return undefined;
  }
}

async function withBody(c: Context<Env>, answer: (body: unknown) => Promise<Response>): Promise<Response> {
  const tooLarge = await limitBody(c, async () => {});
  return tooLarge ?? answer(await readJson(c));
}

/** An MCP client throws on a 503, and its model never learns to wait. So a tool call gets a tool's error instead. */
async function turnAway(c: Context<Env>, failure: Failure): Promise<Response> {
  const small = c.req.path === MCP_PATH && Number(c.req.header("content-length")) <= MAX_UNADMITTED_BYTES;
  const reply = small && failedCall(await readJson(c), failure);
  return reply ? json(200, reply) : failureResponse(failure, 503);
}

export async function createRoutes(options: RouteOptions, inFlight: InFlight): Promise<Hono<Env>> {
  const { callTool, gate, hostKey, allowedHosts, metrics, observer } = options;
  const answerMcp = await openMcpHandler(callTool);

  /** The bearer alone decides the role. Looking a key up takes a place too, so wrong keys cannot flood the store. */
  const asCaller =
    (answer: (c: Context<Env>, caller: Caller) => Response | Promise<Response>) =>
    (c: Context<Env>): Response | Promise<Response> => {
      const key = bearerIn(c.req.header("authorization"));
      if (key === undefined) return unknownKey();
      const caller: Caller = isHostKey(key, hostKey) ? { role: "host" } : { role: "agent", key };
      const admitted = inFlight.admit(caller, async () => {
        if (caller.role === "host") return answer(c, caller);
        const known = await gate.authenticate(key);
        if (!known.ok) return turnAway(c, STORE_DOWN);
        return ["run", "ended"].includes(known.value.kind) ? answer(c, caller) : unknownKey();
      });
      return admitted ?? turnAway(c, inFlight.closed ? STOPPING : BUSY);
    };

  // Anyone may probe, so probes that overlap share one lookup.
  let probe: ReturnType<Service["authenticate"]> | undefined;
  async function health(): Promise<Response> {
    if (inFlight.closed) return failureResponse(STOPPING, 503);
    probe ??= gate.authenticate("").finally(() => {
      probe = undefined;
    });
    return (await probe).ok ? json(200, { status: "ok" }) : failureResponse(STORE_DOWN, 503);
  }

  return new Hono<Env>()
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
      asCaller((c, caller) => withBody(c, (body) => answerCall(callTool, caller, body))),
    )
    .post(
      MCP_PATH,
      asCaller((c, caller) => withBody(c, (body) => answerMcp(c.req.raw, body, boundTo(caller)))),
    )
    .get("/healthz", health)
    .get("/metrics", (c) =>
      isHostKey(bearerIn(c.req.header("authorization")), hostKey)
        ? metrics.render(inFlight.size)
        : unauthorized("Send the host key, as Authorization: Bearer KEY."),
    )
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
    });
}
