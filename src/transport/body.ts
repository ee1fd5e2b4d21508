import type { IncomingMessage } from "node:http";

/** The most that is thrown away to keep a connection usable. Past it, closing the connection is cheaper. */
const MAX_DISCARDED_BYTES = 16_000_000;

/** `json` is `undefined` when the body is not JSON in UTF-8. */
export type Body = { fits: true; json: unknown } | { fits: false };

function parse(bytes: Buffer): unknown {
  try {
    return JSON.parse(new TextDecoder("utf-8", { fatal: true }).decode(bytes));
  } catch {
    return undefined;
  }
}

/** Nothing, for a body that is too large. It is still read to its end, since the next request begins behind it. */
export async function readBytes(request: IncomingMessage, maxBytes: number): Promise<Buffer | undefined> {
  if (Number(request.headers["content-length"]) > MAX_DISCARDED_BYTES) return undefined;
  const chunks: Buffer[] = [];
  let bytes = 0;
  for await (const chunk of request.iterator({ destroyOnReturn: false })) {
    bytes += chunk.length;
    if (bytes <= maxBytes) chunks.push(chunk);
    else if (bytes > MAX_DISCARDED_BYTES) break;
  }
  return bytes > maxBytes ? undefined : Buffer.concat(chunks);
}

export async function readBody(request: IncomingMessage, maxBytes: number): Promise<Body> {
  const bytes = await readBytes(request, maxBytes);
  return bytes ? { fits: true, json: parse(bytes) } : { fits: false };
}
