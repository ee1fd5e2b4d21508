import { botIdOf, type UserSeed } from "../workspace/directory.js";
import type { Raw } from "../workspace/seeds.js";
import { pageOf } from "./paging.js";
import { type ApiRequest, isBot, isTrue, type Methods, requireScope, SlackError } from "./request.js";

export const OTHER_TEAM = "T0PARTNER";
export const SIBLING_TEAM = "T0SIBLING";

export function teamOf({ workspace }: ApiRequest, { kind }: UserSeed): string {
  if (kind === "external") return OTHER_TEAM;
  return kind === "sibling" ? SIBLING_TEAM : workspace.team.id;
}

function userJson(request: ApiRequest, user: UserSeed): Raw {
  const { id, kind = "member", name = id, realName = name, title = "" } = user;
  const team = teamOf(request, user);
  const enterprise = kind === "external" ? undefined : request.workspace.team.enterprise;
  const handle = user.handle ?? name.toLowerCase();
  const profile = {
    real_name: realName,
    display_name: name,
    title,
    status_text: "",
    status_emoji: "",
    team,
    ...(kind === "bot" ? { bot_id: botIdOf(id) } : { email: `${id.toLowerCase()}@example.com`, phone: "555-0100" }),
  };
  const always = {
    id,
    team_id: team,
    name: handle,
    profile,
    is_bot: kind === "bot",
    is_app_user: false,
    enterprise_user: enterprise && {
      id,
      enterprise_id: enterprise.id,
      enterprise_name: enterprise.name,
      teams: [team],
    },
  };
  // Slack strips the guest flags and the zone from a deactivated user.
  if (user.deactivated) return { ...always, deleted: true, ...user.raw };
  if (user.withoutFlags) return { ...always, ...user.raw };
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

export const PEOPLE_METHODS: Methods = {
  "auth.test"(request) {
    const { workspace, caller } = request;
    const user = workspace.user(caller.user);
    const organisation = caller.orgWide ? workspace.team.enterprise : undefined;
    return {
      url: (organisation ?? workspace.team).url,
      team: (organisation ?? workspace.team).name,
      team_id: organisation?.id ?? teamOf(request, user),
      enterprise_id: workspace.team.enterprise?.id,
      user: (user.name ?? user.id).toLowerCase(),
      user_id: user.id,
      bot_id: isBot(request) ? botIdOf(user.id) : undefined,
      is_enterprise_install: organisation !== undefined,
      ...caller.raw,
    };
  },

  "users.info"(request) {
    requireScope(request, "users:read");
    const find = (id = "") => {
      const user = request.workspace.users.get(id);
      if (!user) throw new SlackError("user_not_found");
      return userJson(request, user);
    };
    const { user, users } = request.params;
    return users ? { users: users.split(",").map((id) => find(id)) } : { user: find(user) };
  },

  "users.list"(request) {
    requireScope(request, "users:read");
    const { workspace } = request;
    const isOurs = (user: UserSeed) => teamOf(request, user) === workspace.team.id;
    const { items, ...rest } = pageOf(request, { usual: 1000, most: 1000 }, workspace.users.values(), isOurs);
    return { members: items.map((user) => userJson(request, user)), ...rest };
  },

  "bots.info"(request) {
    requireScope(request, "users:read");
    const app = request.workspace.apps.get(request.params.bot ?? "");
    if (!app) throw new SlackError("bot_not_found");
    const { id, name, user, raw } = app;
    return { bot: { id, name, app_id: `A${id.slice(1)}`, user_id: user, deleted: false, ...raw } };
  },

  "usergroups.list"(request) {
    requireScope(request, "usergroups:read");
    const { groups, team } = request.workspace;
    return {
      usergroups: [...groups.values()].map(({ id, handle, name = handle, members = [], raw }) => ({
        id,
        team_id: team.id,
        is_usergroup: true,
        name,
        handle,
        date_delete: 0,
        users: isTrue(request.params.include_users) ? members : undefined,
        ...raw,
      })),
    };
  },

  "usergroups.users.list"(request) {
    requireScope(request, "usergroups:read");
    const group = request.workspace.groups.get(request.params.usergroup ?? "");
    if (!group) throw new SlackError("no_such_subteam");
    return { users: group.members ?? [] };
  },

  "emoji.list"(request) {
    requireScope(request, "emoji:read");
    return { emoji: Object.fromEntries(request.workspace.emoji) };
  },
};
