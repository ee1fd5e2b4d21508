import * as z from "zod";
import type { Described, Page, Sighting, Workspace } from "../domain/platform.js";
import { type Fetched, fail, ok } from "../domain/result.js";
import { mergeViews, SlackConversation, toConversation, toListed } from "./conversation.js";
import { MALFORMED } from "./faults.js";
import { FULL_PAGE, isTransient, NextCursor, worstFault } from "./paging.js";
import { type Login, loginsOf, type Session } from "./session.js";
import { parseMrkdwn } from "./text/index.js";

const MAX_CACHED_FACTS = 2_000;

const InfoAnswer = z.object({ channel: SlackConversation });
const MembersAnswer = z.object({ members: z.array(z.string()), response_metadata: NextCursor });

type AskFacts = (login: Login, id: string) => Promise<Fetched<SlackConversation>>;

export interface FactsOptions {
  /** How long a conversation's facts may be reused. 0 asks Slack every time. */
  channelFactsSeconds: number;
  now(): number;
}

const askFacts: AskFacts = async ({ api }, id) => {
  const answer = await api.call("conversations.info", { channel: id }, InfoAnswer);
  if (!answer.ok) return answer;
  return answer.value.channel.id === id ? ok(answer.value.channel) : fail(MALFORMED);
};

/** "Unseen" is kept too: otherwise the calls made would tell whether a conversation exists. */
function cachedFacts({ channelFactsSeconds, now }: FactsOptions): AskFacts {
  const cache = new Map<string, { askedAtMs: number; facts: ReturnType<AskFacts> }>();
  return async (login, id) => {
    const key = `${login.credential} ${id}`;
    const askedAtMs = now();
    const kept = cache.get(key);
    if (kept && askedAtMs >= kept.askedAtMs && askedAtMs - kept.askedAtMs < channelFactsSeconds * 1000) {
      return kept.facts;
    }
    const entry = { askedAtMs, facts: askFacts(login, id) };
    cache.delete(key);
    cache.set(key, entry);
    const [oldest] = cache.keys();
    if (oldest && cache.size > MAX_CACHED_FACTS) cache.delete(oldest);

    const facts = await entry.facts;
    if (!facts.ok && isTransient(facts.error) && cache.get(key) === entry) cache.delete(key);
    return facts;
  };
}

async function askMembers({ api }: Login, id: string, cursor?: string): Promise<Fetched<Page<string>>> {
  const answer = await api.call("conversations.members", { channel: id, limit: FULL_PAGE, cursor }, MembersAnswer);
  if (!answer.ok) return answer;
  const { members, response_metadata: next } = answer.value;
  return ok({ items: members, ...(next && { next }) });
}

function toDescribed(raw: SlackConversation, login: Login, session: Session): Described {
  const conversation = toConversation(raw, login, session);
  // A group DM's purpose lists its members, as its name does.
  const notes = !raw.is_im && conversation.kind === "channel" ? raw : undefined;
  const spans = (text?: string) => (text ? parseMrkdwn(text) : []);
  return { ...conversation, topic: spans(notes?.topic?.value), purpose: spans(notes?.purpose?.value) };
}

function mergeSightings(first: Sighting, second: Sighting): Sighting {
  const conversation = mergeViews(first.conversation, second.conversation);
  return { ...(conversation.reader === second.credential ? second : first), conversation };
}

/** What a conversation is, and who is in it. */
export function openSight(session: Session, options: FactsOptions): Pick<Workspace, "sight" | "members" | "describe"> {
  const factsOf = options.channelFactsSeconds > 0 ? cachedFacts(options) : askFacts;

  async function look(login: Login, id: string): Promise<Fetched<Sighting>> {
    const [facts, members] = await Promise.all([factsOf(login, id), askMembers(login, id)]);
    if (!facts.ok || !members.ok) {
      return fail(worstFault([facts, members].flatMap((answer) => (answer.ok ? [] : [answer.error]))) ?? MALFORMED);
    }
    const conversation = toDescribed(facts.value, login, session);
    // The account's own DMs are a person's: not even their existence is passed on.
    if (login.credential === "account" && conversation.kind !== "channel") return fail({ kind: "no_access" });
    return ok({ conversation, members: members.value, credential: login.credential });
  }

  return {
    async sight(id, role) {
      const logins = role === "origin" || id.startsWith("D") ? [session.bot] : loginsOf(session);
      const looks = await Promise.all(logins.map((login) => look(login, id)));
      const fault = worstFault(looks.flatMap((answer) => (answer.ok ? [] : [answer.error])));
      if (fault && isTransient(fault)) return fail(fault);
      const sightings = looks.flatMap((answer) => (answer.ok ? [answer.value] : []));
      // A missing scope is not passed on either: it would tell a private channel from one that does not exist.
      return sightings.length > 0 ? ok(sightings.reduce(mergeSightings)) : fail({ kind: "no_access" });
    },

    async members(id, credential, cursor) {
      const login = session[credential];
      return login ? askMembers(login, id, cursor) : fail({ kind: "no_access" });
    },

    async describe(id) {
      const facts = await factsOf(session.bot, id);
      if (facts.ok) return ok(toListed(facts.value, session));
      return isTransient(facts.error) ? facts : fail({ kind: "no_access" });
    },
  };
}
