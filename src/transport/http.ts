import { once } from "node:events";
import { createServer, type ServerResponse } from "node:http";
import { type AddressInfo, isIPv6, Server, type Socket } from "node:net";
import { setTimeout as sleep } from "node:timers/promises";
import { getRequestListener } from "@hono/node-server";
import { CALL_DEADLINE_MS } from "../app/wire.js";
import { SetupError } from "../domain/result.js";
import { InFlight } from "./in-flight.js";
import { createRoutes, type RouteOptions } from "./routes.js";

/** For a request's headers and body to arrive. */
const ARRIVAL_MS = 10_000;
/** Longer than the 60 s for which most proxies keep an idle connection, so that they are the ones to close it. */
const KEEP_ALIVE_MS = 75_000;
/** Drops a client that never reads its answer. */
const SILENCE_MS = CALL_DEADLINE_MS + 30_000;
/** Inside the 30 s that Kubernetes and ECS allow after SIGTERM. */
const DRAIN_MS = 25_000;
/** For calls that were cut off to write their audit rows. */
const WIND_UP_MS = 2_000;
const SPARE_CONNECTIONS = 4_096;

const LISTEN_PROBLEMS: Record<string, string> = {
  EADDRINUSE: "the port is in use. Choose another with --port.",
  EACCES: "this user may not use the port. Choose another with --port.",
  EADDRNOTAVAIL: "this machine has no such address. Check --bind.",
};

export interface HttpOptions extends RouteOptions {
  port: number;
  bind: string;
  maxInFlight: number;
}

export interface HttpServer {
  url: string;
  /** Takes no new calls and answers those in flight. Gives the number that it had to cut off. */
  close(): Promise<number>;
}

const authority = (address: string, port: number): string => `${isIPv6(address) ? `[${address}]` : address}:${port}`;

export async function serveHttp(options: HttpOptions): Promise<HttpServer> {
  const { port, bind, maxInFlight, metrics } = options;
  const inFlight = new InFlight(maxInFlight);
  const listener = getRequestListener(createRoutes(options, inFlight).fetch, { hostname: "localhost" });
  // By socket: the responses to pipelined requests get no event when their client goes.
  const unsent = new Map<Socket, ServerResponse>();

  const timeouts = { requestTimeout: ARRIVAL_MS, connectionsCheckingInterval: 1_000, keepAliveTimeout: KEEP_ALIVE_MS };
  const server = createServer(timeouts, (request, response) => {
    const { socket } = request;
    unsent.set(socket, response);
    response.once("finish", () => {
      if (unsent.get(socket) === response) unsent.delete(socket);
      metrics.response(response.statusCode);
    });
    response.setHeader("cache-control", "no-store").setHeader("x-content-type-options", "nosniff");
    if (inFlight.closed) response.setHeader("connection", "close");
    void listener(request, response);
  }).setTimeout(SILENCE_MS);
  server.on("connection", (socket) => socket.once("close", () => unsent.delete(socket)));
  server.maxConnections = maxInFlight + SPARE_CONNECTIONS;

  await once(server.listen(port, bind), "listening").catch((cause: NodeJS.ErrnoException) => {
    const problem = LISTEN_PROBLEMS[cause.code ?? ""] ?? `${cause.code}. Check --bind and --port.`;
    throw new SetupError(`Cannot listen on ${authority(bind, port)}: ${problem}`, { cause });
  });
  // Such as running out of file descriptors while accepting. With no listener it would end the process.
  server.on("error", (cause) => options.observer.error("accepting a connection", cause));
  const bound = server.address() as AddressInfo;

  return {
    url: `http://${authority(bound.address, bound.port)}`,
    async close() {
      // The HTTP server's own close would cut off an answer that a slow client is still reading.
      Server.prototype.close.call(server);
      const sent = [...unsent].map(([socket, response]) => {
        if (!response.headersSent) response.setHeader("connection", "close");
        return Promise.race([once(response, "finish"), once(socket, "close")]);
      });
      await Promise.race([Promise.allSettled([inFlight.close(), ...sent]), sleep(DRAIN_MS, 0, { ref: false })]);
      const cutOff = inFlight.size;
      server.closeAllConnections();
      await Promise.race([inFlight.close(), sleep(WIND_UP_MS, 0, { ref: false })]);
      return cutOff;
    },
  };
}
