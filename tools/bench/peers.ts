import { execFileSync } from "node:child_process";
import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { createSecureContext, TLSSocket } from "node:tls";
import { fileURLToPath } from "node:url";
import { BOT_SCOPES } from "../../src/sandbox/index.js";
import type { Stage, ThreadReader } from "./stage.js";

const FOLDER = fileURLToPath(new URL("peers/", import.meta.url));
const GO_PACKAGE = `slack-mcp-server-linux-${process.arch === "x64" ? "amd64" : process.arch}`;
/** The lock file holds the Go binary for x64 Linux alone, and `npm ci` wants every platform's. */
const INSTALL = ["install", "--no-save", "--ignore-scripts"];

/** Starts a peer. `home` is where it may keep a cache. */
export type StartPeer = (home?: string) => Promise<ThreadReader>;

function installed(path: string): string {
  const file = join(FOLDER, "node_modules", path);
  if (!existsSync(file)) execFileSync("npm", INSTALL, { cwd: FOLDER, stdio: ["ignore", 2, 2] });
  return file;
}

/** Makes the sandbox a proxy that answers every tunnel itself. Returns the certificate to trust. */
function endTunnels({ sandbox: { server }, folder }: Stage): string {
  const where = folder();
  const [key, cert] = [join(where, "key.pem"), join(where, "cert.pem")];
  const subject = ["-subj", "/CN=sandbox", "-addext", "subjectAltName=DNS:slack.com,DNS:*.slack.com"];
  const request = ["req", "-x509", "-newkey", "rsa:2048", "-nodes", "-days", "1", "-keyout", key, "-out", cert];
  execFileSync("openssl", [...request, ...subject], { stdio: "pipe" });
  const secureContext = createSecureContext({ key: readFileSync(key), cert: readFileSync(cert) });
  server.on("connect", (_request, socket) => {
    socket.write("HTTP/1.1 200 OK\r\n\r\n");
    server.emit("connection", new TLSSocket(socket, { isServer: true, secureContext }));
  });
  return cert;
}

/**
 * `slack-mcp-server`, without its Node launcher. It has no address setting, so its first call takes a TLS tunnel.
 * Then it goes where auth.test told it to: to the sandbox, in plain HTTP and with no hop between, as readgate does.
 */
export function goPeer(stage: Stage): StartPeer {
  const binary = installed(`${GO_PACKAGE}/bin/${GO_PACKAGE}`);
  const { origin } = new URL(stage.sandbox.apiUrl);
  const token = stage.sandbox.workspace.addToken({
    user: "U0BOT",
    scopes: [...BOT_SCOPES],
    raw: { url: `${origin}/` },
  });
  const env = {
    SLACK_MCP_XOXB_TOKEN: token,
    SLACK_MCP_PROXY: origin,
    HTTPS_PROXY: origin,
    HTTP_PROXY: origin,
    SLACK_MCP_SERVER_CA: endTunnels(stage),
    SLACK_MCP_LOG_LEVEL: "error",
  };
  return async (home = stage.folder()) => {
    const server = await stage.start(binary, ["--transport", "stdio"], { ...env, HOME: home });
    return {
      ...server,
      thread: async ({ channel, ts }) =>
        (await server.call("conversations_replies", { channel_id: channel, thread_ts: ts, limit: "50" })).text,
      history: async (channel) =>
        (await server.call("conversations_history", { channel_id: channel, limit: "50" })).text,
    };
  };
}

/** `@modelcontextprotocol/server-slack`. */
export function referencePeer(stage: Stage): StartPeer {
  const args = [
    "--import",
    join(FOLDER, "redirect.mjs"),
    installed("@modelcontextprotocol/server-slack/dist/index.js"),
  ];
  const { botToken, apiUrl, workspace } = stage.sandbox;
  const env = { SLACK_BOT_TOKEN: botToken, SLACK_TEAM_ID: workspace.team.id, SANDBOX_API_URL: apiUrl };
  return async () => {
    const server = await stage.start(process.execPath, args, env);
    return {
      ...server,
      thread: async ({ channel, ts }) =>
        (await server.call("slack_get_thread_replies", { channel_id: channel, thread_ts: ts })).text,
      history: async (channel) =>
        (await server.call("slack_get_channel_history", { channel_id: channel, limit: 50 })).text,
    };
  };
}
