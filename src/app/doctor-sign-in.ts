// The checks of `readgate doctor` that try as much of a sign-in as can be tried without a person.
import { type Check, check } from "../admin/check.js";
import type { Installation } from "../admin/installation.js";
import { attempt } from "../domain/result.js";
import { count } from "../domain/words.js";
import { HttpError, openHttp } from "../net/http.js";
import { redeemSlackCode } from "../slack/oauth.js";
import { secretId } from "./search-grants.js";
import type { Env } from "./settings.js";
import { readClientsFile } from "./sign-in-clients.js";
import { type SignInSettings, signInSettings } from "./sign-in-settings.js";

const LIMITS = { timeoutMs: 5_000, maxBytes: 100_000 };
const MIN_NODE = 22;
const COPY_AGAIN = "Copy it again from App Credentials, on the app's Basic Information page.";

const says = (status: Check["status"], detail: string): Check => check("sign-in", status, detail);

function issuerIn(body: string): unknown {
  try {
    return JSON.parse(body).issuer;
  } catch {
    return undefined;
  }
}

/** Asks the public address what a client and a browser would, through whatever stands in front of the server. */
async function addressCheck({ publicUrl, slackApp }: SignInSettings): Promise<Check> {
  const fails = (detail: string): Check => says("failed", `${publicUrl} ${detail}`);
  const http = openHttp(slackApp.proxy);
  const get = (path: string) => http.request(new URL(path, publicUrl), { headers: {}, ...LIMITS });
  try {
    const [metadata, mcp, connect] = await Promise.all([
      get("/.well-known/oauth-authorization-server"),
      get("/mcp"),
      get("/connect"),
    ]);
    const issuer = issuerIn(String(metadata.body));
    if (typeof issuer !== "string") {
      const remedy = "Start `readgate serve` with READGATE_PUBLIC_URL, and have the proxy pass on /.well-known/.";
      return fails(`answers HTTP ${metadata.status} for its OAuth metadata. ${remedy}`);
    }
    if (issuer !== publicUrl)
      return fails("leads to a server with another READGATE_PUBLIC_URL. Make the two the same.");
    if (mcp.status !== 401 || !mcp.headers["www-authenticate"]?.includes("resource_metadata=")) {
      const remedy = "Have the proxy pass on 401 answers, with their WWW-Authenticate header.";
      return fails(`does not ask for a sign-in at /mcp. ${remedy}`);
    }
    return String(connect.headers["set-cookie"]).includes("readgate_browser=")
      ? says("ok", `People add ${publicUrl}/mcp to their AI app.`)
      : fails("sets no cookie at /connect. Have the proxy pass on that path, and cookies.");
  } catch (error) {
    if (!(error instanceof HttpError)) throw error;
    const code = (error.cause as NodeJS.ErrnoException | undefined)?.code ?? error.reason;
    const remedy = "Start `readgate serve`, and check the name, the proxy and its certificate.";
    return says("warning", `${publicUrl} cannot be reached from here (${code}). ${remedy}`);
  } finally {
    http.close();
  }
}

/** Slack refuses a made-up code, and its reason shows whether it knows the app. */
async function appCheck({ slackApp }: SignInSettings): Promise<Check> {
  const redeemed = await redeemSlackCode(slackApp, "readgate-doctor");
  const reason = redeemed.ok ? "" : redeemed.error;
  if (reason === "invalid_client_id") return says("failed", `Slack does not know SLACK_CLIENT_ID. ${COPY_AGAIN}`);
  if (reason === "bad_client_secret") return says("failed", `Slack rejects SLACK_CLIENT_SECRET. ${COPY_AGAIN}`);
  if (reason !== "invalid_code") return says("warning", `The app's id and secret could not be tried (${reason}).`);
  const untried = `Only a sign-in shows whether the app lists ${slackApp.redirectUri}.`;
  return says("ok", `Slack did not reject the app's id or secret. ${untried}`);
}

async function clientsCheck(path: string): Promise<Check> {
  const file = await attempt(() => readClientsFile(path));
  if (!file.ok) return says("failed", file.error.message);
  const { clients, redirect_uris: redirects } = file.value;
  const added = `${count(clients.length, "client")} and ${count(redirects.length, "redirect")}`;
  return says("ok", `READGATE_SIGN_IN_CLIENTS adds ${added}.`);
}

export async function checkSignIn(env: Env, openStore: Installation["store"]): Promise<Check[]> {
  const given = await attempt(() => signInSettings(env));
  if (!given.ok) return [says("failed", given.error.message)];
  if (!given.value) return [];
  const { clientsFile, secret } = given.value;
  const checks = await Promise.all([addressCheck(given.value), appCheck(given.value)]);
  const more = clientsFile === undefined ? [] : [await clientsCheck(clientsFile)];

  // A store that cannot be opened is reported by the store's own check.
  const store = await attempt(openStore);
  const others = store.ok ? await store.value.signIns.countOfOtherSecrets(secretId(secret), Date.now()) : 0;
  if (others > 0) {
    const found = `Sign-ins and search grants that were made with another READGATE_SECRET: ${others}.`;
    more.push(says("warning", `${found} A server that starts with this one ends them.`));
  }
  if (Number.parseInt(process.versions.node, 10) < MIN_NODE) {
    const warning = `Sign-in's OAuth library supports Node ${MIN_NODE} and later, and this is ${process.versions.node}. It runs here, with a warning at start-up.`;
    more.push(says("warning", warning));
  }
  return [...checks, ...more];
}
