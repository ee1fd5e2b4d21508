import { writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { Client as ClientV2, StreamableHTTPClientTransport as HttpV2 } from "@modelcontextprotocol/client";
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StreamableHTTPClientTransport } from "@modelcontextprotocol/sdk/client/streamableHttp.js";
import { expect, onTestFinished, test } from "vitest";
import { readClientsFile } from "../../src/app/sign-in-clients.js";
import { SAMPLE } from "../../src/sandbox/index.js";
import { replica } from "../http/support.js";
import { readgate } from "../support/command.js";
import { sqlite } from "../support/stores.js";
import { CLAUDE, PUBLIC, withSignIn } from "./support.js";

const INFO = { name: "test", version: "1" };
const THREAD = { link: SAMPLE.thread.link };

test.each([
  ["v1", () => new Client(INFO), StreamableHTTPClientTransport],
  ["2026-07-28", () => new ClientV2(INFO, { versionNegotiation: { mode: { pin: "2026-07-28" } } }), HttpV2],
])("the SDK's %s client finds the server, registers, signs in, reads and refreshes", async (_name, newClient, Http) => {
  const site = await withSignIn();
  const redirectUrl = "http://127.0.0.1:49152/back";
  const kept = {};
  const keeps = (name: string) => ({
    [name]: () => kept[name],
    [`save${name[0].toUpperCase()}${name.slice(1)}`]: (value) => void Object.assign(kept, { [name]: value }),
  });
  const authProvider = {
    redirectUrl,
    clientMetadata: {
      client_name: "SDK",
      redirect_uris: [redirectUrl],
      token_endpoint_auth_method: "client_secret_post",
    },
    ...Object.assign({}, ...["clientInformation", "tokens", "codeVerifier", "discoveryState"].map(keeps)),
    redirectToAuthorization: (url: URL) => void Object.assign(kept, { url }),
  };
  const transport = () =>
    new Http(new URL(`${PUBLIC}/mcp`), {
      authProvider,
      fetch: (url, init) => fetch(String(url).replace(PUBLIC, site.server.url), init),
    });

  const first = transport();
  await expect(newClient().connect(first)).rejects.toThrow(/unauthorized/i);
  const { searchParams } = (await site.consent(kept.url.href)).next;
  await first.finishAuth(searchParams.get("code"), searchParams.get("iss"));
  const client = newClient();
  await client.connect(transport());
  onTestFinished(() => client.close());
  const read = async () => (await client.callTool({ name: "slack_thread", arguments: THREAD })).content[0].text;
  expect(await read()).toContain("ship the cache");

  const { refresh_token } = kept.tokens;
  kept.tokens.access_token = "rga_expired";
  expect(await read()).toContain("ship the cache");
  expect(kept.tokens.refresh_token).not.toBe(refresh_token);
});

const CURSOR = [
  "cursor://anysphere.cursor-mcp/oauth/callback",
  "https://www.cursor.com/agents/mcp/oauth/callback",
  "http://localhost:8787/callback",
];
const CHATGPT = "https://chatgpt.com/connector_platform_oauth_redirect";
const VS_CODE = "https://vscode.dev/oauth/client-metadata.json";
const OFFLINE = "slack:read offline_access";

