import { setMaxListeners } from "node:events";
import http, { type IncomingMessage } from "node:http";
import https from "node:https";
import { setImmediate } from "node:timers/promises";
import { createGunzip } from "node:zlib";
import { type ProxyEnv, proxyFor } from "./proxy.js";

const KEPT_ALIVE = { keepAlive: true, timeout: 50_000 };

const COPY_STEP_BYTES = 2 ** 19;

/** Its message is its reason alone: the cause's can hold a URL or a header. */
export class HttpError extends Error {
  constructor(
    readonly reason: "timeout" | "network" | "malformed",
    options?: ErrorOptions,
  ) {
    super(reason, options);
  }
}

export interface HttpRequest {
  headers: Record<string, string>;
  /** With a body the request is a POST, and without one a GET. */
  body?: string;
  /** Covers connecting, a second attempt and the whole body. */
  timeoutMs: number;
  /** Counted as the bytes arrive, after decompression, since Content-Length does not bind the sender. */
  maxBytes: number;
  /** Abandons the request, as a timeout does. */
  signal?: AbortSignal;
}

export interface HttpResponse {
  status: number;
  headers: IncomingMessage["headers"];
  body: Buffer | "too_large";
}

export interface Http {
  /**
   * Rejects with an `HttpError`, or with a `UsageError` for an unusable proxy setting. A redirect is an answer like any
   * other, and is not followed. A request is sent again if the kept-alive connection that it took was already closed.
   */
  request(url: URL, request: HttpRequest): Promise<HttpResponse>;
  close(): void;
}

/** Like `Buffer.concat`, but other calls are served after each step. */
async function concatInSteps(chunks: Buffer[], length: number): Promise<Buffer> {
  const whole = Buffer.allocUnsafe(length);
  let [copied, pausedAt] = [0, 0];
  for (const chunk of chunks) {
    copied += chunk.copy(whole, copied);
    if (copied - pausedAt > COPY_STEP_BYTES) pausedAt = await setImmediate(copied);
  }
  return whole;
}

function exchange(url: URL, agent: http.Agent, request: HttpRequest, closed: AbortSignal): Promise<HttpResponse> {
  const { headers, body, timeoutMs, maxBytes, signal } = request;
  return new Promise((resolve, reject) => {
    let current: http.ClientRequest | undefined;
    let ended = false;
    const timeOut = (): void => abandon("timeout");
    const deadline = setTimeout(timeOut, timeoutMs);

    function end(): void {
      ended = true;
      clearTimeout(deadline);
      signal?.removeEventListener("abort", timeOut);
    }

    function abandon(reason: HttpError["reason"], cause?: unknown): void {
      end();
      reject(new HttpError(reason, { cause }));
      current?.destroy();
    }

    function receive(response: IncomingMessage): void {
      const chunks: Buffer[] = [];
      let bytes = 0;
      const answer = (body: HttpResponse["body"]): void => {
        end();
        resolve({ status: response.statusCode ?? 0, headers: response.headers, body });
      };
      response.on("error", (cause) => abandon("network", cause));
      const stream = response.headers["content-encoding"] === "gzip" ? response.pipe(createGunzip()) : response;
      stream.on("error", (cause) => abandon("malformed", cause));
      stream.on("data", (chunk: Buffer) => {
        bytes += chunk.length;
        chunks.push(chunk);
        if (bytes <= maxBytes) return;
        answer("too_large");
        stream.destroy();
        current?.destroy();
      });
      stream.on("end", () => concatInSteps(chunks, bytes).then(answer, (cause) => abandon("network", cause)));
    }

    function send(): void {
      let answered = false;
      const attempt = (url.protocol === "https:" ? https : http).request(url, {
        method: body === undefined ? "GET" : "POST",
        agent,
        headers: { ...headers, "Accept-Encoding": "gzip" },
      });
      current = attempt;
      attempt.on("response", (response) => {
        answered = true;
        receive(response);
      });
      attempt.on("error", (cause: NodeJS.ErrnoException) => {
        // The server may close an idle socket just as it is reused. This ends: each attempt uses up one idle socket.
        const stale = attempt.reusedSocket && !answered && (cause.code === "ECONNRESET" || cause.code === "EPIPE");
        if (stale && !ended && !closed.aborted) send();
        else abandon("network", cause);
      });
      attempt.end(body);
    }

    signal?.addEventListener("abort", timeOut);
    try {
      if (closed.aborted) abandon("network");
      else if (signal?.aborted) timeOut();
      else send();
    } catch (cause) {
      abandon("network", cause);
    }
  });
}

/** The one way out to the network. The global `fetch` knows no proxy, and costs more start-up time and memory. */
export function openHttp(env: ProxyEnv = process.env): Http {
  const plain = new http.Agent(KEPT_ALIVE);
  const secure = new https.Agent(KEPT_ALIVE);
  let proxied: Promise<http.Agent> | undefined;
  const closing = new AbortController();
  setMaxListeners(0, closing.signal);

  function agentFor(url: URL): http.Agent | Promise<http.Agent> {
    const proxy = proxyFor(url, env);
    if (!proxy) return url.protocol === "https:" ? secure : plain;
    // The signal also ends a tunnel that is still being set up, which the agent does not yet count as its own.
    proxied ??= import("./tunnel.js").then(({ tunnelThrough }) =>
      tunnelThrough(proxy, { ...KEPT_ALIVE, signal: closing.signal }),
    );
    return proxied;
  }

  return {
    request: async (url, request) => exchange(url, await agentFor(url), request, closing.signal),
    close() {
      closing.abort();
      plain.destroy();
      secure.destroy();
    },
  };
}
