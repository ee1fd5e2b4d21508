import { once } from "node:events";
import { createServer, type IncomingMessage, type Server } from "node:http";
import type { AddressInfo } from "node:net";
import { setTimeout as sleep } from "node:timers/promises";
import { SetupError } from "../domain/result.js";
import { answerDownload, answerMethod, type Unchecked } from "./api/answer.js";
import type { MethodOptions, Params } from "./api/request.js";
import { type Call, Faults, type InjectedFault, rewritten } from "./faults.js";
import { type LimitOptions, Limits } from "./limits.js";
import { AUTHORIZE_PATH, OAUTH_ACCESS, OAuth } from "./oauth.js";
import { latencyTail } from "./random.js";
import { sampleWorkspace } from "./sample.js";
import { jsonReply, pageReply, type Reply, readParams } from "./wire.js";
import { ACCOUNT_TOKEN, BOT_TOKEN } from "./workspace/empty.js";
import type { Workspace } from "./workspace/workspace.js";

const LOOPBACK = "127.0.0.1";
const DOWNLOAD = "download";
/** Longer than any client keeps an idle connection, so that the sandbox never closes one just as it is reused. */
const KEEP_ALIVE_MS = 600_000;

export interface SandboxOptions extends LimitOptions, MethodOptions {
  /** The sample, by default. */
  workspace?: Workspace;
  /** A free one, by default. */
  port?: number;
  /** Added to every call. */
  latencyMs?: number;
  /** Adds a log-normal delay to every call: a median of 150 ms, and 2% over 1.5 s. */
  latencyTail?: boolean;
  /** Picks the tail's delays. 1 by default. */
  seed?: number;
  /** `calls` keeps this many of the newest: 10,000 by default, and 0 turns it off. */
  maxCalls?: number;
}

/** A workspace, and the tokens of the app's installation in it. */
export interface InstalledApp {
  botToken: string;
  accountToken: string;
  workspace: Workspace;
}

export interface Sandbox extends InstalledApp {
  /** Ends in `/api/`. */
  apiUrl: string;
  /** For a client that can reach it only as a proxy. */
  server: Server;
  /** Oldest first. Set its length to 0 to start afresh. */
  calls: Call[];
  /** Serves another workspace at the same address, with new tokens and limits of its own. */
  addWorkspace(workspace: Workspace): InstalledApp;
  /** Returns a function that withdraws the fault. */
  inject(fault: InjectedFault): () => void;
  clearFaults(): void;
  close(): Promise<void>;
}

/** Every workspace starts with the same two tokens, so a further one must exchange them for its own. */
function install(workspace: Workspace): InstalledApp {
  const exchange = (token: string): string => {
    const successor = workspace.addToken({ ...workspace.token(token), token: `${token}-${workspace.team.id}` });
    workspace.tokens.delete(token);
    return successor;
  };
  return { workspace, botToken: exchange(BOT_TOKEN), accountToken: exchange(ACCOUNT_TOKEN) };
}

/** The token picks the workspace. When several hold an organisation's token, the call's arguments pick among them. */
function workspaceFor(workspaces: Workspace[], token: string, params: Params): Workspace | undefined {
  const holders = workspaces.filter(({ tokens }) => tokens.has(token));
  return (
    holders.find(({ team }) => team.id === params.team_id) ??
    holders.find(
      ({ conversations, users }) => conversations.has(params.channel ?? "") || users.has(params.user ?? ""),
    ) ??
    holders[0]
  );
}

function downloadReply(request: Unchecked, path: string): Reply {
  const answer = answerDownload(request, path);
  if (answer === "sign_in") return pageReply(302, "Found", { location: `/?redir=${encodeURIComponent(path)}` });
  if (answer === "missing") return pageReply(404, "Not found");
  return { status: 200, headers: { "content-type": answer.mimetype }, body: answer.bytes };
}

function replyTo(call: Call, fault: InjectedFault, request: Unchecked, path: string, oauth: OAuth): Reply {
  const retryAfterSeconds = fault.retryAfterSeconds ?? call.retryAfterSeconds;
  if (retryAfterSeconds !== undefined) {
    return jsonReply({ ok: false, error: "ratelimited" }, 429, { "retry-after": String(retryAfterSeconds) });
  }
  if (fault.status !== undefined) return pageReply(fault.status, "Server error");
  if (fault.error === undefined && call.method === DOWNLOAD) return downloadReply(request, path);
  if (fault.error === undefined && call.method === OAUTH_ACCESS) return jsonReply(oauth.access(call.params));
  const { body, scopes } = answerMethod(call.method, request);
  const json = JSON.stringify(fault.error === undefined ? body : { ok: false, error: fault.error });
  return { ...jsonReply({}, 200, { "x-oauth-scopes": scopes?.join(",") }), body: rewritten(json, fault, call) };
}

