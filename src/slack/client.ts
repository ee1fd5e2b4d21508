import { type FetchFunction, type Logger, LogLevel, WebClient } from "@slack/web-api";
import { LRUCache } from "lru-cache";
import type * as z from "zod";
import type { Observer } from "../domain/observer.js";
import type { Dated, Urgency } from "../domain/platform.js";
import { type Fetched, fail, ok } from "../domain/result.js";
import { type Http, HttpError, openHttp } from "../net/http.js";
import type { ProxyEnv } from "../net/proxy.js";
import { Allowance, type AllowanceOptions, type Pressure } from "./allowance/allowance.js";
import { type Api, isMethod, METHODS, type Method, type Params } from "./api.js";
import { DEFAULT_RETRY_SECONDS, faultOf, MALFORMED } from "./faults.js";
import { Token } from "./token.js";

export interface ClientOptions extends AllowanceOptions {
  apiUrl: string;
  proxy?: ProxyEnv;
  observer: Omit<Observer, "decision" | "toolCall"> & { warn?(message: string): void };
}

/** The connections and the allowance that all credentials of one workspace have in common. */
export interface Client {
  /** The API's origin, for error messages. Unlike the whole URL, it cannot hold a password. */
  origin: string;
  /** For downloads. */
  http: Http;
  as(token: string | Token, urgency?: Urgency): Api;
  pressure(method: Method, urgency: Urgency): Pressure;
  /** From now on, calls name this workspace, and its allowance is shared with the other processes that serve it. */
  serve(workspace: string): void;
  close(): Promise<void>;
}

/** A call that is sent once, and only if it can go at once. */
export const NO_WAITING: Urgency = { priority: "read", requester: "", waitUntilMs: 0 };

/** How many tokens keep a ready client: the bot's, the read account's and those of people who searched lately. */
const MAX_TOKENS = 8;

/** A page of 999 ordinary messages is about 1 MB. */
const MAX_ANSWER_BYTES = 32_000_000;

const REPEAT_ADVICE_MS = 600_000;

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

/** The deadline is set here because the library has only one for all methods. */
function fetchOver(http: Http): FetchFunction {
  return async (address, init) => {
    const url = String(address);
    const { timeoutMs } = METHODS[url.slice(url.lastIndexOf("/") + 1) as Method];
    const post = {
      headers: init?.headers ?? {},
      body: String(init?.body ?? ""),
      timeoutMs,
      maxBytes: MAX_ANSWER_BYTES,
    };
    const { status, headers, body } = await http.request(new URL(url), post);
    if (body === "too_large") throw new HttpError("malformed");
    const text = body.toString();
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
  const http = openHttp(options.proxy);
  const allowance = new Allowance(options);
  let teamId: string | undefined;
  const advised = new LRUCache<string, true>({ max: 50, ttl: REPEAT_ADVICE_MS });

  const webClients = new LRUCache<string, WebClient>({
    max: MAX_TOKENS,
    memoMethod: (token) =>
      new WebClient(token, {
        slackApiUrl: options.apiUrl,
        fetch: fetchOver(http),
        logger: SILENT,
        retryConfig: { retries: 0 },
        rejectRateLimitedCalls: true,
        allowAbsoluteUrls: false,
        // Time spent in the library's queue would count against no deadline.
        maxRequestConcurrency: Number.POSITIVE_INFINITY,
      }),
  });

  async function send(token: string, method: Method, params: Params): Promise<Fetched<unknown>> {
    // An organisation's token needs the workspace named, and a workspace's token ignores it.
    const named = METHODS[method].takesTeam ? { team_id: teamId, ...params } : params;
    const answer = await webClients
      .memo(token)
      .apiCall(method, named)
      .then(
        (body) => (body.ok === true ? ok(body) : fail(MALFORMED)),
        (error) => fail(faultOf(error)),
      );
    options.observer.slackCall(method, outcomeOf(answer));
    const advice = answer.ok ? undefined : answer.error.advice;
    // Whoever checks a token reports its failure in full.
    if (advice && method !== "auth.test" && !advised.has(advice)) {
      advised.set(advice, true);
      options.observer.warn?.(`A call of ${method} failed. ${advice}`);
    }
    return answer;
  }

  function as(given: string | Token, urgency = NO_WAITING): Api {
    const token = typeof given === "string" ? new Token(given) : given;

    async function callDated<T>(method: Method, params: Params, shape: z.ZodType<T>): Promise<Dated<Fetched<T>>> {
      if (!isMethod(method)) throw new TypeError(`${JSON.stringify(method)} is not an allowed Slack method.`);
      const owner = METHODS[method].limitsEachPerson ? urgency.requester : token.owner;
      const { value: answer, askedAtMs } = await token.use(
        (value) => {
          const key = JSON.stringify([value, params]);
          return allowance.call({ method, key, urgency, owner, send: () => send(value, method, params) });
        },
        (reply) => reply.value,
      );
      if (!answer.ok) return { value: answer, askedAtMs };
      const parsed = shape.safeParse(answer.value);
      return { value: parsed.success ? ok(parsed.data) : fail(MALFORMED), askedAtMs };
    }

    return { callDated, call: async (method, params, shape) => (await callDated(method, params, shape)).value };
  }

  return {
    origin,
    http,
    as,
    pressure: (method, urgency) => allowance.pressure(method, urgency),
    serve(workspace) {
      teamId = workspace;
      allowance.shareAs(workspace);
    },
    close() {
      http.close();
      return allowance.close();
    },
  };
}