/** What each app is reported to send: its registration, if it makes one, and how its request differs. */
const REPLAYS = [
  ["Claude (claude.ai)", undefined, {}],
  [
    "claudeai (claude.ai)",
    {
      client_name: "claudeai",
      redirect_uris: [CLAUDE.redirect_uri],
      token_endpoint_auth_method: "client_secret_post",
      grant_types: ["authorization_code", "refresh_token", "urn:ietf:params:oauth:grant-type:jwt-bearer"],
      scope: "claudeai",
    },
    { scope: "claudeai" },
  ],
  [
    "Claude Code (localhost)",
    undefined,
    {
      client_id: "https://claude.ai/oauth/claude-code-client-metadata",
      redirect_uri: "http://localhost:51234/callback",
      scope: OFFLINE,
      prompt: "consent",
    },
  ],
  ["ChatGPT (chatgpt.com)", undefined, { client_id: "https://chatgpt.com/oauth/client.json", redirect_uri: CHATGPT }],
  [
    "ChatGPT (chatgpt.com)",
    { client_name: "ChatGPT", redirect_uris: [CHATGPT] },
    { redirect_uri: CHATGPT, scope: "openid email" },
  ],
  [
    "Codex (127.0.0.1)",
    undefined,
    {
      client_id: "https://chatgpt.com/oauth/codex/client.json",
      redirect_uri: "http://127.0.0.1:40001/callback",
      scope: OFFLINE,
    },
  ],
  ["Visual Studio Code (127.0.0.1)", undefined, { client_id: VS_CODE, redirect_uri: "http://127.0.0.1:33418/" }],
  ["Visual Studio Code (vscode.dev)", undefined, { client_id: VS_CODE, redirect_uri: "https://vscode.dev/redirect" }],
  ["Cursor (anysphere.cursor-mcp)", { client_name: "Cursor", redirect_uris: CURSOR }, { redirect_uri: CURSOR[0] }],
  ["Cursor (www.cursor.com)", { client_name: "Cursor", redirect_uris: CURSOR }, { redirect_uri: CURSOR[1] }],
  [
    "Cursor (localhost)",
    { client_name: "Cursor", redirect_uris: CURSOR },
    { redirect_uri: CURSOR[2], scope: "", resource: "" },
  ],
] as const;

test("each app's requests, replayed, sign in, refresh and read under its own name in the audit trail", async () => {
  const site = await withSignIn();
  for (const [label, registration, query] of REPLAYS) {
    const registered = registration && (await site.register(registration));
    if (registered)
      expect(registered, label).toMatchObject({ status: 201, json: { token_endpoint_auth_method: "none" } });
    const { back, tokens, refresh } = await site.signIn({
      query: { ...query, ...(registered && { client_id: registered.json.client_id }) },
    });
    expect(back.href.split("?")[0], label).toBe(query.redirect_uri ?? CLAUDE.redirect_uri);
    expect(Object.fromEntries(back.searchParams), label).toEqual({
      code: expect.any(String),
      state: "xyz",
      iss: PUBLIC,
    });
    expect(tokens, label).toEqual({
      token_type: "Bearer",
      access_token: expect.stringMatching(/^rga_/),
      refresh_token: expect.stringMatching(/^rgr_/),
      expires_in: 8 * 3600,
      scope: "slack:read",
    });
    const { json } = await refresh(tokens.refresh_token, { scope: query.scope === OFFLINE ? OFFLINE : "" });
    expect((await site.read(json.access_token, "slack_thread", THREAD)).text, label).toContain("ship the cache");
  }
  const rows = (await readgate(["audit", "--json"], site.env)).stdout
    .trim()
    .split("\n")
    .map((line) => JSON.parse(line));
  expect(rows).toMatchObject(REPLAYS.map(([host]) => ({ host, requester: "U0DANA", destination: "direct" })));
});

test("a client without a token is told where to sign in, and the metadata agrees", async () => {
  const { request, mcp } = await withSignIn();
  const address = `${PUBLIC}/.well-known/oauth-protected-resource`;
  const challenge = `Bearer resource_metadata="${address}/mcp", scope="slack:read"`;
  const answers = [
    await request(`${PUBLIC}/mcp`),
    await mcp(undefined, {}),
    await mcp("rga_x", {}),
    await mcp("xoxp-1", {}),
  ];
  const invalid = [401, `${challenge}, error="invalid_token"`];
  expect(answers.map(({ status, headers }) => [status, headers["www-authenticate"]])).toEqual([
    [401, challenge],
    [401, challenge],
    invalid,
    invalid,
  ]);
  const resource = { resource: `${PUBLIC}/mcp`, authorization_servers: [PUBLIC], scopes_supported: ["slack:read"] };
  expect([(await request(address)).json, (await request(`${address}/mcp`)).json]).toEqual([resource, resource]);
  expect((await request(`${PUBLIC}/.well-known/oauth-authorization-server`)).json).toMatchObject({
    issuer: PUBLIC,
    code_challenge_methods_supported: ["S256"],
    authorization_response_iss_parameter_supported: true,
    client_id_metadata_document_supported: true,
  });
});

