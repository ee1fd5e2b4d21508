import * as z from "zod";
import type { Found, Observations } from "../../domain/probe.js";
import { type Fetched, isTransient, ok } from "../../domain/result.js";
import type { Api, Params } from "../api.js";
import { isOnlyOrgShared, SlackConversation } from "../conversation.js";
import { askMembers } from "../members.js";
import { FULL_PAGE, NextCursor } from "../paging.js";
import { lookUpPerson } from "../people.js";
import type { Session } from "../session.js";

/** How many people, channels or DMs are tried for one assumption. */
const TRIES = 3;
/** The flags that decide who may read. A list's entry stands in for `conversations.info` on all of them. */
const FLAGS = ["is_private", "is_shared", "is_ext_shared", "is_org_shared", "is_pending_ext_shared"];

export type Observed<Names extends keyof Observations["found"]> = Pick<Observations["found"], Names>;

/** Kept as Slack sent it, since a missing field is what the probe looks for. */
const Entry = z.looseObject({ id: z.string() });
export type Entry = z.infer<typeof Entry>;

const List = z
  .object({ channels: z.array(Entry), response_metadata: NextCursor })
  .transform(({ channels, response_metadata: next }) => ({ entries: channels, complete: next === undefined }));
type List = z.infer<typeof List>;

const Info = z.object({ channel: Entry }).transform(({ channel }) => channel);

export const askInfo = (api: Api, channel: string): Promise<Fetched<Entry>> =>
  api.call("conversations.info", { channel }, Info);

/** One page: a probe needs an example, not the whole list. Without `user`, the bot's own channels. */
export function askChannels({ bot }: Session, params: Params = {}): Promise<Fetched<List>> {
  const types = bot.scopes.includes("groups:read") ? "public_channel,private_channel" : "public_channel";
  return bot.api.call("users.conversations", { types, limit: FULL_PAGE, ...params }, List);
}

/** A full member who is in the channel. */
async function findPerson({ bot, site }: Session, channel: string): Promise<Fetched<string | undefined>> {
  const { value: members } = await askMembers(bot.api, channel);
  if (!members.ok) return members;
  for (const id of members.value.items.filter((member) => member !== bot.userId).slice(0, TRIES)) {
    const person = await lookUpPerson(bot.api, site, id);
    if (person.ok && person.value.standing === "member") return ok(id);
    if (!person.ok && isTransient(person.error)) return person;
  }
  return ok(undefined);
}

function compareFlags(info: Entry, { entries, complete }: List): Found<"list_flags"> {
  const entry = entries.find(({ id }) => id === info.id);
  if (!entry) return ok(complete ? "absent" : "no_person");
  if (!SlackConversation.safeParse(entry).success) return ok("lacking");
  if (FLAGS.some((flag) => flag in entry && Boolean(entry[flag]) !== Boolean(info[flag]))) return ok("contrary");
  return ok(FLAGS.some((flag) => flag in info && !(flag in entry)) ? "partial" : "same");
}

/** Private channels come first, since there a wrong entry would matter most. */
async function compareMembers(api: Api, user: string, entries: Entry[]): Promise<Found<"list_membership">> {
  const others = entries.toSorted((a, b) => Number(b.is_private === true) - Number(a.is_private === true));
  let confirmed = false;
  for (const { id } of others.slice(0, TRIES)) {
    const { value: members } = await askMembers(api, id);
    if (!members.ok) return members;
    if (members.value.items.includes(user)) confirmed = true;
    else if (!members.value.next) return ok("foreign");
  }
  return ok(confirmed ? "own" : "no_channel");
}

/** Compares one member's list of conversations with `conversations.info` and `conversations.members`. */
export async function probeOwnList(session: Session, info: Entry): Promise<Observed<"list_flags" | "list_membership">> {
  const user = await findPerson(session, info.id);
  if (!user.ok) return { list_flags: user, list_membership: user };
  if (!user.value) return { list_flags: ok("no_person"), list_membership: ok("no_person") };
  const list = await askChannels(session, { user: user.value });
  if (!list.ok) return { list_flags: list, list_membership: list };
  const others = list.value.entries.filter(({ id, is_archived }) => id !== info.id && !is_archived);
  return {
    list_flags: compareFlags(info, list.value),
    list_membership: await compareMembers(session.bot.api, user.value, others),
  };
}

export async function probeUnjoined(session: Session): Promise<Found<"list_unjoined">> {
  const all = await session.bot.api.call("conversations.list", { exclude_archived: true, limit: FULL_PAGE }, List);
  if (!all.ok) return all;
  const channel = all.value.entries.find(({ is_member, num_members }) => is_member === false && num_members !== 0);
  if (!channel) return ok("no_channel");
  const user = await findPerson(session, channel.id);
  if (!user.ok) return user;
  if (!user.value) return ok("no_channel");
  const list = await askChannels(session, { user: user.value });
  if (!list.ok) return list;
  if (list.value.entries.some(({ id }) => id === channel.id)) return ok("listed");
  return ok(list.value.complete ? "omitted" : "no_channel");
}

export async function probeDm(session: Session): Promise<Found<"dm_flags">> {
  const list = await askChannels(session, { types: "im" });
  if (!list.ok) return list;
  const dms = list.value.entries.filter(({ user }) => user !== "USLACKBOT" && user !== session.bot.userId);
  for (const { id } of dms.slice(0, TRIES)) {
    const info = await askInfo(session.bot.api, id);
    if (!info.ok) return info;
    const dm = SlackConversation.safeParse(info.value).data;
    if (!dm?.is_im) return ok("lacking");
    if (isOnlyOrgShared(dm)) return ok("org_shared");
    // A DM through Slack Connect is rightly shared, and says nothing about the others.
    if (!dm.is_ext_shared) return ok(dm.is_shared ? "shared" : "plain");
  }
  return ok("no_dm");
}
