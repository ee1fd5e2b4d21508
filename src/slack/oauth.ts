import * as z from "zod";
import { USER_ID } from "../domain/facts.js";
import { fail, ok, type Result } from "../domain/result.js";
import { SEARCH_SCOPES } from "../domain/sign-in.js";
import { HttpError, openHttp } from "../net/http.js";
import type { ProxyEnv } from "../net/proxy.js";

const LIMITS = { timeoutMs: 8_000, maxBytes: 100_000 };

/** The Slack app, as Slack's OAuth knows it. */
export interface SlackApp {
  apiUrl: string;
  proxy?: ProxyEnv;
  clientId: string;
  clientSecret: string;
  redirectUri: string;
}

const Named = z.object({ id: z.string() }).nullish();

const Granted = z
  .object({
    ok: z.literal(true),
    team: Named,
    enterprise: Named,
    authed_user: z.object({
      id: z.string().regex(USER_ID),
      scope: z.string().default(""),
      access_token: z.string().optional(),
    }),
  })
  .transform(({ team, enterprise, authed_user: user }) => ({
    person: user.id,
    /** Absent when the app is installed for a whole Enterprise Grid organisation. */
    teamId: team?.id,
    enterpriseId: enterprise?.id,
    token: user.access_token,
    scopes: user.scope.split(",").filter(Boolean),
  }));
export type SlackGrant = z.infer<typeof Granted>;

/** Only the form of an error code passes, since the code is shown and logged. */
const Refused = z.object({ error: z.string().regex(/^[a-z_]{1,60}$/) });

/** Slack's own consent page. `team` only suggests a workspace, so the answer must be checked. */
export function slackConsentUrl({ apiUrl, clientId, redirectUri }: SlackApp, state: string, team?: string): string {
  const query = { client_id: clientId, user_scope: SEARCH_SCOPES.join(","), redirect_uri: redirectUri, state };
  return new URL(`/oauth/v2/authorize?${new URLSearchParams({ ...query, ...(team && { team }) })}`, apiUrl).href;
}

/** Trades the code that Slack gave a person's browser. The error is Slack's code, or `unreachable`. */
export async function redeemSlackCode(app: SlackApp, code: string): Promise<Result<SlackGrant, string>> {
  const http = openHttp(app.proxy);
  const form = { code, client_id: app.clientId, client_secret: app.clientSecret, redirect_uri: app.redirectUri };
  try {
    const { body } = await http.request(new URL("oauth.v2.access", app.apiUrl), {
      headers: { "content-type": "application/x-www-form-urlencoded" },
      body: String(new URLSearchParams(form)),
      ...LIMITS,
    });
    const answer: unknown = JSON.parse(String(body));
    const granted = Granted.safeParse(answer);
    return granted.success ? ok(granted.data) : fail(Refused.safeParse(answer).data?.error ?? "unreachable");
  } catch (error) {
    if (error instanceof HttpError || error instanceof SyntaxError) return fail("unreachable");
    throw error;
  } finally {
    http.close();
  }
}
