import type { Page, Sighting, Workspace } from "../domain/platform.js";
import { type Fetched, fail, ok } from "../domain/result.js";
import type { ChannelFacts } from "./access/channel-facts.js";
import { mergeViews } from "./conversation.js";
import { toDescribed } from "./description.js";
import { MALFORMED } from "./faults.js";
import { askMembers as askDatedMembers } from "./members.js";
import { isTransient, worstFault } from "./paging.js";
import { type Login, loginsOf, type Session } from "./session.js";

const askMembers = async ({ api }: Login, id: string, cursor?: string): Promise<Fetched<Page<string>>> =>
  (await askDatedMembers(api, id, cursor)).value;

function mergeSightings(first: Sighting, second: Sighting): Sighting {
  const conversation = mergeViews(first.conversation, second.conversation);
  return { ...(conversation.reader === second.credential ? second : first), conversation };
}

/** What a conversation is, and who is in it. */
export function openSight(session: Session, channelFacts: ChannelFacts): Pick<Workspace, "sight"> {
  const factsOf = async (login: Login, id: string) => (await channelFacts.of(login, id)).value;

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
  };
}
