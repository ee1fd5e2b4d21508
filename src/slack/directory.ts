import * as z from "zod";
import type { Conversation } from "../domain/facts.js";
import type { Dated, Workspace } from "../domain/platform.js";
import { type Fetched, fail, ok } from "../domain/result.js";
import { mergeAnswers, SlackConversation, toConversation, toListed } from "./conversation.js";
import { MALFORMED } from "./faults.js";
import { Listing, type ListQuery } from "./listing.js";
import { FULL_PAGE, faultsOf, NextCursor, worstFault } from "./paging.js";
import { type Login, loginsOf, type Session } from "./session.js";
import { isRejection } from "./token.js";

const ALIAS = "alias:";

const Channels = z.array(SlackConversation);
const ChannelsAnswer = z.object({ channels: Channels, response_metadata: NextCursor });
const AppName = z.object({ bot: z.object({ name: z.string() }) }).transform(({ bot }) => bot.name);
const GroupNames = z
  .object({
    usergroups: z.array(z.object({ id: z.string(), handle: z.string().optional(), name: z.string().optional() })),
  })
  .transform(({ usergroups }) => new Map(usergroups.map(({ id, handle, name }) => [id, handle || name || id])));
const Emoji = z
  .object({ emoji: z.record(z.string(), z.string()) })
  .transform(({ emoji }) =>
    Object.entries(emoji).map(([name, image]) =>
      image.startsWith(ALIAS) ? { name, alias: image.slice(ALIAS.length) } : { name },
    ),
  );

/** Fails unless the whole list was read, and every entry says what it is. */
async function listJoined(
  session: Session,
  login: Login,
  query: Omit<ListQuery, "method">,
): Promise<Fetched<Dated<Conversation[]>>> {
  const list = await new Listing(login, { method: "users.conversations", ...query }).readAll();
  if (!list.ok) return list;
  const value = Channels.safeParse(list.value.value).data?.map((raw) => toConversation(raw, login, session));
  return value ? ok({ ...list.value, value }) : fail(MALFORMED);
}

/** If Slack rejects the read account, the bot's list is given alone. */
async function listChannelsOf(session: Session, user: string): Promise<Fetched<Dated<Conversation[]>>> {
  const asked = await Promise.all(
    loginsOf(session).map(async (login) => {
      const list = await listJoined(session, login, { user, types: ["public_channel", "private_channel"] });
      return login.credential === "account" && isRejection(list) ? [] : list;
    }),
  );
  const lists = asked.flat();
  const fault = worstFault(faultsOf(lists));
  if (fault) return fail(fault);
  const whole = lists.flatMap((list) => (list.ok ? list.value : []));
  const byId = new Map<string, Conversation>();
  for (const channel of whole.flatMap(({ value }) => value)) {
    const earlier = byId.get(channel.id);
    if (channel.kind === "channel") byId.set(channel.id, earlier ? mergeAnswers(earlier, channel) : channel);
  }
  return ok({ value: [...byId.values()], askedAtMs: Math.min(...whole.map(({ askedAtMs }) => askedAtMs)) });
}

type Directory = Pick<Workspace, "appName" | "groupNames" | "publicChannels" | "channelsOf" | "botsChannels" | "emoji">;

/** Apps, user groups, channel lists and emoji, each asked for when needed. */
export function openDirectory(session: Session): Directory {
  const { api } = session.bot;
  return {
    appName: (bot) => api.call("bots.info", { bot }, AppName),
    groupNames: () => api.call("usergroups.list", { include_disabled: true }, GroupNames),
    emoji: () => api.call("emoji.list", {}, Emoji),
    channelsOf: (user) => listChannelsOf(session, user),

    async botsChannels() {
      const list = await listJoined(session, session.bot, { types: ["public_channel"] });
      return list.ok ? ok(new Set(list.value.value.map(({ id }) => id))) : list;
    },

    async publicChannels(cursor) {
      const params = { types: "public_channel", limit: FULL_PAGE, cursor };
      const { value: answer, askedAtMs } = await api.callDated("conversations.list", params, ChannelsAnswer);
      if (!answer.ok) return answer;
      const { channels, response_metadata: next } = answer.value;
      // The list is this workspace's, also where an entry does not say so.
      const ours = { context_team_id: session.site.teamId };
      const items = channels.map((raw) => toListed({ ...ours, ...raw }, session)).filter((channel) => !channel.private);
      return ok({ items, ...(next && { next }), askedAtMs });
    },
  };
}
