import type { ToolResult } from "../catalog/tool.js";
import { type Failed, type FailureCode, failed, type Outcome } from "../domain/failure.js";
import { fail, ok } from "../domain/result.js";
import {
  BEARER,
  FAILURE_STATUS,
  MAX_REQUEST_BYTES,
  TOO_LARGE,
  TOOLS_PATH,
  type WireError,
  type WireResult,
} from "./wire.js";

const DEADLINE_MS = 120_000;

type Body = Partial<WireResult & { error: WireError }> | null | undefined;

const isFailure = (code: string): code is FailureCode => Object.hasOwn(FAILURE_STATUS, code);

const unknownKey = (): Failed => failed("run_ended", "The readgate server does not know this key.");

/** Never the error's own message, which can repeat the URL or a header. */
function unreachable(error: unknown): Failed {
  const { name, cause } = error as Error & { cause?: NodeJS.ErrnoException };
  if (name === "TimeoutError") {
    return failed("retry_later", `The readgate server did not answer within ${DEADLINE_MS / 1000} s.`);
  }
  return failed("retry_later", `The readgate server cannot be reached (${cause?.code ?? "unusable address"}).`);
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

/** Calls a tool of the `readgate serve` at `url`, which may end in a proxy's path. It rejects only if `args` is not JSON. */
export async function callBridge(
  url: string,
  bearer: string,
  tool: string,
  args: unknown,
): Promise<Outcome<ToolResult>> {
  if (!BEARER.test(bearer)) return unknownKey();
  const body = JSON.stringify({ tool, arguments: args });
  if (Buffer.byteLength(body) > MAX_REQUEST_BYTES) return failed("invalid_arguments", TOO_LARGE);
  try {
    const response = await fetch(url.replace(/\/?$/, TOOLS_PATH), {
      method: "POST",
      headers: { authorization: `Bearer ${bearer}`, "content-type": "application/json" },
      body,
      redirect: "manual",
      signal: AbortSignal.timeout(DEADLINE_MS),
    });
    return outcomeOf(response.status, parse(await response.text()));
  } catch (error) {
    return unreachable(error);
  }
}
