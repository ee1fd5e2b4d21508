import { attempt } from "../domain/result.js";
import { SLACK_CALLBACK_PATH } from "../domain/sign-in.js";
import { count } from "../domain/words.js";
import { type Check, check } from "./check.js";
import type { Installation, SignInInspection } from "./installation.js";

const MIN_NODE = 22;
const COPY_AGAIN = "Copy it again from App Credentials, on the app's Basic Information page.";

const says = (status: Check["status"], detail: string): Check => check("sign-in", status, detail);

function appCheck({ slackCode, publicUrl }: SignInInspection): Check {
  if (slackCode === "invalid_client_id") return says("failed", `Slack does not know SLACK_CLIENT_ID. ${COPY_AGAIN}`);
  if (slackCode === "bad_client_secret") return says("failed", `Slack rejects SLACK_CLIENT_SECRET. ${COPY_AGAIN}`);
  if (slackCode !== "invalid_code")
    return says("warning", `The app's id and secret could not be tried (${slackCode}).`);
  const redirect = publicUrl + SLACK_CALLBACK_PATH;
  return says(
    "ok",
    `Slack did not reject the app's id or secret. Only a sign-in shows whether the app lists ${redirect}.`,
  );
}

function addressCheck({ visit, publicUrl }: SignInInspection): Check {
  const fails = (detail: string): Check => says("failed", `${publicUrl} ${detail}`);
  if ("unreachable" in visit) {
    const remedy = "Start `readgate serve`, and check the name, the proxy and its certificate.";
    return says("warning", `${publicUrl} cannot be reached from here (${visit.unreachable}). ${remedy}`);
  }
  if (visit.issuer === undefined)
    return fails(
      `answers HTTP ${visit.status} for its OAuth metadata. Start \`readgate serve\` with READGATE_PUBLIC_URL, and have the proxy pass on /.well-known/.`,
    );
  if (visit.issuer !== publicUrl)
    return fails("leads to a server with another READGATE_PUBLIC_URL. Make the two the same.");
  if (!visit.challenges)
    return fails(
      "does not ask for a sign-in at /mcp. Have the proxy pass on 401 answers, with their WWW-Authenticate header.",
    );
  if (!visit.setsCookie) return fails("sets no cookie at /connect. Have the proxy pass on that path, and cookies.");
  return says("ok", `People add ${publicUrl}/mcp to their AI app.`);
}

function clientsChecks({ clients }: SignInInspection): Check[] {
  if (!clients?.ok) return clients ? [says("failed", clients.error.message)] : [];
  const added = `${count(clients.value.clients.length, "client")} and ${count(clients.value.redirect_uris.length, "redirect")}`;
  return [says("ok", `READGATE_SIGN_IN_CLIENTS adds ${added}.`)];
}

/** A store that cannot be opened is reported by the store's own check. */
async function secretChecks(installation: Installation, { secretId }: SignInInspection): Promise<Check[]> {
  const opened = await attempt(() => installation.store());
  const others = opened.ok ? await opened.value.store.signIns.countOfOtherSecrets(secretId, Date.now()) : 0;
  const warning = `Sign-ins and search grants that were made with another READGATE_SECRET: ${others}. They do not work with this one. Correct it or, if you meant to change it, run \`readgate signins prune\`.`;
  return others > 0 ? [says("warning", warning)] : [];
}

function nodeChecks(): Check[] {
  const warning = `Sign-in's OAuth library supports Node ${MIN_NODE} and later, and this is ${process.versions.node}. It runs here, with a warning at start-up.`;
  return Number.parseInt(process.versions.node, 10) < MIN_NODE ? [says("warning", warning)] : [];
}

/** As much of the path of a sign-in as can be tried without a person. There are none when sign-in is off. */
export async function signInChecks(installation: Installation): Promise<Check[]> {
  const found = await attempt(() => installation.inspectSignIn());
  if (!found.ok) return [says("failed", found.error.message)];
  if (!found.value) return [];
  return [
    addressCheck(found.value),
    appCheck(found.value),
    ...clientsChecks(found.value),
    ...(await secretChecks(installation, found.value)),
    ...nodeChecks(),
  ];
}
