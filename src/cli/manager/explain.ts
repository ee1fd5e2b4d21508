import { openLog } from "../../app/log.js";
import { type Env, readSettings } from "../../app/settings.js";
import { DIRECTORY, isOffSlack, type OffSlack } from "../../domain/facts.js";
import { SetupError, UsageError } from "../../domain/result.js";
import type { Explanation, Question, Seen } from "../../gate/explain.js";
import { createGate } from "../../gate/gate.js";
import { connectSlack, type SlackConnection } from "../../slack/connect.js";
import { print } from "../terminal.js";
import { describeFault } from "./faults.js";
import { jsonLine, report, table } from "./output.js";
import { RULES, type Wording } from "./rules.js";
import { withStore } from "./store.js";

export interface ExplainFlags {
  requester: string;
  origin: string;
  destination?: string[];
  json?: boolean;
}

type Place = NonNullable<Seen["place"]>;
type Explained = Explanation & Wording;

const AUDIENCES: Record<OffSlack, string> = {
  direct: "the requester alone",
  internal: "the workspace's own people",
  external: "anyone else",
};
const READERS = { bot: "the bot", account: "the read account" };

function historyScope(place: Place): string {
  if (place.kind === "channel") return place.private ? "groups:history" : "channels:history";
  return place.kind === "dm" ? "im:history" : "mpim:history";
}

/** A source that the policy allows still fails at its fetch, when its reader lacks the scope for its messages. */
function inWords(explanation: Explanation, slack: SlackConnection): Explained {
  const place = explanation.source?.place;
  if (explanation.allowed && place?.reader && place.id !== DIRECTORY) {
    const scopes = slack[place.reader]?.scopes ?? [];
    const scope = historyScope(place);
    if (scopes.length > 0 && !scopes.includes(scope)) {
      const reason = `The policy allows it, but ${READERS[place.reader]} lacks ${scope}.`;
      return { ...explanation, allowed: false, rule: "missing-scope", ...RULES["missing-scope"], reason };
    }
  }
  return { ...explanation, ...RULES[explanation.rule] };
}

function requesterFacts({ requester }: Explanation): string[] {
  if (!requester.ok) return [`lookup failed: ${describeFault(requester.error)}`];
  const { id, name, standing, label } = requester.value;
  const standings = { member: "full member", limited: `limited (${label})`, none: "deactivated or unknown" };
  return [...(name === id ? [] : [name]), standings[standing]];
}

function kindOf(place: Place): string {
  if (place.kind === "channel") return place.private ? "private channel" : "public channel";
  return place.kind === "dm" ? `DM with ${place.peer}` : "group DM";
}

function placeFacts({ id, place, fault }: Seen): string[] {
  if (isOffSlack(id)) return [AUDIENCES[id]];
  if (id === DIRECTORY) return ["people, emoji and public channels' names"];
  const failure = fault ? [`lookup failed: ${describeFault(fault)}`] : [];
  if (!place) return fault ? failure : ["not seen by any credential"];
  return [
    ...(place.name ? [`#${place.name}`] : []),
    kindOf(place),
    place.shared ? "shared" : "not shared",
    ...(place.archived ? ["archived"] : []),
    ...(fault ? failure : [place.hasRequester ? "requester is in it" : "requester is not in it"]),
  ];
}

function linesOf(explained: Explained, requester: string): string[] {
  const { allowed, rule, reason, remedy, source, destinations, destination, retryAfterSeconds } = explained;
  const row = (title: string, id: string, facts: string[]): string[] => [title, [id, ...facts].join(" · ")];
  const place = source?.id === DIRECTORY ? undefined : source?.place;
  const reader = place ? [place.reader ? `read by ${READERS[place.reader]}` : "no credential can read it"] : [];
  return [
    `${allowed ? "Allowed" : "Refused"}: ${rule}${destination && destinations.length > 1 ? `, for ${destination}` : ""}`,
    reason,
    ...(remedy ? [`Remedy: ${remedy}`] : []),
    ...(retryAfterSeconds ? [`Slack asks for a wait of ${retryAfterSeconds} s.`] : []),
    "",
    ...table([
      row("Requester", requester, requesterFacts(explained)),
      ...(source ? [row("Source", source.id, [...placeFacts(source), ...reader])] : []),
      ...destinations.map((seen, index) => row(index === 0 ? "Origin" : "Destination", seen.id, placeFacts(seen))),
    ]),
    ...(allowed
      ? ["", "A run's scope and quota can still stop a read. `readgate audit` has the rule of a past one."]
      : []),
  ];
}

function seenJson({ id, place, fault }: Seen): object {
  const { hasRequester, ...facts } = place ?? {};
  const seen = isOffSlack(id) || (fault && !place) ? undefined : place !== undefined;
  return { id, seen, ...facts, has_requester: hasRequester, error: fault && describeFault(fault) };
}

function jsonOf(explained: Explained, id: string): object {
  const { allowed, rule, reason, remedy, requester, source, destinations, retryAfterSeconds } = explained;
  return {
    allowed,
    rule,
    reason,
    remedy,
    destination: explained.destination,
    retry_after: retryAfterSeconds,
    requester: requester.ok
      ? { id, name: requester.value.name, standing: requester.value.standing, label: requester.value.label }
      : { id, error: describeFault(requester.error) },
    source: source && seenJson(source),
    destinations: destinations.map(seenJson),
  };
}

/** Not through `openService`, which would create a store and prune it by this shell's retention setting. */
function ask(question: Question, env: Env): Promise<Explained> {
  const { slack: options, quotas, logLevel } = readSettings(env);
  return withStore(env, async (store) => {
    const shared = { observer: openLog(logLevel), now: Date.now };
    const slack = await connectSlack({ ...options, ...shared, pauses: store });
    try {
      const outcome = await createGate({ ...shared, workspace: slack.workspace, store, quotas }).explain(question);
      if (outcome.ok) return inWords(outcome.value, slack);
      if (outcome.error.code !== "invalid_arguments") throw new SetupError("The store is out of reach. Try again.");
      throw new UsageError(
        `<source>: expected a conversation id, a channel's name, or a link into ${slack.team.url}. Further hosts of this workspace go in READGATE_LINK_HOSTS.`,
      );
    } finally {
      slack.close();
    }
  });
}

export async function runExplain(source: string, flags: ExplainFlags, env: Env): Promise<void> {
  const { requester, origin, destination: destinations = [] } = flags;
  const explained = await ask({ requester, origin, destinations, source }, env);
  if (flags.json) print(jsonLine(jsonOf(explained, requester)));
  else report(linesOf(explained, requester));
}
