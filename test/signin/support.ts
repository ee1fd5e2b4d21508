import { createHash, randomBytes } from "node:crypto";
import { SANDBOX_APP } from "../../src/sandbox/oauth.js";
import { replica, send, toolCall } from "../http/support.js";
import { type WorldOptions, world } from "../support/server.js";

export const PUBLIC = "https://readgate.example";
export const SECRET = "secret-0123456789abcdefghijklmnopq";
export const SIGN_IN = { ...SANDBOX_APP, READGATE_PUBLIC_URL: PUBLIC, READGATE_SECRET: SECRET };

export const CLAUDE = {
  client_id: "https://claude.ai/oauth/mcp-oauth-client-metadata",
  redirect_uri: "https://claude.ai/api/mcp/auth_callback",
};

const FORM = { "content-type": "application/x-www-form-urlencoded" };
const given = (fields: object) => String(new URLSearchParams(Object.entries(fields).filter(([, value]) => value)));

/** A server with sign-in on, behind a stand-in for a TLS proxy. `behind` picks the replica for each request. */
export async function withSignIn(options: WorldOptions = {}) {
  const setting = await world({ ...options, env: { ...SIGN_IN, READGATE_HOST_KEY: "", ...options.env } });
  const server = await replica(setting.env);
  const site = { ...setting, server, behind: () => server.url };

  /** Only our own server and the sandbox are ever called. */
  function request(url: string, sent: Parameters<typeof send>[1] = {}) {
    if (new URL(url).origin === new URL(setting.sandbox.apiUrl).origin) return send(url, sent);
    if (new URL(url).origin !== PUBLIC) throw new Error(`The test would leave for ${url}`);
    const headers = { host: "readgate.example", "x-forwarded-for": "203.0.113.7", ...sent.headers };
    return send(url.replace(PUBLIC, site.behind()), { ...sent, headers });
  }
  const postForm = (url: string, fields: object, headers = {}) =>
    request(url, { body: given(fields), headers: { ...FORM, ...headers } });

  /** Keeps cookies, and follows redirects until one would leave for a client, or matches `stopAt`. */
  function browser() {
    const cookies = new Map<string, string>();
    const setCookies: string[] = [];
    async function go(url: string, fields?: object, { stopAt = /$^/, headers: more = {} } = {}) {
      const { origin } = new URL(url);
      const headers = { cookie: [...cookies].map((pair) => pair.join("=")).join("; "), ...more };
      const answer = await (fields ? postForm(url, fields, { origin, ...headers }) : request(url, { headers }));
      for (const line of answer.headers["set-cookie"] ?? []) {
        setCookies.push(line);
        cookies.set(...(/^([^=]*)=([^;]*)/.exec(line).slice(1) as [string, string]));
      }
      const next = answer.headers.location && new URL(answer.headers.location, url);
      const follows = next && [PUBLIC, new URL(setting.sandbox.apiUrl).origin].includes(next.origin);
      if (follows && !stopAt.test(next.href)) return go(next.href, undefined, { stopAt });
      const form_token = /name="form_token" value="([^"]*)"/.exec(answer.text)?.[1];
      return {
        ...answer,
        url,
        next,
        title: /<h1>(.*?)<\/h1>/.exec(answer.text)?.[1],
        submit: (values: object, how?) => go(url, { form_token, ...values }, how),
      };
    }
    return { go, cookies, setCookies };
  }

  /** A client's request for a code. A field that is set to "" is left out. */
  function authorization(query: object = {}) {
    const verifier = randomBytes(32).toString("base64url");
    const code_challenge = createHash("sha256").update(verifier).digest("base64url");
    const usual = { response_type: "code", state: "xyz", code_challenge, code_challenge_method: "S256" };
    const all = { ...usual, resource: `${PUBLIC}/mcp`, scope: "slack:read", ...CLAUDE, ...query };
    const { client_id, redirect_uri, resource } = all;
    const token = (fields: object) => postForm(`${PUBLIC}/oauth/token`, { client_id, resource, ...fields });
    return {
      url: `${PUBLIC}/oauth/authorize?${given(all)}`,
      redeem: (code: string, change = {}) =>
        token({ grant_type: "authorization_code", code, redirect_uri, code_verifier: verifier, ...change }),
      refresh: (refresh_token: string, change = {}) => token({ grant_type: "refresh_token", refresh_token, ...change }),
    };
  }

  /** Goes through both consent pages, and returns the page or redirect that it ends at. */
  async function consent(
    url: string,
    { person = "T0ACME U0DANA", tick = false, tab = browser(), stopAt = undefined } = {},
  ) {
    const slack = await (await tab.go(url)).submit({ decision: "allow", private: tick && "on" });
    return slack.submit({ person }, { stopAt });
  }

  const mcp = (key: string | undefined, body: object) => request(`${PUBLIC}/mcp`, { key, body });

  async function read(key: string, tool: string, args = {}, _meta = undefined) {
    const { status, json } = await mcp(key, toolCall(tool, args, _meta));
    return {
      status,
      text: json.result?.content[0].text,
      error: json.error?.code ?? json.result._meta?.["readgate/error"],
    };
  }

  async function signIn({ query = {}, ...choices } = {}) {
    const client = authorization(query);
    const back = (await consent(client.url, choices)).next;
    const { json: tokens } = await client.redeem(back.searchParams.get("code"));
    if (tokens.error) throw new Error(`${tokens.error}: ${server.output()}`);
    return { ...client, back, tokens, read: (...call) => read(tokens.access_token, ...call) };
  }

  const register = (body: unknown) => request(`${PUBLIC}/oauth/register`, { body });

  async function connect(person = "T0ACME U0DANA") {
    return (await (await browser().go(`${PUBLIC}/connect`)).submit({ do: "start" })).submit({ person });
  }

  return Object.assign(site, {
    request,
    postForm,
    browser,
    authorization,
    consent,
    mcp,
    read,
    signIn,
    register,
    connect,
  });
}
