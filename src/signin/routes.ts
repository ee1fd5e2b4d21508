import type { HttpBindings } from "@hono/node-server";
import { RESPONSE_ALREADY_SENT } from "@hono/node-server/utils/response";
import { Hono } from "hono";
import type { Log } from "../app/log.js";
import type { Service } from "../app/service.js";
import type { ClientsFile } from "../app/sign-in-clients.js";
import type { SignInSettings } from "../app/sign-in-settings.js";
import { STYLE_HASH } from "../console/layout.js";
import { SLACK_CALLBACK_PATH } from "../domain/sign-in.js";
import { readBody } from "../transport/body.js";
import type { SignIn } from "../transport/routes.js";
import type { Exchange } from "./browser.js";
import { Clients } from "./clients.js";
import { Journey, show } from "./journey.js";
import { RateLimits, senderOf } from "./limits.js";
import { ACCESS_PREFIX, addressTo, CLIENT_TRAITS, OAUTH_SCOPES, openProvider, READ_SCOPE, ROUTES } from "./provider.js";
import { Records } from "./records.js";

const REGISTRATION_PATH = "/oauth/register";
const RESOURCE_PATH = "/.well-known/oauth-protected-resource";
const MAX_URL_LENGTH = 4_096;
const MAX_REGISTRATION_BYTES = 16_384;

/**
 * Requests a minute to each route. A whole office, or all of Claude's users, can share one sender's address. A step that
 * writes to the store or calls Slack for someone who is not yet known also has a limit for all senders together.
 */
const USUAL = { perSender: 600, inAll: Number.POSITIVE_INFINITY };
const COSTLY = { perSender: 120, inAll: 600 };

// There is no form-action, because Chromium would apply it to the redirects that follow a form, and stop at Slack.
const HEADERS = {
  "content-security-policy": `default-src 'none'; style-src ${STYLE_HASH}; img-src data:; frame-ancestors 'none'; base-uri 'none'`,
  "x-frame-options": "DENY",
  // With no-referrer, a browser would post our own forms with `Origin: null`.
  "referrer-policy": "same-origin",
};

const serverMetadata = (issuer: string): object => ({
  issuer,
  authorization_endpoint: issuer + ROUTES.authorization,
  token_endpoint: issuer + ROUTES.token,
  revocation_endpoint: issuer + ROUTES.revocation,
  registration_endpoint: issuer + REGISTRATION_PATH,
  scopes_supported: OAUTH_SCOPES,
  response_types_supported: ["code"],
  response_modes_supported: ["query"],
  grant_types_supported: CLIENT_TRAITS.grant_types,
  code_challenge_methods_supported: ["S256"],
  token_endpoint_auth_methods_supported: ["none"],
  revocation_endpoint_auth_methods_supported: ["none"],
  authorization_response_iss_parameter_supported: true,
  client_id_metadata_document_supported: true,
});

type Handler = (c: Exchange) => Response | Promise<Response>;
type Visitor = "browser" | "client";

/** Answers a browser with a page, and a client in OAuth's JSON. */
function turnAway(c: Exchange, visitor: Visitor, problem: "too-many" | "too-large" | "later") {
  if (visitor === "browser") return show(c, problem);
  if (problem === "too-large") return c.json({ error: "invalid_request", error_description: "It is too large." }, 413);
  const body = { error: "temporarily_unavailable", error_description: "Try again in a minute." };
  return c.json(body, problem === "later" ? 503 : 429);
}

