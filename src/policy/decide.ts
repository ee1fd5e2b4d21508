import { longestWait, OUTAGE_WAIT_SECONDS } from "../domain/failure.js";
import type { Fault } from "../domain/result.js";
import { DEFAULT_RULES } from "../domain/rules.js";
import { accessRule, isCauseVisible } from "./access.js";
import { staysInOrigin } from "./publication.js";
import { type Facts, firstMatch, type Query, type Table } from "./query.js";
import { type Decision, isAllowRule, type Refusal, RULES, type Rule, type RuleId } from "./rules.js";
import { isInScope, MAX_LINKS } from "./scope.js";

/** The refusals that need no fact about a conversation. */
const REQUEST: Table<Query> = [
  ["run-revoked", ({ facts }) => facts.switches?.runRevoked],
  ["task-revoked", ({ facts }) => facts.switches?.taskRevoked],
  ["key-removed", ({ facts }) => facts.switches?.keyRemoved],
  ["run-expired", ({ facts }) => facts.runExpired],
  ["disabled", ({ facts }) => facts.switches?.disabled],
  ["requester-revoked", ({ facts }) => facts.switches?.requesterRevoked],
  ["task-elsewhere", ({ facts }) => facts.switches?.taskElsewhere],
  ["rules-unreadable", ({ facts }) => facts.switches?.rules === "unreadable"],
  [
    "requester-not-listed",
    ({ facts: { asker }, rules: { requesters } }) =>
      asker && requesters.length > 0 && !requesters.includes(asker.id) && !asker.inGroup,
  ],
  ["changed-meanwhile", ({ facts }) => facts.changedMeanwhile],
  ["files-off", ({ action, facts, rules }) => !rules.files && (action === "open-file" || facts.holdsFile)],
  ["too-many-links", ({ facts: { linkPosition = 0 } }) => linkPosition >= MAX_LINKS],
  ["quota", ({ facts: { quota } }) => quota && quota.granted < quota.needed],
  ["out-of-scope", ({ action, scope }) => scope && !isInScope(action, scope)],
  ["unknown-name", ({ facts }) => facts.unfound === "name" || facts.unfound === "name-so-far"],
  ["file-link", ({ facts }) => facts.unfound === "file"],
  ["unknown-link", ({ facts }) => facts.hasUnknownLink],
  ["opened-up", ({ facts }) => facts.unproved === "opened-up"],
  ["changed-since-read", ({ facts }) => facts.unproved === "other-requester"],
  ["too-much-to-check", ({ facts }) => facts.unproved === "over-budget"],
  ["unknown-memory", ({ facts }) => facts.unrecorded === "memory"],
  ["private-turn", ({ facts }) => facts.privateToOrigin],
  ["sharing-off", ({ action, rules }) => action === "share" && !rules.sharing],
  ["already-shared", ({ facts }) => facts.offer?.used],
  ["share-expired", ({ facts }) => facts.offer?.expired],
  ["unknown-share", ({ facts }) => facts.unrecorded === "share"],
  ["audience-grew", ({ facts }) => facts.offer?.audienceGrew],
];

/** Without an answer from Slack nothing is allowed, but an outage means later and never no. */
const FAULTS: Table<Facts> = [
  ["rate-limited", ({ fault }) => fault?.cause.kind === "rate_limited"],
  ["lookup-failed", ({ fault }) => fault?.cause.kind === "unavailable" && fault.during === "lookup"],
  ["fetch-failed", ({ fault }) => fault?.cause.kind === "unavailable"],
  ["missing-scope", ({ fault }) => fault?.cause.kind === "missing_scope"],
  ["not-invited", ({ fault }) => fault?.cause.kind === "no_access"],
  ["not-found", ({ fault }) => fault?.cause.kind === "not_found"],
  ["slack-refused", ({ fault }) => fault !== undefined],
];