async function listen(server: Server, port: number): Promise<string> {
  try {
    await once(server.listen(port, LOOPBACK), "listening");
  } catch (cause) {
    const { code } = cause as NodeJS.ErrnoException;
    throw new SetupError(`The sandbox cannot listen on port ${port} (${code}). Choose another port.`, { cause });
  }
  return `http://${LOOPBACK}:${(server.address() as AddressInfo).port}`;
}

/** Serves a workspace as Slack's Web API would, on loopback. */
export async function startSandbox(options: SandboxOptions = {}): Promise<Sandbox> {
  const { workspace: first = sampleWorkspace(), port = 0, latencyMs = 0, maxCalls = 10_000 } = options;
  const workspaces = [first];
  const limits = new Limits(options);
  const tailMs = options.latencyTail ? latencyTail(options.seed ?? 1) : () => 0;
  const calls: Call[] = [];
  const faults = new Faults();
  const oauth = new OAuth(workspaces);
  const server = createServer({ keepAliveTimeout: KEEP_ALIVE_MS });
  const origin = await listen(server, port);

  async function serve(incoming: IncomingMessage): Promise<Reply | undefined> {
    const atMs = performance.now();
    const url = new URL(incoming.url ?? "/", origin);
    if (url.pathname === "/") return pageReply(200, "Sign in | Slack");
    if (url.pathname === AUTHORIZE_PATH) {
      const form = await readParams(incoming, url);
      return oauth.authorize(incoming.method, form.ok ? form.value : {});
    }
    const file = /^\/files-(?:pri|tmb)\/[^/-]+-([^/]+)\//.exec(url.pathname)?.[1];
    const method = file ? DOWNLOAD : /^\/api\/([^/]+)$/.exec(url.pathname)?.[1];
    if (method === undefined) return pageReply(404, "Not found");
    const given = await readParams(incoming, url);
    if (!given.ok) return jsonReply({ ok: false, error: given.error });

    // A download takes its token from the header alone.
    const { token: tokenParam, ...params }: Record<string, string> = file ? { file } : given.value;
    const token = /^Bearer (.+)$/i.exec(incoming.headers.authorization ?? "")?.[1] ?? tokenParam;
    const workspace = workspaceFor(workspaces, token ?? "", params) ?? first;
    const call: Call = { method, params, token, identity: workspace.tokens.get(token ?? "")?.user, atMs };
    const retryAfterSeconds = limits.retryAfterSeconds(workspace.team.id, method);
    if (retryAfterSeconds !== undefined) call.retryAfterSeconds = retryAfterSeconds;
    if (calls.push(call) > maxCalls) calls.shift();

    const fault = faults.take(call);
    await fault.before?.(call);
    const waitMs = latencyMs + tailMs() + (fault.delayMs ?? 0);
    if (waitMs > 0) await sleep(waitMs, undefined, { ref: false });
    if (fault.reset) incoming.socket.destroy();
    if (fault.hang || fault.reset) return undefined;
    const maxPageSize = Math.min(options.maxPageSize ?? Number.POSITIVE_INFINITY, limits.maxPageSize(method));
    const request = { ...options, workspace, token, params, origin, maxPageSize };
    const reply = replyTo(call, fault, request, url.pathname, oauth);
    await fault.after?.(call);
    return { ...reply, headers: { ...reply.headers, ...fault.headers } };
  }

  server.on("request", async (incoming, response) => {
    try {
      const reply = await serve(incoming);
      if (!reply) return;
      for (const [name, value] of Object.entries(reply.headers)) {
        if (value !== undefined) response.setHeader(name, value);
      }
      response.statusCode = reply.status;
      response.end(reply.body);
    } catch (error) {
      response.writeHead(500, { "content-type": "text/plain" }).end(`The sandbox failed: ${error}`);
    }
  });

  return {
    apiUrl: `${origin}/api/`,
    botToken: BOT_TOKEN,
    accountToken: ACCOUNT_TOKEN,
    workspace: first,
    server,
    calls,
    addWorkspace(workspace) {
      workspaces.push(workspace);
      return install(workspace);
    },
    inject: (fault) => faults.add(fault),
    clearFaults: () => faults.clear(),
    close: () =>
      new Promise((resolve) => {
        server.close(() => resolve());
        server.closeAllConnections();
      }),
  };
}
