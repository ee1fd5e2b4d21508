import { expect, test } from "vitest";
import { BETA, GRID, sampleWorkspace } from "../../src/sandbox/index.js";
import { ids, open, outcome } from "./support.js";

const onGrid = () => open({ workspace: sampleWorkspace({ enterprise: GRID }) });

test.each([
  ["listed", ["C0GENERAL", "C0FRONT", "C0SECRET", "C0DESIGN", "C0PARTNER", "G0TRIO", "D0DANA"]],
  ["omitted", ["C0GENERAL", "C0FRONT", "C0SECRET", "C0PARTNER", "G0TRIO", "D0DANA"]],
])("users.conversations, with unjoined public channels %s", async (unjoinedChannels, expected) => {
  const { bot } = await open({ unjoinedChannels });
  const page = await bot.users.conversations({ user: "U0DANA", types: "public_channel,private_channel,mpim,im" });
  expect(ids(page)).toEqual(expected);
  expect(page.channels.filter((channel) => "is_member" in channel)).toEqual([]);
});

test("on Grid, DMs and group DMs are org-shared, channels are not, and links use the organisation's host", async () => {
  const { bot, workspace } = await onGrid();
  const info = async (channel) => (await bot.conversations.info({ channel })).channel;
  expect(await info("D0DANA")).toMatchObject({ is_org_shared: true });
  expect(await info("G0TRIO")).toMatchObject({ is_org_shared: true, is_shared: true, is_ext_shared: false });
  expect(await info("C0FRONT")).toMatchObject({ is_org_shared: false, is_shared: false });
  expect(workspace.permalink("C0FRONT")).toBe("https://acme.enterprise.slack.com/archives/C0FRONT");
});

test("a sibling workspace's person has the organisation but not the team, and is not in users.list", async () => {
  const { bot, workspace } = await onGrid();
  const user = workspace.addUser({ id: "U0KIM", kind: "sibling" });
  expect((await bot.users.info({ user })).user).toMatchObject({
    team_id: "T0SIBLING",
    enterprise_user: { enterprise_id: GRID.id, teams: ["T0SIBLING"] },
  });
  expect((await bot.users.list({})).members.map(({ id }) => id)).not.toContain(user);
});

test("an organisation's token must name a workspace that it was granted", async () => {
  const { sandbox, bot, workspace } = await onGrid();
  workspace.token(sandbox.botToken).orgWide = true;
  expect(await bot.auth.test()).toMatchObject({ team_id: GRID.id, is_enterprise_install: true });
  expect(await outcome(bot.users.conversations({}))).toBe("missing_argument");
  expect(await outcome(bot.users.conversations({ team_id: BETA.id }))).toBe("team_access_not_granted");
  expect(await outcome(bot.conversations.info({ channel: "C0FRONT" }))).toBe("ok");

  const beta = sandbox.addWorkspace(sampleWorkspace({ ...BETA, enterprise: GRID })).workspace;
  beta.addToken(workspace.token(sandbox.botToken));
  beta.addChannel({ id: "C0BETA", members: ["U0BOT"] });
  expect(ids(await bot.users.conversations({ team_id: BETA.id }))).toContain("C0BETA");
  expect(ids(await bot.users.conversations({ team_id: "T0ACME" }))).not.toContain("C0BETA");
});

test("an outsider can lack `deleted` and the guest flags", async () => {
  const { bot, workspace } = await open();
  const { user } = await bot.users.info({
    user: workspace.addUser({ id: "U0X", kind: "external", withoutFlags: true }),
  });
  expect(user).toMatchObject({ team_id: "T0PARTNER" });
  expect(["deleted", "is_restricted"].filter((flag) => flag in user)).toEqual([]);
});

test("archiving ejects the bot and hides the members, while a user still reads", async () => {
  const { bot, account, workspace } = await open();
  const channel = "C0FRONT";
  workspace.archive(channel);
  expect(await outcome(bot.conversations.history({ channel }))).toBe("not_in_channel");
  expect(await outcome(account.conversations.members({ channel }))).toBe("fetch_members_failed");
  expect(await outcome(account.conversations.history({ channel }))).toBe("ok");
});

test("a group lists its people", async () => {
  const { bot } = await open();
  expect((await bot.usergroups.users.list({ usergroup: "S0WEB" })).users).toEqual(["U0DANA"]);
  expect((await bot.usergroups.list({ include_users: true })).usergroups[0].users).toEqual(["U0DANA"]);
  expect(await outcome(bot.usergroups.users.list({ usergroup: "S0NONE" }))).toBe("no_such_subteam");
});

test("a rotated token has expired, and its successor works", async () => {
  const { sandbox, bot, workspace, as } = await open();
  const successor = workspace.rotateToken(sandbox.botToken);
  expect(await outcome(bot.auth.test())).toBe("token_expired");
  expect(await as(successor).auth.test()).toMatchObject({ user_id: "U0BOT" });
});
