import { type FetchFunction, type Logger, LogLevel, WebClient } from "@slack/web-api";
import type * as z from "zod";
import type { Observer } from "../domain/observer.js";
import { type Fetched, fail, ok } from "../domain/result.js";
import { type Api, METHOD_TIMEOUT_MS, type Method, type Params } from "./api.js";
import { DEFAULT_RETRY_SECONDS, faultOf, MALFORMED } from "./faults.js";
import { type Http, openHttp } from "./http.js";
import { PausedMethods, type PauseOptions } from "./pauses.js";

export interface ClientOptions extends PauseOptions {
  apiUrl: string;
  observer: Pick<Observer, "slackCall" | "error">;
}

/** The connections and rate-limit pauses that all credentials have in common. */
export interface Client {
  /** For messages: unlike the whole URL, it cannot hold a password. */
  origin: string;
  as(token: string): Api;
  /** From now on, pauses are shared with the other processes that serve this workspace. */
  sharePauses(workspace: string): void;
  close(): void;
}

const ignore = (): void => {};

/** The library's own logger writes to stdout, and its lines can hold message text. */
const SILENT: Logger = {
  debug: ignore,
  info: ignore,
  warn: ignore,
  error: ignore,
  setLevel: ignore,
  setName: ignore,
  getLevel: () => LogLevel.ERROR,
};

const isMethod = (name: string): name is Method => Object.hasOwn(METHOD_TIMEOUT_MS, name);

/** The deadline is set here because the library has only one for all methods. */
function fetchOver(http: Http): FetchFunction {
  return async (address, init) => {
    const url = String(address);
    const timeoutMs = METHOD_TIMEOUT_MS[url.slice(url.lastIndexOf("/") + 1) as Method];
    const post = { headers: init?.headers ?? {}, body: String(init?.body ?? ""), timeoutMs };
    const { status, headers, text } = await http.post(url, post);
    // Without a number here, the library does not report a 429 as a rate limit.
    if (status === 429 && !/^\d+$/.test(headers["retry-after"] ?? "")) {
      headers["retry-after"] = String(DEFAULT_RETRY_SECONDS);
    }
    return {
      ok: status === 200,
      status,
      statusText: "",
      url,
      headers: {
        get: (name) => headers[name.toLowerCase()]?.toString() ?? null,
        entries: () => Object.entries(headers).map(([name, value]) => [name, String(value)]),
      },
      text: async () => text,
      json: async () => JSON.parse(text),
      // The library asks for bytes only to unpack an archive, with no limit. None of our methods returns one.
      arrayBuffer: () => Promise.reject(new TypeError("The answer is not JSON.")),
    };
  };
}

function outcomeOf(answer: Fetched<unknown>): string {
  if (answer.ok) return "ok";
  return answer.error.kind === "unavailable" ? answer.error.cause : answer.error.kind;
}

export function openClient(options: ClientOptions): Client {
  const { origin } = new URL(options.apiUrl);
  const http = openHttp(origin);
  const apis = new Map<string, Api>();
  const paused = new PausedMethods(options);

  function apiFor(token: string): Api {
    const web = new WebClient(token, {
      slackApiUrl: options.apiUrl,
      fetch: fetchOver(http),
      logger: SILENT,
      retryConfig: { retries: 0 },
      rejectRateLimitedCalls: true,
      allowAbsoluteUrls: false,
      // Time spent in the library's queue would count against no deadline.
      maxRequestConcurrency: Number.POSITIVE_INFINITY,
    });

    async function send<T>(method: Method, params: Params, shape: z.ZodType<T>): Promise<Fetched<T>> {
      const answer = await web.apiCall(method, params).then(ok, (error) => fail(faultOf(error)));
      if (!answer.ok) return answer;
      const parsed = shape.safeParse(answer.value);
      return answer.value.ok === true && parsed.success ? ok(parsed.data) : fail(MALFORMED);
    }

    return {
      async call(method, params, shape) {
        if (!isMethod(method)) throw new TypeError(`${JSON.stringify(method)} is not an allowed Slack method.`);
        const retryAfterSeconds = await paused.waitSeconds(method);
        if (retryAfterSeconds > 0) return fail({ kind: "rate_limited", retryAfterSeconds });

        const answer = await send(method, params, shape);
        options.observer.slackCall(method, outcomeOf(answer));
        if (!answer.ok && answer.error.kind === "rate_limited") {
          await paused.pause(method, answer.error.retryAfterSeconds);
        }
        return answer;
      },
    };
  }

  function as(token: string): Api {
    const api = apis.get(token) ?? apiFor(token);
    apis.set(token, api);
    return api;
  }

  return { origin, as, sharePauses: (workspace) => paused.shareAs(workspace), close: http.close };
}