test("a foreign redirect can be neither registered nor asked for, and nobody is sent there", async () => {
  const { register, authorization, browser } = await withSignIn();
  for (const uri of [
    "https://evil.example/callback",
    `${CLAUDE.redirect_uri}/../../evil`,
    "http://localhost.evil.example/",
    "http://localhost@evil.example/",
    "http://localhost/\nhttps://evil.example/",
    "javascript:alert(1)",
  ]) {
    expect((await register({ redirect_uris: [CURSOR[2], uri] })).json.error, uri).toBe("invalid_redirect_uri");
    const forged = `registered.${Buffer.from(`Claude\n${uri}`).toString("base64url")}`;
    for (const client_id of [CLAUDE.client_id, forged, "https://evil.example/client.json"]) {
      const page = await browser().go(authorization({ client_id, redirect_uri: uri }).url);
      expect([page.status, page.next, page.title], uri).toEqual([400, undefined, "This app cannot sign in here"]);
    }
  }
});

test("a registration that is not one is refused, and none is stored", async () => {
  const { register } = await withSignIn();
  const long = { redirect_uris: [`http://localhost/${"a".repeat(2_000)}`] };
  for (const body of ["{", [], {}, { redirect_uris: [] }, { redirect_uris: CURSOR, client_name: 7 }, long])
    expect(await register(body)).toMatchObject({ status: 400, json: { error: "invalid_client_metadata" } });
  expect((await register({ redirect_uris: CURSOR, logo_uri: "a".repeat(20_000) })).status).toBe(413);
});

async function fileWith(content: string | Buffer) {
  const path = join(dirname(await sqlite.fresh()), "clients.json");
  writeFileSync(path, content);
  return path;
}

test("the manager's file adds clients and redirects, and taking one out stops its refresh", async () => {
  const own = { client_id: "wiki", client_name: "Wiki", redirect_uris: ["https://wiki.example/back"], logo_uri: "x" };
  const json = JSON.stringify({ clients: [own], redirect_uris: ["https://agents.example/back"] }, null, 2);
  const path = await fileWith(Buffer.from(`\ufeff${json.replaceAll("\n", "\r\n")}`, "utf16le"));
  const site = await withSignIn({ env: { READGATE_SIGN_IN_CLIENTS: path } });
  const { client_id } = (await site.register({ redirect_uris: ["https://agents.example/back"] })).json;
  const signIns = [
    await site.signIn({ query: { client_id: "wiki", redirect_uri: "https://wiki.example/back" } }),
    await site.signIn({ query: { client_id, redirect_uri: "https://agents.example/back" } }),
  ];
  for (const { read } of signIns) expect((await read("slack_thread", THREAD)).text).toContain("ship the cache");
  const without = await replica({ ...site.env, READGATE_SIGN_IN_CLIENTS: "" });
  site.behind = () => without.url;
  for (const { refresh, tokens } of signIns)
    expect((await refresh(tokens.refresh_token)).json.error).toBe("invalid_client");
});

test.each([
  ['{\n"clients": [],\n}', "line 3 is not valid JSON"],
  ['{"redirect_uris": [],\n"redirect_uris": []}', "line 2 repeats a field"],
  ["", "the file is empty"],
  ['{"clients": [{"client_id": "a", "client_name": "A\\nB", "redirect_uris": ["https://a.example/"]}]}', "one line"],
  ['{"redirects": []}', 'no fields but "clients" and "redirect_uris"'],
  ['{"redirect_uris": ["http://wiki.example/back"]}', "redirect_uris.0: expected a whole address"],
  ['{"redirect_uris": ["https://*.example/back"]}', "redirect_uris.0: expected a whole address"],
  ['{"clients": [{"client_id": "a", "redirect_uris": ["https://a.example/"]}]}', "clients.0.client_name"],
])("the clients file %j is refused with its cause", async (content, cause) => {
  const path = await fileWith(content);
  expect(() => readClientsFile(path)).toThrow(cause);
});
