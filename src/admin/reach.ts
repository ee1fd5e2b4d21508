// What the app, and each person's agent, can read.
import { type Conversation, DIRECTORY, isDmId, type Person } from "../domain/facts.js";
import { attempt, fail, ok } from "../domain/result.js";
import { listsConversation } from "../domain/rules.js";
import { decide } from "../policy/decide.js";
import { askSlack, type Browsing, connection } from "./browsing.js";
import { allChannels, allJoined, joinedChannels } from "./directory.js";
import { explain } from "./explain.js";
import type { Asked } from "./memo.js";
import { type Request, type Tally, tally } from "./requests.js";
import { showRules } from "./rules.js";
import { causeOf, type Said, say } from "./sentences.js";

export interface Reach {
  /** Sorted by name. `reader` says who reads each. */
  channels: Conversation[];
  /** A read account also reads the public channels that it has not joined. */
  hasAccount: boolean;
}

/** The channels that the bot or the read account can read. */
export async function reach(browsing: Browsing): Promise<Asked<Reach>> {
  const connected = await connection(browsing);
  if (!connected.ok) return connected;
  const hasAccount = connected.value.users.account !== undefined;
  const [bots, { items, gap }] = await Promise.all([
    joinedChannels(browsing, "bot"),
    hasAccount ? allChannels(browsing) : allJoined(browsing),
  ]);
  if (bots.gap) return fail(bots.gap);
  if (gap && items.length === 0) return fail(gap);
  const invited = new Set(bots.items.map(({ id }) => id));
  const channels = items.map(
    (channel): Conversation => ({ ...channel, reader: invited.has(channel.id) ? "bot" : "account" }),
  );
  return ok({ channels: channels.sort((a, b) => (a.name ?? a.id).localeCompare(b.name ?? b.id)), hasAccount });
}

export interface Readable {
  channels: Conversation[];
  /** Why the person may read nothing at all. */
  barred?: Said;
}

/** The channels that this person's agent may read for an answer to them alone, judged by the policy on Slack's lists. */
export async function readableBy(browsing: Browsing, person: Person): Promise<Asked<Readable>> {
  const { store, workspace = "" } = browsing;
  const { id } = person;
  const question = { requester: id, origin: "direct", destinations: [], source: DIRECTORY, optional: true };
  const [reached, joined, { rules }, standing] = await Promise.all([
    reach(browsing),
    askSlack(browsing, `channels of ${id}`, (slack) => slack.channelsOf(id)),
    store().then((opened) => opened.managerState(workspace, id)),
    attempt(() => explain(browsing, question)),
  ]);
  if (!standing.ok) return fail(standing.error.message);
  // A guest may not list the workspace, but may read their own channels. Any other refusal is of everything.
  const { allowed, rule, ending } = standing.value;
  if (!allowed && rule !== "not-in-source") {
    const barred = say({ rule, person: id, place: "direct" }, new Map([[id, person.name]]), "nothing can be read");
    return ending === "delayed" ? fail("Slack didn't answer in time.") : ok({ channels: [], barred });
  }
  if (!reached.ok) return reached;
  if (!joined.ok) return joined;
  const own = new Set(joined.value.value.map((channel) => channel.id));
  const channels = reached.value.channels.filter((channel) => {
    const access = {
      requester: person,
      source: { ...channel, hasRequester: own.has(channel.id) },
      destination: "direct" as const,
    };
    return rules !== "unreadable" && decide({ action: "read", rules, facts: { access } }).allow;
  });
  return ok({ channels });
}

/** Sentences on what the policy and the manager's rules mean for one channel. If Slack hides it, only its id is given. */
export async function coveringRules(browsing: Browsing, channel: Conversation | { id: string }): Promise<string[]> {
  const [store, { workspace = "" }] = [await browsing.store(), browsing];
  const [{ rules }, covered] = await Promise.all([showRules(store, workspace), store.covered(workspace)]);
  if (rules === "unreadable") return ["The saved rules can't be read, so no agent reads anything."];
  const covers = (entry: string): boolean =>
    listsConversation([entry], channel) || covered.some(([named, id]) => named === entry && id === channel.id);
  const entries = (field: "deny" | "confine"): string =>
    rules[field].flatMap((entry) => (covers(entry) ? `\`${entry}\`` : [])).join(", ");
  if (entries("deny")) return [`No agent reads it: “Never read” lists ${entries("deny")}.`];
  if (!("kind" in channel))
    return ["No rule lists its id. Rules that go by name could not be checked, since Slack did not give its name."];
  if (channel.excludedFromAi) return ["No agent reads it: a Slack admin has excluded it from AI."];
  const isClosed = channel.private || entries("confine") !== "";
  const lines = [
    entries("confine") && `“Treat as private” lists ${entries("confine")}.`,
    isClosed ? "Only its members' agents may read it." : "Any full member's agent may read it. A guest must be in it.",
    isClosed &&
      !rules.private_sources &&
      "“Read private conversations” is off, so it is read only for questions that are asked in it.",
    isClosed
      ? `What is read stays in it, or goes to the person who asked${rules.same_audience ? ", or to a private channel whose people are all in it" : ""}.`
      : `What is read may be quoted in other channels, unless they are shared outside${rules.count_guests ? " or have a guest who isn't in this one" : ""}.`,
    isClosed &&
      rules.sharing &&
      !entries("confine") &&
      "Someone who gets a private answer about it may choose to share that answer.",
    channel.shared && "It is shared outside the workspace, so answers in it quote no other channel.",
  ];
  return lines.flatMap((line) => line || []);
}

export interface Uninvited {
  /** By the channel's id. */
  channels: Tally<string>[];
  /** Why it is not known whether the bot has been invited since. */
  unchecked?: string;
}

/** Every channel that these requests could not read without the bot, less those that it has been invited to since. */
export async function uninvited(browsing: Browsing, requests: Request[]): Promise<Uninvited> {
  const wanted = tally(requests, ({ stops }) =>
    stops.map(({ rule, source, destination }) => {
      if (causeOf(rule) !== "uninvited") return undefined;
      return rule === "destination-unseen" ? destination : source;
    }),
  ).filter(({ key }) => !isDmId(key));
  if (wanted.length === 0) return { channels: [] };
  const reached = await reach(browsing);
  if (!reached.ok) return { channels: wanted, unchecked: reached.error };
  const readable = new Set(reached.value.channels.map(({ id }) => id));
  return { channels: wanted.filter(({ key }) => !readable.has(key)) };
}
