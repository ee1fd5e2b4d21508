import * as z from "zod";
import { FAILURE_STATUS, type WireError, type WireResult } from "../app/wire.js";
import type { CallTool } from "../catalog/catalog.js";
import { resolveReferences } from "../catalog/host/resolve-references.js";
import { beginTurn } from "../catalog/host/turn.js";
import type { Caller } from "../catalog/tool.js";
import type { Failure } from "../domain/failure.js";

const Call = z.strictObject({ tool: z.string(), arguments: z.unknown().optional() });

export const json = (status: number, body: unknown, headers?: Record<string, string>): Response =>
  new Response(JSON.stringify(body), { status, headers: { "content-type": "application/json", ...headers } });

export const errorResponse = (status: number, error: WireError, headers?: Record<string, string>): Response =>
  json(status, { error }, { ...(error.retry_after && { "retry-after": String(error.retry_after) }), ...headers });

export const failureResponse = (
  { code, message, retryAfterSeconds }: Failure,
  status: number = FAILURE_STATUS[code],
): Response => errorResponse(status, { code, message, retry_after: retryAfterSeconds });

/** `POST /v1/tools`. `body` is `undefined` when it is not JSON. */
export async function answerCall(
  callTool: CallTool,
  caller: Caller,
  body: unknown,
  gone: AbortSignal,
): Promise<Response> {
  const call = Call.safeParse(body);
  if (!call.success) {
    const problem = body === undefined ? "is not JSON in UTF-8" : "has the wrong shape";
    const message = `The body ${problem}. Send {"tool": NAME, "arguments": {...}}.`;
    return failureResponse({ code: "invalid_arguments", message });
  }
  const outcome = await callTool(caller, call.data.tool, call.data.arguments, gone);
  if (!outcome.ok) return failureResponse(outcome.error);
  const { parts, data, images } = outcome.value;
  return json(200, {
    text: parts.join("\n\n"),
    data,
    parts: [resolveReferences.name, beginTurn.name].includes(call.data.tool) ? parts : undefined,
    images: images?.map(({ mimeType, bytes }) => ({
      mime_type: mimeType,
      data: Buffer.from(bytes).toString("base64"),
    })),
  } satisfies WireResult);
}
