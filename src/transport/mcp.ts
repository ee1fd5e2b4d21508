import { setImmediate as nextTurn } from "node:timers/promises";
import {
  type CallToolResult,
  createMcpHandler,
  isJSONRPCNotification,
  isJSONRPCRequest,
  isLegacyRequest,
  PROTOCOL_VERSION_META_KEY,
  ProtocolErrorCode,
  Server,
  type Tool,
  WebStandardStreamableHTTPServerTransport,
} from "@modelcontextprotocol/server";
import { StdioServerTransport, serveStdio as serveEveryRevision } from "@modelcontextprotocol/server/stdio";
import type { CallTool } from "../catalog/catalog.js";
import { listed } from "../catalog/listing.js";
import { type Caller, noSuchTool, type ToolResult } from "../catalog/tool.js";
import type { Failure, Outcome } from "../domain/failure.js";
import { INSTRUCTIONS } from "../domain/instructions.js";
import { PRODUCT } from "../domain/product.js";
import { fail } from "../domain/result.js";
import { boundTo, type Connection } from "./connection.js";
import { BoundedLines, MAX_LINE_BYTES } from "./lines.js";

function toMcp(outcome: Outcome<ToolResult>): CallToolResult {
  if (!outcome.ok) {
    const { code, message, retryAfterSeconds } = outcome.error;
    const _meta = { "readgate/error": code, ...(retryAfterSeconds && { "readgate/retry_after": retryAfterSeconds }) };
    return { content: [{ type: "text", text: message }], isError: true, _meta };
  }
  const { parts, images = [], data } = outcome.value;
  return {
    content: [
      ...parts.map((text) => ({ type: "text", text }) as const),
      ...images.map(
        ({ mimeType, bytes }) => ({ type: "image", mimeType, data: Buffer.from(bytes).toString("base64") }) as const,
      ),
    ],
    ...(data && { structuredContent: data }),
  };
}

function createServer(callTool: CallTool, connection: Connection): Server {
  const capabilities = { tools: {}, resources: {}, prompts: {} };
  const instructions = connection.note ? `${INSTRUCTIONS} ${connection.note}` : INSTRUCTIONS;
  const server = new Server(PRODUCT, { capabilities, instructions });
  server.setRequestHandler("tools/list", () => ({ tools: connection.tools.map(listed) as Tool[] }));
  server.setRequestHandler("tools/call", async ({ params }, { mcpReq }) => {
    const tool = connection.tools.find(({ name }) => name === params.name);
    const caller = tool ? await connection.callerOf(tool, params._meta ?? {}) : noSuchTool();
    return toMcp(caller.ok ? await callTool(caller.value, params.name, params.arguments, mcpReq.signal) : caller);
  });
  // Some clients ask for these whatever the server offers, and take "no such method" for a broken server.
  server.setRequestHandler("resources/list", () => ({ resources: [] }));
  server.setRequestHandler("resources/templates/list", () => ({ resourceTemplates: [] }));
  server.setRequestHandler("prompts/list", () => ({ prompts: [] }));
  return server;
}

/** Serves until stdin ends or `stopped` resolves, and then until the calls in flight are answered. */
export async function serveStdio(callTool: CallTool, connection: Connection, stopped: Promise<void>): Promise<void> {
  const inFlight = new Set<Promise<unknown>>();
  const track = <T>(work: T | Promise<T>): Promise<T> => {
    const tracked = Promise.resolve(work).finally(() => inFlight.delete(tracked));
    inFlight.add(tracked);
    return tracked;
  };
  const lines = new BoundedLines((id) => {
    const error = {
      code: ProtocolErrorCode.InvalidRequest,
      message: `The request is over ${MAX_LINE_BYTES / 1e6} MB.`,
    };
    void transport.send({ jsonrpc: "2.0", id, error });
  });
  const transport = new StdioServerTransport(lines);
  const ended = new Promise((resolve) => process.stdin.once("end", resolve));
  const tracked: Connection = { ...connection, callerOf: (...request) => track(connection.callerOf(...request)) };
  serveEveryRevision(() => createServer((...call) => track(callTool(...call)), tracked), { transport });
  // The SDK is not told that the input has ended, because it would drop the calls that are still in flight.
  process.stdin.pipe(lines, { end: false });
  await Promise.race([ended, stopped]);
  process.stdin.destroy();
  // A turn of the loop lets a request that has been read reach its next step, and so be counted.
  do await Promise.all(inFlight).then(() => nextTurn());
  while (inFlight.size > 0);
}

