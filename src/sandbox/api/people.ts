import type { Raw, UserSeed } from "../workspace/seeds.js";
import { botIdOf } from "../workspace/workspace.js";
import { pageOf } from "./paging.js";
import { type ApiRequest, type Handler, isBot, requireScope, SlackError } from "./request.js";

export const OTHER_TEAM = "T0PARTNER";

function userView({ workspace }: ApiRequest, user: UserSeed): Raw {
  const { id, kind = "member", name = id, realName = name, title = "" } = user;
  const team = kind === "external" ? OTHER_TEAM : workspace.team.id;
  const handle = name.toLowerCase();
  const profile = {
    real_name: realName,
    display_name: name,
    title,
    status_text: "",
    status_emoji: "",
    team,
    ...(kind === "bot" ? { bot_id: botIdOf(id) } : { email: `${id.toLowerCase()}@example.com`, phone: "555-0100" }),
  };
  const always = { id, team_id: team, name: handle, profile, is_bot: kind === "bot", is_app_user: false };
  // Slack strips the guest flags and the zone from a deactivated user.
  if (user.deactivated) return { ...always, deleted: true, ...user.raw };
  return {
    ...always,
    deleted: false,
    real_name: realName,
    tz: user.tz ?? "UTC",
    is_admin: false,
    is_owner: false,
    is_restricted: kind === "guest" || kind === "single_channel_guest",
    is_ultra_restricted: kind === "single_channel_guest",
    ...user.raw,
  };
}

export const authTest: Handler = (request) => {
  const { workspace, caller } = request;
  const user = workspace.user(caller.user);
  return {
    url: workspace.team.url,
    team: workspace.team.name,
    team_id: user.kind === "external" ? OTHER_TEAM : workspace.team.id,
    user: (user.name ?? user.id).toLowerCase(),
    user_id: user.id,
    bot_id: isBot(request) ? botIdOf(user.id) : undefined,
    is_enterprise_install: false,
    ...caller.raw,
  };
};

export const usersInfo: Handler = (request) => {
  requireScope(request, "users:read");
  const find = (id = "") => {
    const user = request.workspace.users.get(id);
    if (!user) throw new SlackError("user_not_found");
    return userView(request, user);
  };
  const { user, users } = request.params;
  return users ? { users: users.split(",").map((id) => find(id)) } : { user: find(user) };
};

export const usersList: Handler = (request) => {
  requireScope(request, "users:read");
  const { workspace } = request;
  const isOurs = (id: string) => workspace.user(id).kind !== "external";
  const { items, ...rest } = pageOf(request, { usual: 1000, most: 1000 }, [workspace.userIds], isOurs);
  return { members: items.map((id) => userView(request, workspace.user(id))), ...rest };
};

export const botsInfo: Handler = (request) => {
  requireScope(request, "users:read");
  const app = request.workspace.apps.get(request.params.bot ?? "");
  if (!app) throw new SlackError("bot_not_found");
  const { id, name, user, raw } = app;
  return { bot: { id, name, app_id: `A${id.slice(1)}`, user_id: user, deleted: false, ...raw } };
};

export const usergroupsList: Handler = (request) => {
  requireScope(request, "usergroups:read");
  const { groups, team } = request.workspace;
  return {
    usergroups: [...groups.values()].map(({ id, handle, name = handle, raw }) => ({
      id,
      team_id: team.id,
      is_usergroup: true,
      name,
      handle,
      date_delete: 0,
      ...raw,
    })),
  };
};

export const emojiList: Handler = (request) => {
  requireScope(request, "emoji:read");
  return { emoji: Object.fromEntries(request.workspace.emoji) };
};
