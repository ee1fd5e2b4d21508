import { setImmediate as nextTurn } from "node:timers/promises";
import { Server } from "@modelcontextprotocol/sdk/server/index.js";
import { StdioServerTransport } from "@modelcontextprotocol/sdk/server/stdio.js";
import {
  CallToolRequestSchema,
  type CallToolResult,
  CallToolResultSchema,
  CancelledNotificationSchema,
  ErrorCode,
  isJSONRPCRequest,
  ListToolsRequestSchema,
} from "@modelcontextprotocol/sdk/types.js";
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
  const server = new Server(PRODUCT, { capabilities: { tools: {} }, instructions: INSTRUCTIONS });
  server.setRequestHandler(ListToolsRequestSchema, () => ({ tools: connection.tools.map(listed) }));
  server.setRequestHandler(CallToolRequestSchema, async ({ params }, { signal }) => {
    const tool = connection.tools.find(({ name }) => name === params.name);
    const caller = tool ? await connection.callerOf(tool, params._meta ?? {}) : noSuchTool();
    return toMcp(caller.ok ? await callTool(caller.value, params.name, params.arguments, signal) : caller);
  });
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
    const error = { code: ErrorCode.InvalidRequest, message: `The request is over ${MAX_LINE_BYTES / 1e6} MB.` };
    void transport.send({ jsonrpc: "2.0", id, error });
  });
  const transport = new StdioServerTransport(lines);
  const ended = new Promise((resolve) => lines.once("end", resolve));
  await createServer((...call) => track(callTool(...call)), {
    tools: connection.tools,
    callerOf: (...request) => track(connection.callerOf(...request)),
  }).connect(transport);
  process.stdin.pipe(lines);
  await Promise.race([ended, stopped]);
  process.stdin.destroy();
  // A turn of the loop lets a request that has been read reach its next step, and so be counted.
  do await Promise.all(inFlight).then(() => nextTurn());
  while (inFlight.size > 0);
}

/** `message` is the request's parsed body, or `undefined` when that is not JSON. */
type McpHandler = (request: Request, message: unknown, caller: Caller, gone: AbortSignal) => Promise<Response>;

/** Stateless Streamable HTTP: each request gets a server of its own, and one JSON answer. */
export async function openMcpHandler(callTool: CallTool): Promise<McpHandler> {
  const http = await import("@modelcontextprotocol/sdk/server/webStandardStreamableHttp.js");
  const cancellable = new Set<{ key: string; id: string | number; controller: AbortController }>();

  /**
   * A cancellation comes in a request of its own, and names its call by an id that only one client keeps apart. So it
   * is obeyed for a run key, which is one agent's, and not for a host key, which many clients may share.
   */
  function cancel(key: string, message: unknown): void {
    const requestId = CancelledNotificationSchema.safeParse(message).data?.params.requestId;
    const [call, ...others] = [...cancellable].filter((call) => call.key === key && call.id === requestId);
    if (others.length === 0) call?.controller.abort();
  }

  return async (request, message, caller, gone) => {
    // A batch would run many calls on one place in flight. MCP dropped batches in its revision 2025-06-18.
    if (Array.isArray(message)) {
      const error = { code: ErrorCode.InvalidRequest, message: "Batches are not served. Send one message a request." };
      return Response.json({ jsonrpc: "2.0", id: null, error }, { status: 400 });
    }
    const controller = new AbortController();
    gone.addEventListener("abort", () => controller.abort());
    if (gone.aborted) controller.abort();
    const call = caller.role === "agent" &&
      isJSONRPCRequest(message) && { key: caller.key, id: message.id, controller };
    if (call) cancellable.add(call);
    else if (caller.role === "agent") cancel(caller.key, message);

    const server = createServer((who, name, args) => callTool(who, name, args, controller.signal), boundTo(caller));
    const transport = new http.WebStandardStreamableHTTPServerTransport({ enableJsonResponse: true });
    try {
      await server.connect(transport);
      return await transport.handleRequest(request, { parsedBody: message ?? null });
    } finally {
      if (call) cancellable.delete(call);
      await server.close();
    }
  };
}

/** The reply that fails `message`, if that is a tool call. */
export const failedCall = (message: unknown, failure: Failure): object | undefined =>
  isJSONRPCRequest(message) && message.method === "tools/call"
    ? { jsonrpc: "2.0", id: message.id, result: toMcp(fail(failure)) }
    : undefined;

export interface McpClient {
  call(name: string, args: Record<string, unknown>, _meta: Record<string, unknown>): Promise<CallToolResult>;
  close(): Promise<void>;
}

/** Starts a server as any MCP host would. */
export async function startClient(command: string, args: string[], env: Record<string, string>): Promise<McpClient> {
  const { Client } = await import("@modelcontextprotocol/sdk/client/index.js");
  const { StdioClientTransport } = await import("@modelcontextprotocol/sdk/client/stdio.js");
  const client = new Client(PRODUCT);
  await client.connect(new StdioClientTransport({ command, args, env }));
  return {
    call: async (name, args, _meta) =>
      CallToolResultSchema.parse(await client.callTool({ name, arguments: args, _meta })),
    close: () => client.close(),
  };
}