const badRequest = (code: number, message: string): Response =>
  Response.json({ jsonrpc: "2.0", id: null, error: { code, message } }, { status: 400 });

/** Answers one request in the revision that it speaks. */
async function exchange(server: Server, request: Request, parsedBody: unknown): Promise<Response> {
  if (!(await isLegacyRequest(request, parsedBody)))
    return createMcpHandler(() => server).fetch(request, { parsedBody });
  // Left to itself, the SDK would answer a client from before revision 2026-07-28 with an event stream.
  const transport = new WebStandardStreamableHTTPServerTransport({ enableJsonResponse: true });
  await server.connect(transport);
  return transport.handleRequest(request, { parsedBody });
}

/** `message` is the request's parsed body, or `undefined` when that is not JSON. */
type McpHandler = (
  request: Request,
  message: unknown,
  caller: Caller,
  gone: AbortSignal,
  note?: string,
) => Promise<Response>;

/** Stateless Streamable HTTP: each request gets a server of its own, and one JSON answer. */
export function openMcpHandler(
  callTool: CallTool,
  toolsFor: (role: Caller["role"]) => Connection["tools"],
): McpHandler {
  const cancellable = new Set<{ key: string; id: string | number; controller: AbortController }>();

  /**
   * A cancellation comes in a request of its own, and names its call by an id that only one client keeps apart. So it
   * is obeyed for a run key, which is one agent's, and not for a host key, which many clients may share.
   */
  function cancel(key: string, message: unknown): void {
    if (!isJSONRPCNotification(message) || message.method !== "notifications/cancelled") return;
    const requestId = message.params?.requestId;
    const [call, ...others] = [...cancellable].filter((call) => call.key === key && call.id === requestId);
    if (others.length === 0) call?.controller.abort();
  }

  return async (request, message, caller, gone, note) => {
    if (message === undefined) return badRequest(ProtocolErrorCode.ParseError, "The body is not JSON in UTF-8.");
    // A batch would run many calls on one place in flight. MCP dropped batches in its revision 2025-06-18.
    if (Array.isArray(message))
      return badRequest(ProtocolErrorCode.InvalidRequest, "Batches are not served. Send one message a request.");
    const controller = new AbortController();
    gone.addEventListener("abort", () => controller.abort());
    if (gone.aborted) controller.abort();
    const call = caller.role === "agent" &&
      isJSONRPCRequest(message) && { key: caller.key, id: message.id, controller };
    if (call) cancellable.add(call);
    else if (caller.role === "agent") cancel(caller.key, message);

    const server = createServer((who, name, args) => callTool(who, name, args, controller.signal), {
      ...boundTo(caller, toolsFor(caller.role)),
      note,
    });
    try {
      return await exchange(server, request, message);
    } finally {
      if (call) cancellable.delete(call);
      await server.close();
    }
  };
}

/** The reply that fails `message`, if that is a tool call. */
export function failedCall(message: unknown, failure: Failure): object | undefined {
  if (!isJSONRPCRequest(message) || message.method !== "tools/call") return undefined;
  // From revision 2026-07-28 on, a request names its revision and a result names its type.
  const typed = message.params?._meta?.[PROTOCOL_VERSION_META_KEY] !== undefined && { resultType: "complete" };
  return { jsonrpc: "2.0", id: message.id, result: { ...toMcp(fail(failure)), ...typed } };
}
