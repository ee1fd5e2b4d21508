// Slack's side of a sign-in. In place of a password, its page lets you pick a person.
import { randomUUID } from "node:crypto";
import { html } from "hono/html";
import { isLoopback } from "../domain/sign-in.js";
import type { Params } from "./api/request.js";
import { pageReply, type Reply } from "./wire.js";
import type { Raw } from "./workspace/seeds.js";
import type { Workspace } from "./workspace/workspace.js";

export const AUTHORIZE_PATH = "/oauth/v2/authorize";
export const OAUTH_ACCESS = "oauth.v2.access";

/** The variables that name the sandbox's app. */
export const SANDBOX_APP = { SLACK_CLIENT_ID: "1000.2000", SLACK_CLIENT_SECRET: "sandbox-client-secret" };

const CODE_MS = 600_000;
const MAX_PEOPLE_SHOWN = 200;

interface Approval {
  workspace: Workspace;
  user: string;
  scopes: string[];
  redirectUri: string;
  untilMs: number;
}

function pickPerson(workspaces: Workspace[], scopes: string[]): Reply {
  const choices = workspaces.map(({ team, users }) => {
    const people = [...users.values()].filter(({ kind, deactivated }) => kind !== "bot" && !deactivated);
    const buttons = people
      .slice(0, MAX_PEOPLE_SHOWN)
      .map(
        ({ id, name, kind }) =>
          html`<button name="person" value="${team.id} ${id}">${name ?? id}${kind && ` (${kind})`}</button> `,
      );
    return html`<h2>${team.name}</h2><p>${buttons}</p>`;
  });
  const body = html`<!doctype html><html lang="en"><meta charset="utf-8"><title>Sign in | Sandbox</title><link rel="icon" href="data:,">
    <style>body{font:16px/2.4 system-ui;max-width:38rem;margin:12vh auto;padding:0 1rem}button{font:inherit;line-height:1.6}</style>
    <main><h1>Who are you?</h1><p>This page stands in for Slack. The app asks for ${scopes.join(" and ")}.</p>
    <form method="post">${choices}<hr><button name="cancel" value="1">Cancel</button></form></main></html>`;
  return { ...pageReply(200, ""), body: String(body) };
}

/** A person has one token for the app, and each approval adds to its scopes. */
function widenToken({ workspace, user, scopes }: Approval): { token: string; scopes: string[] } {
  const earlier = [...workspace.tokens.values()].find((held) => held.user === user && !held.revoked && !held.expired);
  const held = earlier ?? workspace.token(workspace.addToken({ user, scopes: ["identify"] }));
  held.scopes = [...new Set([...held.scopes, ...scopes])];
  return held;
}

export class OAuth {
  readonly #approvals = new Map<string, Approval>();

  constructor(private readonly workspaces: Workspace[]) {}

  /** Shows the page, or takes the choice that was posted from it. */
  authorize(method: string | undefined, params: Params): Reply {
    const redirect = URL.parse(params.redirect_uri ?? "");
    const scopes = params.user_scope?.split(",") ?? [];
    if (params.client_id !== SANDBOX_APP.SLACK_CLIENT_ID) return pageReply(400, "Invalid client_id parameter");
    // Slack takes only https. The sandbox also takes loopback, for trials.
    if (!redirect || !(redirect.protocol === "https:" || isLoopback(redirect)))
      return pageReply(400, "Invalid redirect_uri");
    if (scopes.length === 0) return pageReply(400, "No scopes requested");
    if (method !== "POST") return pickPerson(this.workspaces, scopes);

    const [team, user = ""] = params.person?.split(" ") ?? [];
    const workspace = this.workspaces.find((each) => each.team.id === team && each.users.has(user));
    const code = randomUUID();
    if (workspace)
      this.#approvals.set(code, { workspace, user, scopes, redirectUri: redirect.href, untilMs: Date.now() + CODE_MS });
    redirect.search = String(
      new URLSearchParams({ ...(workspace ? { code } : { error: "access_denied" }), state: params.state ?? "" }),
    );
    return pageReply(302, "Found", { location: redirect.href });
  }

  /** The answer of `oauth.v2.access`. */
  access({ client_id, client_secret, code = "", redirect_uri }: Params): Raw {
    const refuse = (error: string): Raw => ({ ok: false, error });
    if (client_id !== SANDBOX_APP.SLACK_CLIENT_ID) return refuse("invalid_client_id");
    if (client_secret !== SANDBOX_APP.SLACK_CLIENT_SECRET) return refuse("bad_client_secret");
    const approval = this.#approvals.get(code);
    this.#approvals.delete(code);
    if (!approval || approval.untilMs < Date.now()) return refuse("invalid_code");
    if (redirect_uri !== approval.redirectUri) return refuse("bad_redirect_uri");
    const { token, scopes } = widenToken(approval);
    const { team, tokens } = approval.workspace;
    const isOrgWide = [...tokens.values()].some(({ orgWide }) => orgWide);
    return {
      ok: true,
      team: isOrgWide ? null : { id: team.id, name: team.name },
      enterprise: team.enterprise ? { id: team.enterprise.id, name: team.enterprise.name } : null,
      is_enterprise_install: isOrgWide,
      authed_user: { id: approval.user, scope: scopes.join(","), access_token: token, token_type: "user" },
    };
  }
}
