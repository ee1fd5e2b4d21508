import type { Identified } from "../app/sign-ins.js";
import { banner, bullets, type Content, facts, type Html, html, items, time, written } from "../console/html.js";
import { BRAND, document } from "../console/layout.js";
import type { SignIn } from "../domain/sign-in.js";

const card = (body: Content): Html => html`<div class="card">${body}</div>`;

export const page = (title: string, body: Content, ...more: Content[]): Html =>
  document(title, html`<main class="alone">${BRAND}${card(html`<h1>${title}</h1>${body}`)}${more.map(card)}</main>`);

const form = (action: string, formToken: string, body: Content): Html =>
  html`<form method="post" action="${action}"><input type="hidden" name="form_token" value="${formToken}">${body}</form>`;

const TOKEN_USE =
  "Slack will ask you to let readgate search as you. readgate keeps that permission, encrypted, and uses it only for searches that you ask for.";
const TOKEN_TOO_WIDE =
  "You once gave this Slack app more than search, and Slack adds that to your permission, so readgate did not keep it.";
const WITHOUT_SEARCH = "Searches for you still work, but are slower and can miss replies.";

export interface Consent {
  action: string;
  formToken: string;
  client: string;
  /** The client chose its name itself. */
  isSelfNamed: boolean;
  hostname: string;
  /** The redirect leads to a program on the person's computer, and not to a web site. */
  isLocal: boolean;
  workspaces: string[];
}

export function consentPage(consent: Consent): Html {
  const { client, hostname, isLocal, isSelfNamed, workspaces } = consent;
  const choices = html`<div class="field">
    <label class="check"><input type="checkbox" name="private"><span>Also let it read my private conversations<small>Private channels and messages that both you and readgate are in, and public channels that your company treats as private. Leave this off if the app can post or send what it reads to other people.</small></span></label>
    </div><br>
    <div class="row"><button class="primary" name="decision" value="allow">Continue with Slack</button><button name="decision" value="deny">Cancel</button></div>`;
  return page("Let this app read Slack as you?", [
    facts([
      ["App", html`<b>${written(client)}</b>${isSelfNamed && html`<small>The app gave this name itself.</small>`}`],
      ["Returns you to", html`<b>${written(hostname)}</b>`],
      ["Workspace", workspaces.map((name, at) => [at > 0 && ", ", written(name)])],
    ]),
    isLocal
      ? banner(
          "warn",
          "Access goes to a program on your computer",
          "Any program there could ask under this name. Continue only if you have just started this sign-in yourself.",
        )
      : banner(
          "plain",
          "Continue only if you have just started this sign-in yourself",
          "If someone sent you this link, cancel.",
        ),
    bullets([
      "It can read and search the public channels that you can, with their files, and look people up.",
      "It cannot post or change anything in Slack.",
      "Your company's rules apply, and each read is recorded.",
    ]),
    form(consent.action, consent.formToken, choices),
    html`<small>${TOKEN_USE} You can end this at any time on the <a href="/connect">connections page</a>.</small>`,
  ]);
}

export const connectPage = (formToken: string): Html =>
  page("See your connections", [
    html`<p>Confirm who you are with Slack to see the apps that you have signed in from, and to end their access. This also lets your company's assistants search Slack faster and more fully for you.</p>`,
    html`<p class="quiet">${TOKEN_USE}</p>`,
    form("/connect", formToken, html`<button class="primary" name="do" value="start">Continue with Slack</button>`),
  ]);

export interface Connections {
  formToken: string;
  who: Identified;
  searchGrantedAtMs?: number;
  signIns: SignIn[];
}

export function connectionsPage({ formToken, who, searchGrantedAtMs, signIns }: Connections): Html {
  const button = (action: string, label: Content, id = ""): Html =>
    form(
      "/connect",
      formToken,
      html`<input type="hidden" name="id" value="${id}"><button name="do" value="${action}">${label}</button>`,
    );
  function search(): Content {
    if (searchGrantedAtMs !== undefined) {
      const since = html`Since ${time(searchGrantedAtMs)}, searches for you use Slack's own index.`;
      return [banner("good", "Search is on", since), button("forget", "Turn search off")];
    }
    if (who.tokenTooWide) return banner("warn", "Search stays off", `${TOKEN_TOO_WIDE} ${WITHOUT_SEARCH}`);
    return [banner("plain", "Search is off", WITHOUT_SEARCH), button("start", "Turn search on")];
  }
  const apps = signIns.map((signIn): [Content, Content] => [
    html`<b>${written(signIn.client)}</b> at ${written(signIn.hostname)}<small>Reads ${signIn.private ? "public and private conversations" : "public channels only"}. Last used ${time(signIn.usedAtMs)}.</small>`,
    button("end", html`End<span class="unseen"> ${written(signIn.client)}</span>`, signIn.id),
  ]);
  return page(
    "Your connections",
    [
      html`<div class="row spread"><p>You are signed in as <b>${written(who.name)}</b>.</p>${button("leave", "Sign out of this page")}</div>`,
      search(),
    ],
    [
      html`<h2>Apps that read Slack as you</h2>`,
      apps.length > 0 ? items(apps) : html`<p class="quiet">There are none.</p>`,
    ],
  );
}
