import { lastDecision } from "../../admin/audit.js";
import type { Check } from "../../admin/check.js";
import { type Manifest, manifestLink, slackManifest } from "../../admin/manifest.js";
import { inviteCommand } from "../../admin/names.js";
import { signInHealth, slackHealth } from "../../admin/overview.js";
import type { Diagnosis, SlackScopeNeeds } from "../../admin/slack-scopes.js";
import { attempt, NoStoreError } from "../../domain/result.js";
import { PUBLIC_URL_FORM, publicOrigin } from "../../domain/sign-in.js";
import { capital } from "../../domain/words.js";
import { Form } from "../form.js";
import {
  badge,
  banner,
  bullets,
  type Content,
  card,
  command,
  facts,
  html,
  joined,
  link,
  outward,
  prose,
  to,
} from "../html.js";
import { type Handler, postForm, type Visit } from "../page.js";

const READ_ACCOUNT = "account";
const PUBLIC_URL = "public_url";
const CHOSEN = "chosen";

const listed = (codes: readonly string[]): Content => joined(codes.map((code) => html`<code>${code}</code>`));

function finding({ name, status, detail }: Check): Content {
  const text = html`${capital(name)}: ${prose(detail)}`;
  return status === "ok" ? html`<small class="long">${text}</small>` : status !== "skipped" && banner("warn", text);
}

const step = (title: Content, isDone: boolean, body: Content, otherwise = "To do"): Content =>
  card(title, body, { action: isDone ? badge("good", "Done") : badge("plain", otherwise) });

export const noStore = (visit: Visit, { location }: NoStoreError): Content =>
  card("The store", [
    html`<p>The store keeps the decisions, rules, switches and keys. There is none at <code>${location}</code>.</p>
      <p>If servers are running already, set <code>READGATE_STORE</code> as they have it, and start the console again.
      A switch in any other store stops nothing.</p>`,
    postForm(visit, "create-store", html`<div><button class="primary">Create a new store</button></div>`),
  ]);

export const createStoreAction: Handler = async ({ createStore, memo }) => {
  const created = await createStore();
  memo.expire(0);
  return { redirect: "setup", notice: { message: created ? "Created the store." : "There was a store already." } };
};

/** The manifest with the optional scopes that the form has ticked, and with sign-in if it gives an address. */
function chosenManifest(needs: SlackScopeNeeds, choice: Form): Manifest {
  const typed = choice.get(PUBLIC_URL);
  const publicUrl = typed ? (publicOrigin(typed) ?? choice.reject(PUBLIC_URL, `Give ${PUBLIC_URL_FORM}.`)) : undefined;
  const isChosen = (scope: string): boolean => needs.bot.includes(scope) || choice.get(scope) !== "";
  const { required, optional } = needs.account;
  const account = { required, optional: optional.filter(isChosen) };
  const manifest = slackManifest({ ...needs, account }, { readAccount: choice.get(READ_ACCOUNT) !== "", publicUrl });
  manifest.oauth_config.scopes.bot = Object.keys(needs.purposes).filter(isChosen).sort();
  return manifest;
}

function appStep({ form }: Visit, needs: SlackScopeNeeds, held: Diagnosis["held"]): Content {
  const usual = slackManifest(needs).oauth_config.scopes.bot;
  const choice = form.get(CHOSEN) ? form : new Form(Object.fromEntries(usual.map((scope) => [scope, "on"])));
  const features = Object.entries(needs.purposes)
    .filter(([scope]) => !needs.bot.includes(scope))
    .map(([scope, purpose]) => {
      const has = held && (held.bot.includes(scope) ? " · granted" : html` · ${badge("warn", "not granted")}`);
      return choice.checkbox(scope, capital(purpose), html`<code>${scope}</code>${has}`);
    });
  return html`<p>The app can only read, and receives no events. If your agent has a Slack app already, add the scopes to
      that one: people's DMs with the agent belong to its bot.</p>
    <h3>Optional features</h3>
    <form class="stack" action="create-app">
      <p class="quiet">It always needs ${listed(needs.bot)}. The rest is your choice.</p>
      <div class="fields choices">${features}${choice.checkbox(READ_ACCOUNT, "Use a read account", "Reads public channels without an invitation.")}</div>
      <div class="narrow">${choice.input(PUBLIC_URL, "Address for signing in (optional)", { placeholder: "https://readgate.example.com", help: "Where people will reach readgate from their own AI app. It adds the redirect, and the user scopes for search." })}</div>
      <div><button class="primary" name="${CHOSEN}" value="1">Create the app in Slack…</button></div>
    </form>`;
}

