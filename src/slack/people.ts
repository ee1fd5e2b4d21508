import * as z from "zod";
import type { Label, Person } from "../domain/facts.js";
import { type Fetched, fail, ok } from "../domain/result.js";
import type { Api } from "./api.js";
import { MALFORMED } from "./faults.js";
import type { Site } from "./links.js";

/** Slack's own users, which it does not flag as bots. */
const SYSTEM_USERS = ["USLACKBOT", "USLACK"];

const Flag = z.boolean().optional();
/** Only for display, so an odd value is dropped. */
const Shown = z.string().optional().catch(undefined);

const SlackUser = z.object({
  id: z.string(),
  team_id: z.string().optional(),
  enterprise_user: z.object({ id: z.string().optional(), teams: z.array(z.string()).optional() }).optional(),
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

const UserAnswer = z.object({ user: SlackUser });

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

/** Slack may leave `deleted` out. It takes the guest flags from a deactivated user, so those prove as much. */
const isActive = ({ deleted, is_restricted }: SlackUser): boolean =>
  deleted === undefined ? is_restricted !== undefined : !deleted;

export async function lookUpPerson(api: Api, { teamId }: Pick<Site, "teamId">, id: string): Promise<Fetched<Person>> {
  const answer = await api.call("users.info", { user: id }, UserAnswer);
  if (!answer.ok) return answer;
  const { user } = answer.value;
  if (user.id !== id && user.enterprise_user?.id !== id) return fail(MALFORMED);

  const label = labelOf(user, teamId);
  if (!user.deleted && !label && !isMember(user, teamId)) return fail(MALFORMED);

  const { profile } = user;
  const realName = profile?.real_name || user.real_name;
  const status = [profile?.status_emoji, profile?.status_text].filter(Boolean).join(" ");
  const liveStanding = label ? "limited" : "member";
  return ok({
    id,
    standing: isActive(user) ? liveStanding : "none",
    ...(user.deleted && { deactivated: true }),
    name: profile?.display_name || realName || user.name || id,
    ...(label && { label }),
    ...(user.tz && { timeZone: user.tz }),
    ...(realName && { realName }),
    ...(profile?.title && { title: profile.title }),
    ...(status && { status }),
  });
}
