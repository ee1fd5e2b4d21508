import { generateKeyPairSync } from "node:crypto";
import type { IncomingMessage } from "node:http";
import Provider, { type Configuration, errors, type KoaContextWithOIDC } from "oidc-provider";
import { SIGN_IN_DAYS, type SignIns } from "../app/sign-ins.js";
import { derive } from "../domain/seal.js";
import { adapterFor } from "./adapter.js";
import type { Clients } from "./clients.js";
import { problemPage } from "./problems.js";

export const READ_SCOPE = "slack:read";
export const OAUTH_SCOPES = [READ_SCOPE, "offline_access"];
/** What holds for every client: it has no secret, and gets a code and then refresh tokens. */
export const CLIENT_TRAITS = {
  token_endpoint_auth_method: "none",
  grant_types: ["authorization_code", "refresh_token"],
  response_types: ["code"],
} satisfies Configuration["clientDefaults"];
export const ROUTES = { authorization: "/oauth/authorize", token: "/oauth/token", revocation: "/oauth/revoke" };
export const ACCESS_PREFIX = "rga_";

const [MINUTE, HOUR, DAY] = [60, 3_600, 86_400];

/** A token never outlives its sign-in. */
const atMost = (seconds: number) => (ctx: KoaContextWithOIDC) =>
  Math.max(1, Math.min(seconds, ctx.oidc.entities.Grant?.remainingTTL ?? seconds));

function configuration(signIns: SignIns, clients: Clients, publicUrl: string): Configuration {
  const resource = `${publicUrl}/mcp`;
  const prefix = publicUrl.startsWith("https:") ? "__Secure-readgate" : "readgate";
  const off = { enabled: false };
  return {
    adapter: (model) => adapterFor(model, signIns, clients, publicUrl),
    routes: ROUTES,
    scopes: OAUTH_SCOPES,
    responseTypes: ["code"],
    pkce: { required: () => true },
    rotateRefreshToken: true,
    clientAuthMethods: ["none"],
    // Only a native client may use a loopback address on any port, or a scheme of its own.
    clientDefaults: { ...CLIENT_TRAITS, application_type: "native", id_token_signed_response_alg: "ES256" },
    clientBasedCORS: () => false,
    // The library wants a key for ID tokens. None is ever issued, so replicas need not share it.
    jwks: { keys: [generateKeyPairSync("ec", { namedCurve: "P-256" }).privateKey.export({ format: "jwk" })] },
    cookies: {
      keys: [derive(signIns.secret, "cookies").toString("hex")],
      names: { interaction: `${prefix}_consent`, resume: `${prefix}_resume`, session: `${prefix}_unused` },
    },
    // The gate checks the person's standing on each call. To check it here too would sign people out when Slack is down.
    findAccount: (_ctx, accountId) => ({ accountId, claims: () => ({ sub: accountId }) }),
    interactions: { url: (_ctx, { uid }) => `/consent/${uid}` },
    ttl: {
      Interaction: 30 * MINUTE,
      Session: 1,
      AuthorizationCode: 5 * MINUTE,
      AccessToken: atMost(8 * HOUR),
      RefreshToken: atMost(30 * DAY),
      Grant: SIGN_IN_DAYS * DAY,
    },
    features: {
      devInteractions: off,
      dPoP: off,
      pushedAuthorizationRequests: off,
      rpInitiatedLogout: off,
      userinfo: off,
      revocation: { enabled: true, allowedPolicy: (_ctx, client, token) => token.clientId === client.clientId },
      resourceIndicators: {
        defaultResource: () => resource,
        useGrantedResource: () => true,
        getResourceServerInfo(_ctx, asked) {
          if (asked !== resource) throw new errors.InvalidTarget(`this server's address is ${resource}`);
          return { scope: READ_SCOPE, audience: resource, accessTokenFormat: "opaque" };
        },
      },
    },
    async renderError(ctx, { error }, cause) {
      const isUnknown = error === "invalid_client" || error === "invalid_redirect_uri";
      const problem = error === "server_error" ? "later" : isUnknown ? "unknown-client" : "bad-request";
      ctx.type = "html";
      ctx.body = String(await problemPage(cause instanceof errors.SessionNotFound ? "expired" : problem, error));
    },
  };
}

/** With a prefix, a token that is pasted into Slack is recognised and masked. The library has no setting for one. */
function prefixTokens(prototype: object, prefix: string): void {
  const model = prototype as { generateTokenId(): string };
  const { generateTokenId } = model;
  model.generateTokenId = function () {
    return prefix + generateTokenId.call(this);
  };
}

/** The OAuth server. `routes.ts` lets only the requests for `ROUTES` reach it. */
export function openProvider(signIns: SignIns, clients: Clients, publicUrl: string): Provider {
  const provider = new Provider(publicUrl, configuration(signIns, clients, publicUrl));
  provider.proxy = true;
  // Koa would otherwise print errors itself, with their messages.
  provider.silent = true;
  prefixTokens(provider.AccessToken.prototype, ACCESS_PREFIX);
  prefixTokens(provider.RefreshToken.prototype, "rgr_");
  provider.use((ctx, next) => {
    // Clients ask for different OAuth scopes, or for none. Each gets our only one, and a refresh token.
    const { response_mode, ...query } = ctx.query;
    if (ctx.path === ROUTES.authorization) ctx.query = { ...query, scope: OAUTH_SCOPES.join(" "), prompt: "consent" };
    return next();
  });
  return provider;
}

/** The library reads its own address from the forwarding headers, so they are set from our setting, not by the sender. */
export function addressTo(publicUrl: string, request: IncomingMessage): void {
  const { protocol, host, pathname, search } = new URL(
    publicUrl + (request.url ?? "").replace(/^https?:\/\/[^/]*/, ""),
  );
  request.url = pathname + search;
  Object.assign(request.headers, { "x-forwarded-proto": protocol.slice(0, -1), "x-forwarded-host": host });
}
