import type { Token } from "../workspace/directory.js";
import type { Raw } from "../workspace/seeds.js";
import { CONVERSATION_METHODS } from "./conversations.js";
import { FILE_METHODS, kindOf, seenFile } from "./files.js";
import { MESSAGE_METHODS } from "./messages.js";
import { PEOPLE_METHODS } from "./people.js";
import { POSTING_METHODS } from "./posting.js";
import { type ApiRequest, SlackError } from "./request.js";
import { SEARCH_METHODS } from "./search.js";

const METHODS = new Map(
  [PEOPLE_METHODS, CONVERSATION_METHODS, MESSAGE_METHODS, POSTING_METHODS, FILE_METHODS, SEARCH_METHODS].flatMap(
    (methods) => Object.entries(methods),
  ),
);

const NEEDS_TEAM = /^(users\.(conversations|list)|conversations\.list|bots\.info|usergroups\..*)$/;

/** An organisation's token must name a workspace on these methods. A workspace's token ignores `team_id`. */
function requireTeam(method: string, { workspace, params }: Unchecked, caller: Token): void {
  if (!caller.orgWide || !NEEDS_TEAM.test(method)) return;
  if (!params.team_id) throw new SlackError("missing_argument", { arg: "team_id" });
  if (params.team_id !== workspace.team.id) throw new SlackError("team_access_not_granted");
}

/** A call before its token is checked. */
export type Unchecked = Omit<ApiRequest, "caller"> & { token: string | undefined };

/** The token's record, or Slack's error code. */
function authenticate({ workspace, token }: Unchecked): Token | string {
  if (!token) return "not_authed";
  const caller = workspace.tokens.get(token);
  if (!caller) return "invalid_auth";
  if (caller.revoked) return "token_revoked";
  if (caller.expired) return "token_expired";
  return workspace.user(caller.user).deactivated ? "account_inactive" : caller;
}

export function answerMethod(method: string, request: Unchecked): { body: Raw; scopes?: string[] } {
  const handler = METHODS.get(method);
  if (!handler) return { body: { ok: false, error: "unknown_method", req_method: method } };
  const caller = authenticate(request);
  if (typeof caller === "string") return { body: { ok: false, error: caller } };
  try {
    requireTeam(method, request, caller);
    return { body: { ok: true, ...handler({ ...request, caller }) }, scopes: caller.scopes };
  } catch (error) {
    if (!(error instanceof SlackError)) throw error;
    return { body: { ok: false, error: error.message, ...error.fields }, scopes: caller.scopes };
  }
}

export function answerDownload(
  request: Unchecked,
  path: string,
): { bytes: Uint8Array; mimetype: string } | "sign_in" | "missing" {
  const caller = authenticate(request);
  if (typeof caller === "string" || !caller.scopes.includes("files:read")) return "sign_in";
  const file = seenFile({ ...request, caller }, request.params.file);
  if (!file) return "sign_in";
  if (path.startsWith("/files-tmb/")) {
    if (path.endsWith("/captions")) return { bytes: Buffer.from(file.captions ?? ""), mimetype: "text/vtt" };
    return file.thumbnail ? { bytes: file.thumbnail, mimetype: "image/png" } : "missing";
  }
  const bytes = file.bytes ?? file.readContent?.();
  if (!bytes) return "missing";
  return { bytes, mimetype: file.markdown === undefined ? kindOf(file).mimetype : "text/html" };
}
