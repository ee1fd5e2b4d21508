import { expect, test } from "vitest";
import * as z from "zod";
import { openClient } from "../../src/slack/client.js";
import { FAULT_BY_CODE } from "../../src/slack/error-codes.js";
import { sandboxForTest } from "./connected.js";

/** The codes of Slack's method reference, by what should follow from each. */
const DOCUMENTED = {
  retried: `assistant_search_context_disabled fatal_error fetch_members_failed internal_error org_login_required
    request_timeout service_unavailable team_added_to_org`,
  credential: `accesslimited account_inactive invalid_auth not_authed token_expired token_revoked
    two_factor_setup_required`,
  no_access: `channel_is_limited_access channel_not_found context_channel_not_found
    method_not_supported_for_channel_type not_in_channel`,
  barred: "access_denied ekm_access_denied no_permission restricted_action team_access_not_granted team_not_found",
  not_found: `bot_not_found canvas_deleted canvas_not_found file_deleted file_not_found invalid_cursor list_not_found
    message_not_found no_such_subteam not_visible subteam_not_found thread_not_found user_not_found user_not_visible`,
  final: `archive_not_supported canvas_disabled_file_team canvas_disabled_user_team canvas_globally_disabled
    deprecated_endpoint enterprise_is_restricted feature_not_enabled invalid_action_token invalid_arg_name
    invalid_arguments invalid_array_arg invalid_charset invalid_form_data invalid_limit invalid_metadata_filter_keys
    invalid_post_type invalid_ts_latest invalid_ts_oldest invalid_types is_bot limit_required method_deprecated
    missing_argument missing_post_type missing_query not_allowed_token_type not_implemented paid_teams_only
    plan_upgrade_required query_too_long slack_connect_canvas_sharing_blocked slack_connect_lists_sharing_blocked
    slack_connect_lists_team_blocked slack_connect_team_blocked template_not_visible unknown_method user_is_bot
    user_is_restricted`,
};
const codesOf = (group: string) => DOCUMENTED[group].split(/\s+/);

/** Each code is Slack's answer to the first attempt at a call of its own. */
async function meet(codes: string[], waitMs = 20_000) {
  const sandbox = await sandboxForTest();
  const client = openClient({ apiUrl: sandbox.apiUrl, observer: { slackCall() {}, error() {} }, now: Date.now });
  const api = client.as(sandbox.botToken, {
    priority: "read",
    requester: "U0DANA",
    waitUntilMs: performance.now() + waitMs,
  });
  for (const code of codes) sandbox.inject({ params: { code }, error: code, times: 1 });
  const answers = await Promise.all(codes.map((code) => api.call("emoji.list", { code }, z.object({}))));
  await client.close();
  return { answers, calls: sandbox.calls.length };
}

test("the table holds these codes, and no others", () => {
  expect([...FAULT_BY_CODE.keys()].sort()).toEqual(Object.keys(DOCUMENTED).flatMap(codesOf).sort());
});

test("a passing error, or an unknown one, is followed by another attempt", async () => {
  const codes = [...codesOf("retried"), "never_heard_of"];
  expect(await meet(codes)).toEqual({ answers: codes.map(() => ({ ok: true, value: {} })), calls: codes.length * 2 });
});

test.each([
  ["credential", { kind: "unavailable", cause: "credential", advice: expect.stringMatching(/\. [A-Z].+\.$/) }],
  ["no_access", { kind: "no_access" }],
  ["barred", { kind: "no_access", advice: expect.stringContaining("admin") }],
  ["not_found", { kind: "not_found" }],
  ["final", { kind: "final", reason: expect.stringMatching(/^[A-Z][^_]+\.$/) }],
])("an error of the group %s is not sent again", async (group, error) => {
  const codes = codesOf(group);
  expect(await meet(codes)).toEqual({ answers: codes.map(() => ({ ok: false, error })), calls: codes.length });
});

test.each(["ratelimited", "rate_limited"])("%s is a rate limit", async (code) => {
  expect((await meet([code], 0)).answers).toEqual([
    { ok: false, error: { kind: "rate_limited", retryAfterSeconds: 30 } },
  ]);
});
