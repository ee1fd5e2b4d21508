import type { IncomingMessage } from "node:http";
import { fail, ok, type Result } from "../domain/result.js";

const MAX_BODY_BYTES = 1_000_000;

export interface Reply {
  status: number;
  headers: Record<string, string | undefined>;
  body: string | Uint8Array;
}

export const jsonReply = (body: object, status = 200, headers: Reply["headers"] = {}): Reply => ({
  status,
  headers: { "content-type": "application/json; charset=utf-8", ...headers },
  body: JSON.stringify(body),
});

export const pageReply = (status: number, title: string, headers: Reply["headers"] = {}): Reply => ({
  status,
  headers: { "content-type": "text/html; charset=utf-8", ...headers },
  body: `<!DOCTYPE html><html><head><title>${title}</title></head><body>${title}</body></html>`,
});

function jsonParams(text: string): Result<[string, string][], string> {
  try {
    const body: unknown = JSON.parse(text);
    if (typeof body !== "object" || body === null || Array.isArray(body)) return fail("json_not_object");
    const given = Object.entries(body).filter(([, value]) => value !== null);
    return ok(given.map(([name, value]) => [name, typeof value === "string" ? value : JSON.stringify(value)]));
  } catch {
    return fail("invalid_json");
  }
}

/** The query's and the body's parameters, or Slack's error code. */
export async function readParams(request: IncomingMessage, url: URL): Promise<Result<Record<string, string>, string>> {
  const chunks: Buffer[] = [];
  let sizeBytes = 0;
  for await (const chunk of request) {
    sizeBytes += chunk.length;
    if (sizeBytes <= MAX_BODY_BYTES) chunks.push(chunk);
  }
  if (sizeBytes > MAX_BODY_BYTES) return fail("request_too_large");
  const text = Buffer.concat(chunks).toString();
  const isJson = text !== "" && request.headers["content-type"]?.startsWith("application/json");
  const body = isJson ? jsonParams(text) : ok([...new URLSearchParams(text)]);
  return body.ok ? ok(Object.fromEntries([...url.searchParams, ...body.value])) : body;
}
