import type { ToolResult } from "../catalog/tool.js";
import { type Failed, type FailureCode, failed, type Outcome } from "../domain/failure.js";
import { fail, ok } from "../domain/result.js";
import { type HttpError, openHttp } from "../net/http.js";
import { type ProxyEnv, proxyFor } from "../net/proxy.js";
import {
  BEARER,
  CALL_DEADLINE_MS,
  FAILURE_STATUS,
  MAX_REQUEST_BYTES,
  TOO_LARGE,
  TOOLS_PATH,
  type WireError,
  type WireResult,
} from "./wire.js";

/** Well above the largest result, which is an image. */
const MAX_ANSWER_BYTES = 64_000_000;

type Body = Partial<WireResult & { error: WireError }> | null | undefined;

const isFailure = (code: string): code is FailureCode => Object.hasOwn(FAILURE_STATUS, code);

const unknownKey = (): Failed => failed("run_ended", "The readgate server does not know this key.");

/** The failure never holds the error's own message, which can repeat the URL or a header. */
function unreachable({ reason, cause }: HttpError): Failed {
  if (reason === "timeout") {
    return failed("retry_later", `The readgate server did not answer within ${CALL_DEADLINE_MS / 1000} s.`);
  }
  const code = (cause as NodeJS.ErrnoException | undefined)?.code ?? reason;
  return failed("retry_later", `The readgate server cannot be reached (${code}).`);
}

function parse(text: string): Body {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}

function outcomeOf(status: number, body: Body): Outcome<ToolResult> {
  if (status === 401) return unknownKey();
  if (status === 200 && typeof body?.text === "string") {
    const { text, parts = [text], data, images } = body;
    const decoded = images?.map(({ mime_type, data }) => ({ mimeType: mime_type, bytes: Buffer.from(data, "base64") }));
    return ok({ parts, ...(data && { data }), ...(decoded && { images: decoded }) });
  }
  if (typeof body?.error?.message !== "string") {
    const what = status >= 300 && status < 400 ? "a redirect, which is not followed" : "not readgate's JSON";
    return failed("retry_later", `The answer (HTTP ${status}) is ${what}. Check the server's address and its proxy.`);
  }
  const { code, message, retry_after: retryAfterSeconds } = body.error;
  if (!isFailure(code)) return failed("retry_later", `HTTP ${status}: ${message}`);
  return fail({ code, message, ...(retryAfterSeconds && { retryAfterSeconds }) });
}

export interface Bridge {
  /** It rejects only if `args` is not JSON. */
  call(bearer: string, tool: string, args: unknown, signal?: AbortSignal): Promise<Outcome<ToolResult>>;
  close(): void;
}

/** A client of the `readgate serve` at `address`, which may end in a proxy's path. Throws for an unusable HTTPS_PROXY. */
export function openBridge(address: string, env: ProxyEnv = process.env): Bridge {
  const url = new URL(address.replace(/\/?$/, TOOLS_PATH));
  proxyFor(url, env);
  const http = openHttp(env);
  return {
    async call(bearer, tool, args, signal) {
      if (!BEARER.test(bearer)) return unknownKey();
      const body = JSON.stringify({ tool, arguments: args });
      if (Buffer.byteLength(body) > MAX_REQUEST_BYTES) return failed("invalid_arguments", TOO_LARGE);
      const headers = { authorization: `Bearer ${bearer}`, "content-type": "application/json" };
      return http.request(url, { headers, body, timeoutMs: CALL_DEADLINE_MS, maxBytes: MAX_ANSWER_BYTES, signal }).then(
        ({ status, body }) => outcomeOf(status, body === "too_large" ? undefined : parse(body.toString())),
        (error: HttpError) => (signal?.aborted ? failed("retry_later", "The call was cancelled.") : unreachable(error)),
      );
    },
    close: http.close,
  };
}
