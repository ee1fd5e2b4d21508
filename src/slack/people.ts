import * as z from "zod";
import type { Label, Person } from "../domain/facts.js";
import type { Dated, Page } from "../domain/platform.js";
import { type Fetched, fail, ok } from "../domain/result.js";
import type { Api } from "./api.js";
import { MALFORMED } from "./faults.js";
import type { Site } from "./links.js";
import { FULL_PAGE, NextCursor } from "./paging.js";

/** Slack's own users, which it does not flag as bots. */
const SYSTEM_USERS = ["USLACKBOT", "USLACK"];

const Flag = z.boolean().optional();
const Id = z.string().nullish();
/** Only for display, so an odd value is dropped. */
const Shown = z.string().optional().catch(undefined);

const SlackUser = z.object({
  id: z.string(),
  team_id: Id,
  enterprise_user: z.object({ id: Id, enterprise_id: Id, teams: z.array(z.string()).nullish() }).nullish(),
  deleted: Flag,
  is_bot: Flag,
  is_stranger: Flag,
  is_restricted: Flag,
  is_ultra_restricted: Flag,
  name: Shown,
  real_name: Shown,
  tz: Shown,
  profile: z
    .object({ display_name: Shown, real_name: Shown, title: Shown, status_text: Shown, status_emoji: Shown })
    .optional()
    .catch(undefined),
});
type SlackUser = z.infer<typeof SlackUser>;

type Home = Pick<Site, "teamId" | "enterpriseId">;

const UserAnswer = z.object({ user: SlackUser });
const UsersAnswer = z.object({ members: z.array(z.unknown()), response_metadata: NextCursor });

/** On Enterprise Grid, `team_id` is just one of a user's workspaces, or the organisation. */
function teamsOf(user: SlackUser): string[] {
  if (user.enterprise_user?.teams?.length) return user.enterprise_user.teams;
  return user.team_id ? [user.team_id] : [];
}

function labelOf(user: SlackUser, teamId: string): Label | undefined {
  const teams = teamsOf(user);
  if (user.is_bot || SYSTEM_USERS.includes(user.id)) return "app";
  if (user.is_stranger || (teams.length > 0 && !teams.includes(teamId))) return "external";
  if (user.is_restricted || user.is_ultra_restricted) return "guest";
  return undefined;
}

/** Membership is proved by what Slack says, never by what it leaves out. */
const isMember = (user: SlackUser, teamId: string): boolean =>
  (user.enterprise_user?.teams ?? [user.team_id]).includes(teamId) &&
  user.is_bot === false &&
  user.is_restricted === false &&
  user.is_ultra_restricted === false;

const isInOrganisation = (user: SlackUser, { enterpriseId }: Home): boolean =>
  enterpriseId !== undefined && user.enterprise_user?.enterprise_id === enterpriseId && !user.is_stranger;

/** A person of another organisation. On Grid, someone who has left this workspace is not one. */
function isOutsider(user: SlackUser, { teamId, enterpriseId }: Home): boolean {
  const homes = [user.team_id, user.enterprise_user?.enterprise_id, ...teamsOf(user)];
  return labelOf(user, teamId) === "external" && !homes.some((home) => home && [teamId, enterpriseId].includes(home));
}

/**
 * Slack may leave `deleted` out. Since it removes the guest flags from a deactivated user, their presence also proves
 * that a user is active. An outsider may have neither and counts as active: they can read only what they are in now.
 */
const isActive = (user: SlackUser, home: Home): boolean =>
  user.deleted === undefined ? user.is_restricted !== undefined || isOutsider(user, home) : !user.deleted;

function personOf(user: SlackUser, id: string, home: Home): Person | undefined {
  const label = labelOf(user, home.teamId);
  if (!user.deleted && !label && !isMember(user, home.teamId)) return undefined;

  const { profile } = user;
  const realName = profile?.real_name || user.real_name;
  const status = [profile?.status_emoji, profile?.status_text].filter(Boolean).join(" ");
  const liveStanding = label ? "limited" : "member";
  return {
    id,
    standing: isActive(user, home) ? liveStanding : "none",
    ...(user.deleted && { deactivated: true }),
    name: profile?.display_name || realName || user.name || id,
    ...(label && { label }),
    ...(label === "external" && isInOrganisation(user, home) && { inOrganisation: true }),
    ...(user.tz && { timeZone: user.tz }),
    ...(realName && { realName }),
    ...(user.name && { handle: user.name }),
    ...(profile?.title && { title: profile.title }),
    ...(status && { status }),
  };
}

/** A page of `users.list`, without the entries that lack what would prove a person's standing. */
export async function askPeople(api: Api, home: Home, cursor?: string): Promise<Dated<Fetched<Page<Person>>>> {
  const { value: answer, askedAtMs } = await api.callDated("users.list", { limit: FULL_PAGE, cursor }, UsersAnswer);
  if (!answer.ok) return { value: answer, askedAtMs };
  const items = answer.value.members.flatMap((entry) => {
    const user = SlackUser.safeParse(entry).data;
    return (user && personOf(user, user.id, home)) ?? [];
  });
  return { value: ok({ items, next: answer.value.response_metadata }), askedAtMs };
}

async function askUser(api: Api, id: string): Promise<Dated<Fetched<SlackUser>>> {
  const { value: answer, askedAtMs } = await api.callDated("users.info", { user: id }, UserAnswer);
  if (!answer.ok) return { value: answer, askedAtMs };
  const { user } = answer.value;
  return { value: user.id === id || user.enterprise_user?.id === id ? ok(user) : fail(MALFORMED), askedAtMs };
}

export async function lookUpPerson(api: Api, home: Home, id: string): Promise<Fetched<Person>> {
  const { value: user } = await askUser(api, id);
  if (!user.ok) return user;
  const person = personOf(user.value, id, home);
  return person ? ok(person) : fail(MALFORMED);
}

/** Someone whom the workspace does not know has no standing. */
export async function lookUpRequester(api: Api, home: Home, id: string): Promise<Fetched<Dated<Person>>> {
  const { value: user, askedAtMs } = await askUser(api, id);
  if (!user.ok && user.error.kind !== "not_found" && user.error.kind !== "no_access") return user;
  const person: Person | undefined = user.ok ? personOf(user.value, id, home) : { id, name: id, standing: "none" };
  return person ? ok({ value: person, askedAtMs }) : fail(MALFORMED);
}

/** True for a person or an app that Slack places in this workspace. */
export async function isOfWorkspace(api: Api, { teamId }: Home, id: string): Promise<Fetched<boolean>> {
  const { value: user } = await askUser(api, id);
  return user.ok ? ok(!user.value.is_stranger && teamsOf(user.value).includes(teamId)) : user;
}
