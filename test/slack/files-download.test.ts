import { once } from "node:events";
import { createServer } from "node:http";
import { Readable } from "node:stream";
import { gzipSync } from "node:zlib";
import { expect, onTestFinished, test } from "vitest";
import { openHttp } from "../../src/net/http.js";
import { download, roleOfAddress } from "../../src/slack/files/download.js";
import { fault, unavailable } from "./connected.js";
import { text, unread, unreadable, withFiles } from "./files.support.js";

async function serve(handler) {
  const server = createServer(handler);
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => {
    server.close();
    server.closeAllConnections();
  });
  return `http://127.0.0.1:${server.address().port}/`;
}

async function downloadFrom(handler, timeoutMs = 20_000) {
  const url = await serve(handler);
  const http = openHttp();
  onTestFinished(http.close);
  return download(
    { apiUrl: url, token: { value: "token" }, http },
    { url, maxBytes: 1000, timeoutMs, expected: { html: false } },
  );
}

test.each([
  ["https://files.slack.com/a", "files"],
  ["https://files-origin.slack.com/a", "files"],
  ["https://files.slack-gov.com/a", "files"],
  ["https://slack.com/a", "files"],
  ["https://a.slack-edge.com/a", "cdn"],
  ["https://acme.slack.com/?redir=a", "workspace"],
  ["http://files.slack.com/a", "foreign"],
  ["https://files.slack.com:8443/a", "foreign"],
  ["https://files.slack.com.example.com/a", "foreign"],
  ["https://files.slack.com@example.com/a", "foreign"],
  ["blob:https://slack.com/a", "foreign"],
])("the address %s counts as %s", (url, role) => {
  expect(roleOfAddress(new URL(url), "https://slack.com/api/")).toBe(role);
});

test.each([
  { name: "a.txt" },
  { name: "a.pdf" },
  { name: "a.html" },
  { name: "a.txt", raw: { size: undefined } },
  { name: "a.html", raw: { size: undefined } },
])("a sign-in page in place of %j names files:read", async (seed) => {
  const { upload, open, sandbox, withdraw } = await withFiles();
  sandbox.inject({ method: "files.info", after: () => withdraw("files:read") });
  expect(await open(upload(seed))).toEqual(fault("missing_scope", { scope: "files:read" }));
});

test.each([undefined, "application/octet-stream", "text/plain"])(
  "a page of type %s and not of the file's size is the sign-in page, and an upload is itself",
  async (type) => {
    const { upload, open, read, sandbox } = await withFiles();
    const page = "\n<!DOCTYPE html><html><title>Slack</title></html>";
    sandbox.inject({ method: "download", headers: { "content-type": type } });
    expect(await open(upload({ content: page, raw: { size: 5 } }))).toEqual(
      fault("missing_scope", { scope: "files:read" }),
    );
    expect(await read(upload({ content: page }))).toEqual(text(page));
    expect(await read(upload({ raw: { size: 4 } }))).toEqual(text("Hello"));
  },
);

test("a redirect within Slack keeps the token, and a loop ends", async () => {
  const { upload, read, open, sandbox } = await withFiles();
  const id = upload({});
  const redirect = { method: "download", status: 302, headers: { location: "moved" } };
  sandbox.inject({ ...redirect, times: 2 });
  expect(await read(id)).toEqual(text("Hello"));
  sandbox.inject(redirect);
  expect(await open(id)).toEqual(unavailable("malformed"));
});

test("another host is never contacted, as a file's address or by a redirect", async () => {
  const requests = [];
  const other = await serve((request, response) => response.end(`${requests.push(request.url)}`));
  const { upload, read, sandbox } = await withFiles();
  expect(await read(upload({ raw: { url_private: other } }))).toEqual(unread("outside Slack"));
  sandbox.inject({ method: "download", status: 302, headers: { location: other } });
  expect(await read(upload({}))).toEqual(unread("outside Slack"));
  expect(requests).toEqual([]);
});

test.each([
  [{ status: 403 }, fault("missing_scope", { scope: "files:read" })],
  [{ status: 404 }, fault("unreadable", { reason: "Slack lists this file, but has no content for it." })],
  [{ status: 503 }, unavailable("server")],
  [{ status: 302 }, unavailable("malformed")],
  [{ retryAfterSeconds: 7 }, fault("rate_limited", { retryAfterSeconds: 7 })],
  [{ reset: true }, unavailable("network")],
])("a download that meets %j is a fault", async (effect, expected) => {
  const { upload, open, sandbox } = await withFiles();
  sandbox.inject({ method: "download", ...effect });
  expect(await open(upload({}))).toEqual(expected);
});

test("a file that is larger than Slack said is still capped", async () => {
  const { upload, open } = await withFiles();
  const content = Buffer.alloc(20 * 2 ** 20 + 1, "x");
  expect(await open(upload({ content, raw: { size: 5 } }))).toEqual(unreadable("20 MB"));
});

test("the cap ends an endless body, and counts bytes after decompression", async () => {
  function* endless() {
    for (;;) yield "x".repeat(100);
  }
  const tooLarge = { ok: true, value: "too_large" };
  expect(await downloadFrom((_, response) => Readable.from(endless()).pipe(response))).toEqual(tooLarge);
  const packed = gzipSync(Buffer.alloc(100_000));
  expect(await downloadFrom((_, response) => response.setHeader("content-encoding", "gzip").end(packed))).toEqual(
    tooLarge,
  );
});

test("a body that stalls or breaks off is never taken for the file", async () => {
  expect(await downloadFrom((_, response) => response.write("Hel"), 200)).toEqual(unavailable("timeout"));
  expect(await downloadFrom((_, response) => response.write("Hel", () => response.destroy()))).toEqual(
    unavailable("network"),
  );
});