/** Makes `readgate serve` an OAuth server whose tokens stand for people who have signed in with Slack. */
export async function openSignIn(
  service: Service,
  settings: SignInSettings,
  file: ClientsFile,
  log: Log,
): Promise<SignIn> {
  const { publicUrl, proxies } = settings;
  const signIns = await service.signIns(settings.secret);
  const dropped = await signIns.dropOtherSecrets();
  if (dropped > 0) log.warn(`READGATE_SECRET has changed. Sign-ins and search grants that have ended: ${dropped}.`);
  const clients = new Clients(file);
  const provider = openProvider(signIns, clients, publicUrl);
  provider.on("server_error", (_ctx, cause) => log.error("signing in", cause));
  const journey = new Journey(signIns, settings, provider, clients, log);
  const limits = new RateLimits(signIns.now);
  const routes = new Hono<{ Bindings: HttpBindings }>();

  function senderIn({ env, req }: Exchange): string {
    const forwardedFor = req.header("x-forwarded-for");
    if (proxies > 0 && forwardedFor === undefined && !limits.take("warning", 1))
      log.warn("A sign-in came without X-Forwarded-For, so everyone shares one rate limit. Have the proxy add it.");
    return senderOf(env.incoming.socket.remoteAddress ?? "", forwardedFor, proxies);
  }

  function add(method: "GET" | "POST", path: string, visitor: Visitor, limit: typeof USUAL, handler: Handler): void {
    routes.on(method, path, async (c) => {
      for (const [name, value] of Object.entries(HEADERS)) c.env.outgoing.setHeader(name, value);
      const route = `${method} ${path}`;
      const waitSeconds = limits.take(`${route} ${senderIn(c)}`, limit.perSender) ?? limits.take(route, limit.inAll);
      if (waitSeconds) c.header("retry-after", String(waitSeconds));
      if (waitSeconds) return turnAway(c, visitor, "too-many");
      if (c.req.url.length > MAX_URL_LENGTH) return turnAway(c, visitor, "too-large");
      addressTo(publicUrl, c.env.incoming);
      try {
        return await handler(c);
      } catch (cause) {
        if (!c.env.incoming.socket.destroyed) log.error("signing in", cause);
        return turnAway(c, visitor, "later");
      }
    });
  }

  const callProvider = provider.callback();
  async function byProvider({ env }: Exchange): Promise<Response> {
    await callProvider(env.incoming, env.outgoing);
    return RESPONSE_ALREADY_SENT;
  }

  async function register(c: Exchange): Promise<Response> {
    const body = await readBody(c.env.incoming, MAX_REGISTRATION_BYTES);
    if (!body.fits) return turnAway(c, "client", "too-large");
    const client = clients.register(body.json);
    return client.ok ? c.json({ ...client.value, ...CLIENT_TRAITS }, 201) : c.json(client.error, 400);
  }

  const resource = { resource: `${publicUrl}/mcp`, authorization_servers: [publicUrl], scopes_supported: [READ_SCOPE] };
  add("GET", RESOURCE_PATH, "client", USUAL, (c) => c.json(resource));
  add("GET", `${RESOURCE_PATH}/mcp`, "client", USUAL, (c) => c.json(resource));
  add("GET", "/.well-known/oauth-authorization-server", "client", USUAL, (c) => c.json(serverMetadata(publicUrl)));
  add("POST", REGISTRATION_PATH, "client", USUAL, register);
  add("GET", ROUTES.authorization, "browser", COSTLY, byProvider);
  add("GET", "/consent/:uid", "browser", USUAL, (c) => journey.showConsent(c));
  add("POST", "/consent/:uid", "browser", COSTLY, (c) => journey.takeConsent(c));
  add("GET", SLACK_CALLBACK_PATH, "browser", COSTLY, (c) => journey.comeBackFromSlack(c));
  add("GET", `${ROUTES.authorization}/:uid`, "browser", USUAL, byProvider);
  add("POST", ROUTES.token, "client", USUAL, byProvider);
  add("POST", ROUTES.revocation, "client", USUAL, byProvider);
  add("GET", "/connect", "browser", USUAL, (c) => journey.showConnections(c));
  add("POST", "/connect", "browser", COSTLY, (c) => journey.changeConnections(c));

  const accessTokens = new Records(signIns, publicUrl, "AccessToken");
  return {
    routes,
    challenge: `Bearer resource_metadata="${publicUrl}${RESOURCE_PATH}/mcp", scope="${READ_SCOPE}"`,
    isToken: (bearer) => bearer.startsWith(ACCESS_PREFIX),
    runOf: (token) => signIns.runOf(accessTokens.keyOf(token)),
  };
}
