import { execFileSync } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, readFileSync, rmSync } from "node:fs";
import { createServer } from "node:http";
import { connect } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { createServer as createTlsServer } from "node:tls";
import { onTestFinished } from "vitest";

async function listen(server) {
  const sockets = new Set();
  server.on("connection", (socket) => sockets.add(socket.on("error", () => {})));
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => {
    server.close();
    for (const socket of sockets) socket.destroy();
  });
  return server.address().port;
}

function forward(socket, port: number) {
  const onward = connect(port, "127.0.0.1");
  for (const [from, to] of [
    [socket, onward],
    [onward, socket],
  ]) {
    from.on("error", () => {}).on("close", () => to.destroy());
    from.pipe(to);
  }
}

export function selfSigned() {
  const folder = mkdtempSync(join(tmpdir(), "readgate-"));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  const [keyPath, certificatePath] = [join(folder, "key.pem"), join(folder, "cert.pem")];
  const request = "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -days 1 -subj /CN=localhost";
  const rest = ["-addext", "subjectAltName=DNS:localhost", "-keyout", keyPath, "-out", certificatePath];
  execFileSync("openssl", [...request.split(" "), ...rest], { stdio: "ignore" });
  return { key: readFileSync(keyPath), cert: readFileSync(certificatePath), certificatePath };
}

/**
 * Puts the plain server at `port` behind TLS at `origin`, and starts a proxy that tunnels to nowhere else. A process
 * trusts the certificate when `NODE_EXTRA_CA_CERTS` is `certificatePath`.
 */
export async function behindProxy(port: number, { credentials }: { credentials?: string } = {}) {
  const { certificatePath, ...pair } = selfSigned();
  const tlsPort = await listen(createTlsServer(pair, (socket) => forward(socket, port)));

  const tunnels: string[] = [];
  const seen: Buffer[] = [];
  const proxy = createServer().on("connect", ({ url, headers, rawHeaders }, socket) => {
    // The request that opens a tunnel is the only part that goes in clear.
    seen.push(Buffer.from([url, ...rawHeaders].join("\n")));
    if (credentials && headers["proxy-authorization"] !== `Basic ${btoa(credentials)}`) {
      return void socket.end("HTTP/1.1 407 Proxy Authentication Required\r\nContent-Length: 0\r\n\r\n");
    }
    tunnels.push(url);
    socket.write("HTTP/1.1 200 OK\r\n\r\n");
    forward(socket, tlsPort);
    socket.on("data", (chunk) => seen.push(chunk));
  });
  return {
    origin: `https://localhost:${tlsPort}`,
    proxyHost: `127.0.0.1:${await listen(proxy)}`,
    certificatePath,
    tunnels,
    seenByProxy: () => Buffer.concat(seen).toString("latin1"),
  };
}