/** The decisions that no live fact could change. */
const WITHOUT_LOOKUP: Table<Query> = [
  ["external-destination", ({ facts }) => facts.ownProfileTo?.includes("external")],
  ["own-profile", ({ facts }) => facts.ownProfileTo !== undefined],
  ["no-sources", ({ facts }) => facts.task?.markers.length === 0],
  ["origin-only", ({ facts: { task }, rules }) => task && staysInOrigin(task, rules)],
  ["history-kept", ({ facts }) => facts.turn === "history"],
  ["history-empty", ({ facts }) => facts.turn === "no-history"],
  ["answer-in-origin", ({ facts }) => facts.turn === "origin"],
  ["private-answer", ({ facts }) => facts.turn === "requester"],
];

function waitSecondsOf(rule: RuleId, { quota, fault, unfound }: Facts): number | undefined {
  if (rule === "unknown-name") return unfound === "name-so-far" ? 1 : undefined;
  if (RULES[rule].effect !== "retry_later") return undefined;
  if (rule === "changed-meanwhile") return 1;
  if (rule === "quota") return quota?.retryAfterSeconds;
  return fault?.cause.kind === "rate_limited" ? fault.cause.retryAfterSeconds : OUTAGE_WAIT_SECONDS;
}

/** The answer while the facts so far decide nothing. If no more facts can be had, it stands: try again later. */
export const UNDECIDED: Refusal = { allow: false, rule: "lookup-failed", retryAfterSeconds: OUTAGE_WAIT_SECONDS };

/** Makes every decision, for the server and for the manager's tools alike. The first row that matches decides. */
export function decide(query: Query): Decision {
  const { action, facts, rules } = query;
  const rule =
    firstMatch(REQUEST, query) ??
    firstMatch(FAULTS, facts) ??
    firstMatch(WITHOUT_LOOKUP, query) ??
    (facts.access && accessRule(action, facts.access, rules));
  if (rule === undefined) return UNDECIDED;
  if (isAllowRule(rule)) return { allow: true, rule };

  const retryAfterSeconds = waitSecondsOf(rule, facts);
  const words: Rule = RULES[rule];
  const says = words.says ?? (facts.access && isCauseVisible(facts.access, rules) ? words.saysIfVisible : undefined);
  return { allow: false, rule, ...(retryAfterSeconds !== undefined && { retryAfterSeconds }), ...(says && { says }) };
}

/** The refusal that the facts so far amount to, if any. It lets the gate stop before it asks Slack for more. */
export function objection(query: Query): Refusal | undefined {
  const decision = decide(query);
  return decision.allow || decision === UNDECIDED ? undefined : decision;
}

/** `objection`, for facts that mean the same under any rules and for any action. */
export const objectionTo = (facts: Facts): Refusal | undefined =>
  objection({ action: "read", facts, rules: DEFAULT_RULES });

/** The refusal for facts that always refuse. */
export const refusalFor = (facts: Facts): Refusal => objectionTo(facts) ?? UNDECIDED;

export const afterFailedLookup = (cause: Fault): Refusal => refusalFor({ fault: { during: "lookup", cause } });

export const afterFailedFetch = (cause: Fault): Refusal => refusalFor({ fault: { during: "fetch", cause } });

/** The decision on something of which the run's scope covers nothing. */
export const OUT_OF_SCOPE: Refusal =
  objection({ action: "read", scope: { covered: [] }, facts: {}, rules: DEFAULT_RULES }) ?? UNDECIDED;

/** The fact about the destination's people that could turn this refusal around. No other is worth a Slack call. */
export function audienceNeeded(query: Query): "guestsInSource" | "everyoneInSource" | undefined {
  const { access } = query.facts;
  if (!access || decide(query).allow) return undefined;
  return (["guestsInSource", "everyoneInSource"] as const).find(
    (fact) => decide({ ...query, facts: { ...query.facts, access: { ...access, audience: { [fact]: true } } } }).allow,
  );
}

/** Picks the one refusal to report out of several. A final one comes first, since waiting would not cure it. */
export function decisive<R extends Refusal>(refusals: R[]): R | undefined {
  const waitSeconds = longestWait(refusals.map(({ retryAfterSeconds }) => retryAfterSeconds));
  return (
    refusals.find(({ retryAfterSeconds }) => retryAfterSeconds === undefined) ??
    refusals.find(({ retryAfterSeconds }) => retryAfterSeconds === waitSeconds)
  );
}
