import { expect, test, vi } from "vitest";
import { describeFault } from "../../src/admin/faults.js";
import { connectTo, sandboxForTest, source } from "./connected.js";

test.each([
  [{ error: "accesslimited" }, /this network\. The token may be fine: add this machine's IP address/],
  [{ error: "invalid_auth" }, /invalid or revoked, or this network may not use it/],
  [{ error: "not_authed" }, /Authorization header/],
  [{ error: "token_expired" }, /rotating token/],
  [{ error: "account_inactive" }, /Install the app again/],
  [{ error: "two_factor_setup_required" }, /two-factor/],
  [{ error: "team_access_not_granted" }, /not installed in that workspace.*READGATE_TEAM_ID/],
  [{ error: "ekm_access_denied" }, /Enterprise Key Management/],
  [{ error: "no_permission" }, /Ask a Slack admin/],
  [{ error: "org_login_required" }, /moving to Enterprise Grid/],
  [{ error: "not_allowed_token_type" }, /kind of token.*Bot User OAuth Token/],
  [{ status: 407 }, /proxy refused the login/],
  [{ status: 403 }, /proxy or a firewall forbids/],
  [{ status: 404 }, /not Slack's API.*READGATE_SLACK_API_URL/],
])("at start-up, %j gets its cause and its remedy", async (fault, says) => {
  const sandbox = await sandboxForTest();
  sandbox.inject(fault);
  await expect(connectTo(sandbox)).rejects.toThrow(says);
});

test("a refused connection says so", async () => {
  const sandbox = await sandboxForTest();
  await sandbox.close();
  await expect(connectTo(sandbox)).rejects.toThrow(/connection was refused/);
});

test("a cause that begins while the server runs is logged once, and the manager's tools name it", async () => {
  const sandbox = await sandboxForTest();
  const warn = vi.fn();
  const { workspace } = await connectTo(sandbox, { observer: { slackCall() {}, error() {}, warn } });
  sandbox.inject({ error: "accesslimited" });
  await workspace.fetchPins(source("C0FRONT"));
  const { error } = await workspace.person("U0DANA");
  expect(describeFault(error)).toMatch(/does not accept calls from this network/);
  expect(warn.mock.calls).toEqual([[expect.stringMatching(/^A call of pins.list failed\. Slack does not accept/)]]);
});
