import { DIRECTORY, isOffSlack } from "../domain/facts.js";
import { SetupError } from "../domain/result.js";
import { foldName } from "../domain/rules.js";
import type { ExplainRequest, Explanation, LookedUp } from "../gate/explain.js";
import type { Browsing } from "./browsing.js";
import { allJoined } from "./directory.js";
import { describeFault } from "./faults.js";
import { BadValue } from "./input.js";
import { channelName, type Names, nameIn, namesOf } from "./names.js";
import { type Decided, fill, idsIn, isDelay, type Said, type Sentence, say } from "./sentences.js";

export interface Explained extends Explanation, Said {
  ending: "allowed" | "refused" | "delayed";
  /** For a refusal that is only about who else would see the answer: what a bot with private answers does instead. */
  privately?: Sentence;
  /** What Slack said of the person, the channel and each place that the answer goes to. */
  facts: [title: string, id: string, facts: string[]][];
}

const READERS = { bot: "the bot", account: "the read account" };

function personFacts({ requester }: Explanation): string[] {
  if (!requester.ok) return [`lookup failed: ${describeFault(requester.error)}`];
  const { id, name, standing, label = "guest" } = requester.value;
  const limited = { guest: "guest", app: "app", external: "from outside the workspace" }[label];
  return [...(name === id ? [] : [name]), { member: "full member", limited, none: "deactivated or unknown" }[standing]];
}

function conversationFacts({ id, facts, fault }: LookedUp, person: string, names: Names): string[] {
  if (isOffSlack(id) || id === DIRECTORY) return [nameIn(names, id)];
  const failure = fault ? [`lookup failed: ${describeFault(fault)}`] : [];
  if (!facts) return fault ? failure : ["hidden from the bot, or gone"];
  return [
    channelName(facts),
    ...(facts.kind === "channel" ? [facts.private ? "private" : "public"] : []),
    ...(facts.shared ? ["shared outside the workspace"] : []),
    ...(facts.archived ? ["archived"] : []),
    ...(fault ? failure : [`${nameIn(names, person)} ${facts.hasRequester ? "is" : "isn't"} in it`]),
  ];
}

function factsOf(explanation: Explanation, person: string, names: Names): Explained["facts"] {
  const { source, destinations } = explanation;
  const read = source?.id === DIRECTORY ? undefined : source?.facts;
  const reader = read ? [read.reader ? `read by ${READERS[read.reader]}` : "the bot isn't in it"] : [];
  const facts: Explained["facts"] = [["Who asks", person, personFacts(explanation)]];
  if (source) facts.push(["About", source.id, [...conversationFacts(source, person, names), ...reader]]);
  for (const [index, seen] of destinations.entries()) {
    facts.push([index === 0 ? "Asked in" : "Also goes to", seen.id, conversationFacts(seen, person, names)]);
  }
  return facts;
}

/** Finds a private channel's name among the bot's channels. The gate would look only among those of the person who asks. */
async function withPrivateName(browsing: Browsing, text: string): Promise<string> {
  if (!/^#?[^\s#/]+$/.test(text) || text === DIRECTORY || /^[CGD][A-Z0-9]*\d[A-Z0-9]*$/.test(text)) return text;
  const wanted = foldName(text.replace(/^#/, ""));
  const joined = (await allJoined(browsing)).items.find(({ name = "" }) => foldName(name) === wanted);
  return joined?.id ?? (/^[A-Z]{1,8}$/.test(text) ? `#${text}` : text);
}

function privatelyOf({ allowed, rule }: NonNullable<Explanation["sharing"]>, decided: Decided, names: Names): Sentence {
  const { person, place } = decided;
  const instead = `A bot that gives private answers shows the answer to {person} alone.${allowed ? " {person} may share it in {place}." : ""}`;
  const unshared =
    allowed || isDelay(rule) ? [] : [" ", ...say({ ...decided, rule }, names, "it can't be shared").sentence];
  return [...fill(instead, { person, place }, names), ...unshared];
}

/** The decision that a read would get now. Throws a `BadValue` if the source is neither a link nor a channel. */
export async function explain(browsing: Browsing, question: ExplainRequest): Promise<Explained> {
  const { gate, team, scopes } = await browsing.connect(browsing.workspace);
  const asked = { ...question, source: await withPrivateName(browsing, question.source), scopes };
  const outcome = await gate.explain(asked);
  if (!outcome.ok) {
    if (outcome.error.code !== "invalid_arguments") throw new SetupError("The store is out of reach. Try again.");
    throw new BadValue(
      "source",
      `expected a conversation id, a channel's name, or a link into ${team.url}. Further hostnames of this workspace go in READGATE_LINK_HOSTS`,
    );
  }
  const explanation = outcome.value;
  const { rule, allowed, source, requester, destinations } = explanation;
  const decided: Decided = {
    rule,
    person: question.requester,
    channel: source?.id,
    place: explanation.destination ?? question.origin,
    guests: explanation.guests,
    archived: source?.facts?.archived,
    lacksScope: source?.facts?.lacksScope,
  };
  const seen = [source, ...destinations].flatMap((each) => (each?.facts && each.id !== DIRECTORY ? each.facts : []));
  const live = new Map(seen.map((each) => [each.id, channelName(each)]));
  if (requester.ok) live.set(requester.value.id, requester.value.name);
  const unnamed = idsIn(decided).filter((id) => !live.has(id ?? ""));
  const names = new Map([...(await namesOf(browsing, unnamed)), ...live]);

  const ending = allowed ? "allowed" : isDelay(rule) ? "delayed" : "refused";
  const verb = allowed ? "can" : "can't";
  const result = `{person}'s agent ${verb} read ${source ? "{channel} for an answer in {place}" : "it"}`;
  return {
    ...explanation,
    ...say(decided, names, ending === "delayed" ? "there is no decision yet" : result),
    ending,
    privately: explanation.sharing && privatelyOf(explanation.sharing, decided, names),
    facts: factsOf(explanation, question.requester, names),
  };
}
