import * as z from "zod";
import type { Conversation } from "../domain/facts.js";
import type { Workspace } from "../domain/platform.js";
import { type Fetched, fail, ok } from "../domain/result.js";
import { mergeViews, SlackConversation, toConversation, toListed } from "./conversation.js";
import { FULL_PAGE, MAX_PAGES, NextCursor, TOO_MANY_PAGES, worstFault } from "./paging.js";
import { lookUpPerson } from "./people.js";
import { type Login, loginsOf, type Session } from "./session.js";

const ALIAS = "alias:";

const ChannelsAnswer = z.object({ channels: z.array(SlackConversation), response_metadata: NextCursor });
const BotAnswer = z.object({ bot: z.object({ name: z.string() }) });
const GroupsAnswer = z.object({
  usergroups: z.array(z.object({ id: z.string(), handle: z.string().optional(), name: z.string().optional() })),
});
const EmojiAnswer = z.object({ emoji: z.record(z.string(), z.string()) });

async function channelsSeenBy(login: Login, session: Session, user: string): Promise<Fetched<Conversation[]>> {
  // Asking for private channels without the scope fails the whole call.
  const publicOnly = login.scopes.length > 0 && !login.scopes.includes("groups:read");
  const types = publicOnly ? "public_channel" : "public_channel,private_channel";
  const channels: Conversation[] = [];
  let cursor: string | undefined;
  for (let page = 0; page < MAX_PAGES; page++) {
    const params = { user, types, limit: FULL_PAGE, cursor };
    const answer = await login.api.call("users.conversations", params, ChannelsAnswer);
    if (!answer.ok) return answer;
    for (const raw of answer.value.channels) channels.push(toConversation(raw, login, session));
    cursor = answer.value.response_metadata;
    if (!cursor) return ok(channels.filter(({ kind }) => kind === "channel"));
  }
  return fail(TOO_MANY_PAGES);
}

type Directory = Pick<Workspace, "person" | "appName" | "groupNames" | "publicChannels" | "channelsOf" | "emoji">;

/** People, apps, user groups, channel lists and emoji, each asked for when needed. */
export function openDirectory(session: Session): Directory {
  const { api } = session.bot;
  return {
    person: (id) => lookUpPerson(api, session.site, id),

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
      const answer = await api.call("conversations.list", params, ChannelsAnswer);
      if (!answer.ok) return answer;
      const { channels, response_metadata: next } = answer.value;
      const items = channels.map((raw) => toListed(raw, session)).filter((channel) => !channel.private);
      return ok({ items, ...(next && { next }) });
    },

    async channelsOf(user) {
      const lists = await Promise.all(loginsOf(session).map((login) => channelsSeenBy(login, session, user)));
      const fault = worstFault(lists.flatMap((list) => (list.ok ? [] : [list.error])));
      if (fault) return fail(fault);
      const byId = new Map<string, Conversation>();
      for (const channel of lists.flatMap((list) => (list.ok ? list.value : []))) {
        const earlier = byId.get(channel.id);
        byId.set(channel.id, earlier ? mergeViews(earlier, channel) : channel);
      }
      return ok([...byId.values()]);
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
