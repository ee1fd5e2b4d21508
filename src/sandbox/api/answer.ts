import type { Raw, Token } from "../workspace/seeds.js";
import * as conversations from "./conversations.js";
import * as files from "./files.js";
import * as messages from "./messages.js";
import * as people from "./people.js";
import * as posting from "./posting.js";
import { type ApiRequest, type Handler, SlackError } from "./request.js";
import { assistantSearchContext } from "./search.js";

const METHODS = new Map<string, Handler>([
  ["auth.test", people.authTest],
  ["users.info", people.usersInfo],
  ["users.list", people.usersList],
  ["bots.info", people.botsInfo],
  ["usergroups.list", people.usergroupsList],
  ["usergroups.users.list", people.usergroupsUsersList],
  ["emoji.list", people.emojiList],
  ["conversations.info", conversations.conversationsInfo],
  ["conversations.members", conversations.conversationsMembers],
  ["conversations.list", conversations.conversationsList],
  ["users.conversations", conversations.usersConversations],
  ["pins.list", conversations.pinsList],
  ["bookmarks.list", conversations.bookmarksList],
  ["conversations.history", messages.conversationsHistory],
  ["conversations.replies", messages.conversationsReplies],
  ["chat.getPermalink", messages.chatGetPermalink],
  ["chat.postMessage", posting.chatPostMessage],
  ["chat.postEphemeral", posting.chatPostEphemeral],
  ["sandbox.respond", posting.respond],
  ["files.info", files.filesInfo],
  ["canvases.getContent", files.canvasesGetContent],
  ["slackLists.items.list", files.slackListsItemsList],
  ["assistant.search.context", assistantSearchContext],
]);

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
  const file = files.seenFile({ ...request, caller }, request.params.file);
  if (!file) return "sign_in";
  if (path.startsWith("/files-tmb/")) {
    if (path.endsWith("/captions")) return { bytes: Buffer.from(file.captions ?? ""), mimetype: "text/vtt" };
    return file.thumbnail ? { bytes: file.thumbnail, mimetype: "image/png" } : "missing";
  }
  const bytes = file.bytes ?? file.readContent?.();
  if (!bytes) return "missing";
  return { bytes, mimetype: file.markdown === undefined ? files.kindOf(file).mimetype : "text/html" };
}
