import type { Fault } from "../domain/result.js";

const each = (fault: Fault, codes: string[]): [string, Fault][] => codes.map((code) => [code, fault]);
const final = (reason: string, ...codes: string[]): [string, Fault][] => each({ kind: "final", reason }, codes);
const rejected = (advice: string, ...codes: string[]): [string, Fault][] =>
  each({ kind: "unavailable", cause: "credential", advice }, codes);
const barred = (advice: string, ...codes: string[]): [string, Fault][] => each({ kind: "no_access", advice }, codes);

export const INVALID_ACTION_TOKEN = "The run's action token has expired, or is not valid.";
export const INVALID_TOKEN =
  "The token is invalid or revoked, or this network may not use it. Check the token, and the IP ranges that the app allows.";
export const REVOKED_TOKEN =
  "The token is revoked, or its app or account was removed. Install the app again, and copy the new token from its OAuth & Permissions page.";
export const EXPIRED_TOKEN =
  "It is a rotating token, which has expired after its 12 hours or was revoked. Supply a fresh one, or use an app without token rotation.";

/**
 * The errors that Slack documents for the methods that we call, apart from a missing scope and a rate limit, which
 * carry more than a code. Only the first group is worth sending again. A code that is not here joins that group,
 * since what could not be checked is never a no.
 */
export const FAULT_BY_CODE: ReadonlyMap<string, Fault> = new Map([
  ...each({ kind: "unavailable", cause: "server" }, [
    "assistant_search_context_disabled",
    "fatal_error",
    "fetch_members_failed",
    "internal_error",
    "request_timeout",
    "service_unavailable",
  ]),
  ...each(
    {
      kind: "unavailable",
      cause: "server",
      advice: "The workspace is moving to Enterprise Grid. Wait until the move has ended.",
    },
    ["org_login_required", "team_added_to_org"],
  ),

  // The manager can cure these, so the caller is told to come back.
  ...rejected(
    `Slack does not accept calls from this network. The token may be fine: add this machine's IP address to the ranges that the app and your organisation allow.`,
    "accesslimited",
  ),
  ...rejected(INVALID_TOKEN, "invalid_auth"),
  ...rejected("The token did not reach Slack. Let the Authorization header through any proxy.", "not_authed"),
  ...rejected(REVOKED_TOKEN, "account_inactive", "token_revoked"),
  ...rejected(EXPIRED_TOKEN, "token_expired"),
  ...rejected(
    "The workspace requires two-factor authentication. Sign in to Slack as the token's owner, and set it up.",
    "two_factor_setup_required",
  ),

  ...each({ kind: "no_access" }, [
    "channel_is_limited_access",
    "channel_not_found",
    "context_channel_not_found",
    "method_not_supported_for_channel_type",
    "not_in_channel",
  ]),
  ...barred(
    "The app is not installed in that workspace. Have an admin of the organisation add it, or correct READGATE_TEAM_ID.",
    "team_access_not_granted",
    "team_not_found",
  ),
  ...barred(
    "An admin has withdrawn access through Enterprise Key Management. Ask them to restore it.",
    "ekm_access_denied",
  ),
  ...barred(
    "A setting of the workspace keeps this from the app. Ask a Slack admin to check the app's approval and restrictions.",
    "access_denied",
    "no_permission",
    "restricted_action",
  ),
  ...each({ kind: "not_found" }, [
    "bot_not_found",
    "canvas_deleted",
    "canvas_not_found",
    "file_deleted",
    "file_not_found",
    "invalid_cursor",
    "list_not_found",
    "message_not_found",
    "no_such_subteam",
    "not_visible",
    "subteam_not_found",
    "thread_not_found",
    "user_not_found",
    "user_not_visible",
  ]),

  ...final("Canvases are turned off in this workspace.", "canvas_globally_disabled", "canvas_disabled_user_team"),
  ...final("The organisation that owns this canvas has turned canvases off.", "canvas_disabled_file_team"),
  ...final(
    "An admin has blocked this content from crossing Slack Connect.",
    "slack_connect_canvas_sharing_blocked",
    "slack_connect_lists_sharing_blocked",
    "slack_connect_lists_team_blocked",
    "slack_connect_team_blocked",
  ),
  ...final("This is a template that Slack does not show to the app.", "template_not_visible"),
  ...final(
    "Slack does not offer this feature to the app in this workspace.",
    "archive_not_supported",
    "feature_not_enabled",
    "not_implemented",
    "unknown_method",
  ),
  ...final("The workspace's Slack plan does not include this feature.", "paid_teams_only", "plan_upgrade_required"),
  ...final("Slack does not offer this in an Enterprise organisation.", "enterprise_is_restricted"),
  ...final(
    "Slack does not offer this to the app's kind of token.",
    "is_bot",
    "not_allowed_token_type",
    "user_is_bot",
    "user_is_restricted",
  ),
  ...final("Slack has retired this method. Upgrade readgate.", "deprecated_endpoint", "method_deprecated"),
  ...final(INVALID_ACTION_TOKEN, "invalid_action_token"),
  ...final("Slack's search takes no query that is empty or this long.", "missing_query", "query_too_long"),
  ...final("Slack does not accept that time.", "invalid_ts_latest", "invalid_ts_oldest"),
  ...final(
    "Slack did not understand readgate's request.",
    "invalid_arg_name",
    "invalid_arguments",
    "invalid_array_arg",
    "invalid_charset",
    "invalid_form_data",
    "invalid_limit",
    "invalid_metadata_filter_keys",
    "invalid_post_type",
    "invalid_types",
    "limit_required",
    "missing_argument",
    "missing_post_type",
  ),
]);
