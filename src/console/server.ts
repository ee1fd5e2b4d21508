import { randomBytes } from "node:crypto";
import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { getRequestListener } from "@hono/node-server";
import { SetupError } from "../domain/result.js";
import { door } from "./door.js";
import { addRoutes, type RouteOptions } from "./routes.js";
import { Sessions } from "./sessions.js";

const ADDRESS = "127.0.0.1";

export interface ConsoleServer {
  /** A new link that works once. */
  invite(): string;
  close(): Promise<void>;
}

export async function serveConsole({ port, ...options }: RouteOptions & { port: number }): Promise<ConsoleServer> {
  const sessions = new Sessions(options.now);
  const base = `/${randomBytes(8).toString("hex")}`;
  const app = addRoutes(door(base, sessions), base, options);
  const server = createServer(getRequestListener(app.fetch, { overrideGlobalObjects: false }));
  await once(server.listen(port, ADDRESS), "listening").catch((cause: NodeJS.ErrnoException) => {
    const problem = cause.code === "EADDRINUSE" ? "the port is in use" : cause.code;
    throw new SetupError(`Cannot listen on ${ADDRESS}:${port}: ${problem}. Choose another with --port.`, { cause });
  });
  server.on("error", (cause) => options.onError("accepting a connection", cause));
  const origin = `http://${ADDRESS}:${(server.address() as AddressInfo).port}`;
  return {
    invite: () => `${origin}${base}/enter?code=${sessions.invite()}`,
    async close() {
      const closed = once(server.close(), "close");
      server.closeAllConnections();
      await closed;
    },
  };
}