/** The link is made only here, from the form as it was sent, so it cannot ask for more than was ticked. */
export const createAppPage: Handler = async (visit) => {
  const { form } = visit;
  const manifest = chosenManifest(await visit.slackScopeNeeds(), form);
  if (!form.valid) return setupPage(visit);
  const { bot, user = [] } = manifest.oauth_config.scopes;
  const redirects = manifest.oauth_config.redirect_urls;
  return {
    section: "setup",
    title: "Create the app in Slack",
    body: [
      card("It will ask for these permissions", [
        facts([
          ["For the bot", listed(bot)],
          ["For people", user.length > 0 ? listed(user) : "None"],
          ["Sign-in returns to", redirects ? listed(redirects) : "No sign-in"],
        ]),
        html`<div class="row">${outward(manifestLink(manifest), "Continue to Slack", "button primary")}${link(to("setup", form.pick(...form.names)), "Change them", "button")}</div>`,
      ]),
      card("If Slack opens an empty form", [
        html`<p>Choose “From a manifest” there, and paste this:</p>`,
        command(JSON.stringify(manifest, null, 2)),
      ]),
    ],
  };
};

const TOKEN_STEP = html`<p>Install the app on its <b>OAuth &amp; Permissions</b> page, and copy the Bot User OAuth Token into
    a file that only you can read. The console never takes or shows a token.</p>
  ${command("(umask 077; cat > readgate.env) <<'END'\nSLACK_BOT_TOKEN=your token\nEND")}
  <p>Then start the console again with it:</p>
  ${command("readgate console --env-file readgate.env")}`;

const INVITE_STEP = html`<p>Type this in each channel where people will ask, and in each that agents should read. The
  bot never joins one by itself.</p>`;

const READ_STEP = html`<p>Give this command to an agent as its MCP server, with your own member id, and ask it about a channel.</p>
  ${command("readgate stdio --env-file readgate.env --requester U0123ABCD --origin direct --scope workspace")}
  <p>The request then appears under ${link("activity", "Activity")}. To try one without an agent, use ${link("access", "Access")}.</p>`;

const ACCOUNT_STEP = html`<p>A read account is a Slack user whose token reads public channels without an invitation. The
    policy is the same with it. Use ${link("rules", "Rules")} to keep channels out.</p>
  ${bullets([
    "Create a full member for the purpose. A person's own account would open their private channels to the server.",
    "Tick “Use a read account” above, or add the manifest's user scopes to your app.",
    "Sign in as that member, install the app, and copy the User OAuth Token.",
    html`Add these lines to <code>readgate.env</code>, and start the console again.`,
  ])}
  ${command("READGATE_READ_ACCOUNT=SLACK_READ_TOKEN\nSLACK_READ_TOKEN=its token")}`;

const SIGN_IN_STEP = html`<p>People add readgate to Claude, ChatGPT, Cursor or VS Code, sign in with Slack, and read as
    themselves. Give its address in step 1, or add the manifest's redirect and user scopes to your app. Then add these
    lines to <code>readgate.env</code>. The client's id and secret are on the app's <b>Basic Information</b> page.</p>
  ${command("READGATE_PUBLIC_URL=https://readgate.example.com\nSLACK_CLIENT_ID=its id\nSLACK_CLIENT_SECRET=its secret\nREADGATE_SECRET=32 or more random characters")}
  <p>Start the server, and give people its address with <code>/mcp</code> at the end. They then appear under ${link("people", "People")}.</p>
  ${command("readgate serve --env-file readgate.env")}`;

export const setupPage: Handler = async (visit) => {
  const { store, workspace } = visit;
  const last = await attempt(async () => lastDecision(await store(), { workspace, outcome: "allowed" }));
  const [needs, health, signIn] = await Promise.all([visit.slackScopeNeeds(), slackHealth(visit), signInHealth(visit)]);
  const { checks = [], held } = health.ok ? health.value : {};
  /** A step that is done once one of its checks passes and none fails. */
  function checkedStep(title: Content, name: Check["name"], body: Content, otherwise?: string): Content {
    const own = [...checks, ...(signIn.ok ? signIn.value : [])].filter((check) => check.name === name);
    const has = (status: Check["status"]): boolean => own.some((check) => check.status === status);
    return step(title, has("ok") && !has("failed"), [body, own.map(finding)], otherwise);
  }
  const invite = last.ok ? await inviteCommand(visit) : "/invite @readgate";
  const storeProblem = last.ok ? undefined : last.error;
  return {
    section: "setup",
    title: "Set-up",
    about: "From nothing to a first read.",
    actions: postForm(visit, "check-again", html`<button name="from" value="setup">Check again</button>`),
    body: [
      !health.ok && banner("warn", health.error),
      storeProblem instanceof NoStoreError
        ? noStore(visit, storeProblem)
        : storeProblem && banner("bad", prose(storeProblem.message)),
      step("1. Create the Slack app", held !== undefined, appStep(visit, needs, held)),
      checkedStep("2. Give readgate its token", "bot", TOKEN_STEP),
      checkedStep("3. Invite the bot", "workspace", [INVITE_STEP, command(invite)]),
      step("4. Make a first read", last.ok && last.value !== undefined, READ_STEP),
      checkedStep(
        html`<span id="sign-in">Let people sign in from their AI app</span>`,
        "sign-in",
        SIGN_IN_STEP,
        "Optional",
      ),
      checkedStep(html`<span id="account">Add a read account</span>`, "read account", ACCOUNT_STEP, "Optional"),
    ],
  };
};
