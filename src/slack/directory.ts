import * as z from "zod";
import type { Conversation } from "../domain/facts.js";
import type { Dated, Workspace } from "../domain/platform.js";
import { type Fault, type Fetched, fail, ok } from "../domain/result.js";
import { mergeAnswers, SlackConversation, toConversation, toListed } from "./conversation.js";
import { MALFORMED } from "./faults.js";
import { Listing } from "./listing.js";
import { FULL_PAGE, NextCursor, TOO_MANY_PAGES, worstFault } from "./paging.js";
import { loginsOf, type Session } from "./session.js";
import { isRejection } from "./token.js";

const ALIAS = "alias:";

const Channels = z.array(SlackConversation);
const ChannelsAnswer = z.object({ channels: Channels, response_metadata: NextCursor });
const BotAnswer = z.object({ bot: z.object({ name: z.string() }) });
const GroupsAnswer = z.object({
  usergroups: z.array(z.object({ id: z.string(), handle: z.string().optional(), name: z.string().optional() })),
});
const EmojiAnswer = z.object({ emoji: z.record(z.string(), z.string()) });

/** Fails unless the whole list was read. If Slack rejects the read account, the bot's list is given alone. */
async function listChannelsOf(session: Session, user: string): Promise<Fetched<Dated<Conversation[]>>> {
  const byId = new Map<string, Conversation>();
  const faults: Fault[] = [];
  let askedAtMs = Number.POSITIVE_INFINITY;
  const lists = await Promise.all(
    loginsOf(session).map(async (login) => {
      const listing = new Listing(login, {
        method: "users.conversations",
        user,
        types: ["public_channel", "private_channel"],
      });
      await listing.read();
      return { login, listing };
    }),
  );
  for (const { login, listing } of lists) {
    if (login.credential === "account" && listing.fault && isRejection(fail(listing.fault))) continue;
    if (!listing.complete) faults.push(listing.fault ?? TOO_MANY_PAGES);
    askedAtMs = Math.min(askedAtMs, ...listing.pages.map((page) => page.askedAtMs));
    const entries = Channels.safeParse(listing.pages.flatMap((page) => page.value));
    if (!entries.success) faults.push(MALFORMED);
    for (const raw of entries.data ?? []) {
      const channel = toConversation(raw, login, session);
      const earlier = byId.get(channel.id);
      if (channel.kind === "channel") byId.set(channel.id, earlier ? mergeAnswers(earlier, channel) : channel);
    }
  }
  const fault = worstFault(faults);
  return fault ? fail(fault) : ok({ value: [...byId.values()], askedAtMs });
}

type Directory = Pick<Workspace, "appName" | "groupNames" | "publicChannels" | "channelsOf" | "botsChannels" | "emoji">;

/** Apps, user groups, channel lists and emoji, each asked for when needed. */
export function openDirectory(session: Session): Directory {
  const { api } = session.bot;
  return {
    async appName(id) {
      const answer = await api.call("bots.info", { bot: id }, BotAnswer);
      return answer.ok ? ok(answer.value.bot.name) : answer;
    },

    async groupNames() {
      const answer = await api.call("usergroups.list", { include_disabled: true }, GroupsAnswer);
      if (!answer.ok) return answer;
      return ok(new Map(answer.value.usergroups.map(({ id, handle, name }) => [id, handle || name || id])));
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

    channelsOf: (user) => listChannelsOf(session, user),

    async botsChannels() {
      const listing = new Listing(session.bot, { method: "users.conversations", types: ["public_channel"] });
      await listing.read();
      if (!listing.complete) return fail(listing.fault ?? TOO_MANY_PAGES);
      const entries = Channels.safeParse(listing.pages.flatMap((page) => page.value));
      return entries.success ? ok(new Set(entries.data.map(({ id }) => id))) : fail(MALFORMED);
    },

    async emoji() {
      const answer = await api.call("emoji.list", {}, EmojiAnswer);
      if (!answer.ok) return answer;
      return ok(
        Object.entries(answer.value.emoji).map(([name, image]) =>
          image.startsWith(ALIAS) ? { name, alias: image.slice(ALIAS.length) } : { name },
        ),
      );
    },
  };
}
