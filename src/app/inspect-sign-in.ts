import * as z from "zod";
import type { SignInInspection } from "../admin/installation.js";
import { attempt } from "../domain/result.js";
import { HttpError, openHttp } from "../net/http.js";
import { redeemSlackCode } from "../slack/oauth.js";
import { secretId } from "./search-grants.js";
import type { Env } from "./settings.js";
import { readClientsFile } from "./sign-in-clients.js";
import { type SignInSettings, signInSettings } from "./sign-in-settings.js";

const LIMITS = { timeoutMs: 5_000, maxBytes: 100_000 };
const Metadata = z.object({ issuer: z.string() });

function issuerIn(body: string): string | undefined {
  try {
    return Metadata.safeParse(JSON.parse(body)).data?.issuer;
  } catch {
    return undefined;
  }
}

/** Asks the public address what a client and a browser would, through whatever stands in front of the server. */
async function visit({ publicUrl, slackApp }: SignInSettings): Promise<SignInInspection["visit"]> {
  const http = openHttp(slackApp.proxy);
  const get = (path: string, headers = {}) => http.request(new URL(path, publicUrl), { headers, ...LIMITS });
  try {
    const [metadata, mcp, connect] = await Promise.all([
      get("/.well-known/oauth-authorization-server"),
      get("/mcp"),
      get("/connect"),
    ]);
    return {
      status: metadata.status,
      issuer: issuerIn(String(metadata.body)),
      challenges: mcp.status === 401 && (mcp.headers["www-authenticate"] ?? "").includes("resource_metadata="),
      setsCookie: String(connect.headers["set-cookie"]).includes("readgate_browser="),
    };
  } catch (error) {
    if (!(error instanceof HttpError)) throw error;
    return { unreachable: (error.cause as NodeJS.ErrnoException | undefined)?.code ?? error.reason };
  } finally {
    http.close();
  }
}

/** Nothing when sign-in is off. Rejects with a `SetupError` for a bad setting. */
export async function inspectSignIn(env: Env): Promise<SignInInspection | undefined> {
  const settings = signInSettings(env);
  if (!settings) return undefined;
  const { publicUrl, slackApp, secret, clientsFile } = settings;
  const [clients, redeemed, visited] = await Promise.all([
    attempt(() => readClientsFile(clientsFile)),
    // Slack refuses a made-up code, and its reason shows whether it knows the app.
    redeemSlackCode(slackApp, "readgate-doctor"),
    visit(settings),
  ]);
  return {
    publicUrl,
    secretId: secretId(secret),
    clients: clientsFile === undefined ? undefined : clients,
    slackCode: redeemed.ok ? "" : redeemed.error,
    visit: visited,
  };
}
