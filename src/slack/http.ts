import http, { type IncomingMessage } from "node:http";
import https from "node:https";
import { createGunzip } from "node:zlib";

/** A page of 999 ordinary messages is about 1 MB. */
const MAX_RESPONSE_BYTES = 32_000_000;
const IDLE_SOCKET_MS = 50_000;

export class HttpError extends Error {
  constructor(
    readonly reason: "timeout" | "network" | "malformed",
    options?: ErrorOptions,
  ) {
    super(reason, options);
  }
}

export interface Post {
  headers: Record<string, string>;
  body: string;
  /** Covers connecting, a second attempt and the whole body. */
  timeoutMs: number;
}

export interface Answer {
  status: number;
  headers: IncomingMessage["headers"];
  text: string;
}

export interface Http {
  /** Rejects with an `HttpError`. A redirect is an answer like any other, and is not followed. */
  post(url: string, post: Post): Promise<Answer>;
  close(): void;
}

/** Kept-alive connections to one origin. The global `fetch` would cost more start-up time, memory and latency. */
export function openHttp(origin: string): Http {
  const { Agent, request } = new URL(origin).protocol === "https:" ? https : http;
  const agent = new Agent({ keepAlive: true, timeout: IDLE_SOCKET_MS });
  let closed = false;

  const post = (url: string, { headers, body, timeoutMs }: Post): Promise<Answer> =>
    new Promise((resolve, reject) => {
      let current: http.ClientRequest | undefined;
      let abandoned = false;
      const deadline = setTimeout(() => abandon("timeout"), timeoutMs);

      function abandon(reason: HttpError["reason"], cause?: unknown): void {
        abandoned = true;
        clearTimeout(deadline);
        reject(new HttpError(reason, { cause }));
        current?.destroy();
      }

      function receive(response: IncomingMessage): void {
        const chunks: Buffer[] = [];
        let bytes = 0;
        response.on("error", (cause) => abandon("network", cause));
        const stream = response.headers["content-encoding"] === "gzip" ? response.pipe(createGunzip()) : response;
        stream.on("error", (cause) => abandon("malformed", cause));
        stream.on("data", (chunk: Buffer) => {
          bytes += chunk.length;
          chunks.push(chunk);
          if (bytes <= MAX_RESPONSE_BYTES) return;
          abandon("malformed");
          stream.destroy();
        });
        stream.on("end", () => {
          clearTimeout(deadline);
          resolve({ status: response.statusCode ?? 0, headers: response.headers, text: `${Buffer.concat(chunks)}` });
        });
      }

      function send(): void {
        let answered = false;
        const attempt = request(url, { method: "POST", agent, headers: { ...headers, "Accept-Encoding": "gzip" } });
        current = attempt;
        attempt.on("response", (response) => {
          answered = true;
          receive(response);
        });
        attempt.on("error", (cause: NodeJS.ErrnoException) => {
          // The server may close an idle socket just as it is reused. Every method only reads, so sending again is
          // safe, and it ends: each attempt uses up one idle socket.
          const stale = attempt.reusedSocket && !answered && (cause.code === "ECONNRESET" || cause.code === "EPIPE");
          if (stale && !abandoned && !closed) send();
          else abandon("network", cause);
        });
        attempt.end(body);
      }

      try {
        if (closed) abandon("network");
        else send();
      } catch (cause) {
        abandon("network", cause);
      }
    });

  return {
    post,
    close() {
      closed = true;
      agent.destroy();
    },
  };
}
