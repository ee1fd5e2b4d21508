/** What a rule does, and what a caller is told. Every `refused` is the same sentence, so that it hides its cause. */
export type Effect = "allowed" | "refused" | "out_of_scope" | "run_ended" | "retry_later";

export interface Rule {
  effect: Effect;
  reason: string;
  remedy?: string;
}

const ASK_IN_A_DM = "Have the requester ask in their DM with the bot.";
const ASK_THERE = "Have the requester ask in their DM with the bot, or in the source itself.";
const TRY_AGAIN = "Try again. If it persists, run `readgate doctor`.";

const allows = (reason: string): Rule & { effect: "allowed" } => ({ effect: "allowed", reason });
const stops = (reason: string, remedy: string, effect: Exclude<Effect, "allowed"> = "refused") => ({
  effect,
  reason,
  remedy,
});

/** Every rule that the audit trail can hold. `explain`, the console and the manual all take their words from here. */
export const RULES = {
  "run-revoked": stops("The manager revoked the run.", "Have the host open a new run.", "run_ended"),
  "run-expired": stops("The run has expired, or was closed.", "Have the host open a new run.", "run_ended"),
  disabled: stops("The manager disabled all reading.", "Run `readgate enable`."),
  "requester-revoked": stops("The manager revoked the requester.", "Run `readgate restore --requester` with their id."),

  quota: stops(
    "The requester has used up their reads or references for this minute.",
    "Wait a minute, or raise READGATE_READS_PER_MINUTE or READGATE_REFERENCES_PER_MINUTE.",
    "retry_later",
  ),
  "too-many-links": stops("The request held more than 3 message links.", "Send the others in a further request."),
  "file-link": stops(
    "A link to a file, canvas or list names no conversation, so its audience is unknown.",
    "Link the message that carries it.",
  ),
  "out-of-scope": stops(
    "The agent asked for something that the requester did not link, in a run with the linked scope.",
    "Have the requester paste the link or mention the channel, or have the host open runs with the workspace scope.",
    "out_of_scope",
  ),
  "unknown-name": stops(
    "No channel of that name was found among the public ones, the requester's, and those seen before.",
    "Check the name, or give the channel's id or a link to it.",
  ),

  "requester-inactive": stops(
    "The requester is deactivated, or Slack does not know them.",
    "Check the user id. Only a workspace admin can reactivate an account.",
  ),
  "source-unseen": stops(
    "No credential can see the source: it is private and has not invited one, or it does not exist.",
    "Check the link. For a private channel, have one of its members invite the bot or the read account; only the bot reads a run's origin. `readgate doctor` shows whether a scope is missing.",
  ),
  "not-invited": stops(
    "The source can be seen, but no credential can read it: the bot has not been invited.",
    "Invite the bot to the channel with /invite. A read account reads public channels uninvited, except a run's origin.",
  ),
  "foreign-dm-source": stops(
    "The source is a DM other than the requester's own with the bot.",
    "Have one of its two people paste the text into the request.",
  ),
  "not-in-source": stops(
    "The requester is not in the source. That is needed when it is private or shared, or they are not a full member.",
    "Have the requester join it, or be invited. The directory is for full members only.",
  ),
  "destination-unseen": stops(
    "The destination cannot be seen, so its audience is unknown.",
    `Check its id, and invite the bot to it. Or: ${ASK_IN_A_DM}`,
  ),
  "external-destination": stops(
    "Nothing from Slack may go to an external destination.",
    `${ASK_IN_A_DM} The agent must have no external place to write to.`,
  ),
  direct: allows("The requester may read the source, and the answer goes to them alone."),
  "same-conversation": allows("The answer stays in the conversation that is read."),
  "shared-destination": stops(
    "The destination is shared with another organisation or workspace, so it accepts only its own content.",
    ASK_IN_A_DM,
  ),
  "own-dm": allows("The requester may read the source, and the answer goes to their own DM with the bot."),
  "foreign-dm-destination": stops("The destination is someone else's DM.", ASK_IN_A_DM),
  "not-in-destination": stops(
    "The destination is private, and the requester is not in it.",
    `Invite the requester to the destination. Or: ${ASK_IN_A_DM}`,
  ),
  "private-source": stops(
    "The source is private, and the destination's audience may be wider than its own.",
    ASK_THERE,
  ),
  "limited-requester": stops(
    "The requester is a guest, an app or from another organisation, and may not carry content between conversations.",
    ASK_THERE,
  ),
  "public-source": allows("The source is public, the requester is a member, and the answer stays in the workspace."),

  "no-sources": allows("The task has seen nothing from Slack, so it may publish anywhere."),

  "rate-limited": stops(
    "Slack is rate-limiting this app.",
    "Wait, and try again. A busy install can set READGATE_CHANNEL_FACTS_SECONDS.",
    "retry_later",
  ),
  "lookup-failed": stops("Slack's answer to a lookup was an error, incomplete, or later than 1.5 s.", TRY_AGAIN),
  "fetch-failed": stops("The policy allowed the source, but Slack did not return its content.", TRY_AGAIN),
  "missing-scope": stops(
    "The Slack app lacks a scope that this read needs.",
    "Run `readgate doctor`: it names the scope, and where to add it.",
  ),
  "not-found": stops("The source was allowed, but holds no such message.", "Copy the link afresh."),
} satisfies Record<string, Rule>;

export type RuleId = keyof typeof RULES;
export type AllowRule = { [Id in RuleId]: (typeof RULES)[Id]["effect"] extends "allowed" ? Id : never }[RuleId];
export type RefuseRule = Exclude<RuleId, AllowRule>;

export interface Refusal {
  allow: false;
  rule: RefuseRule;
  /** The destination that decided, when one did. */
  destination?: string;
  /** Present when the same call may do better later. */
  retryAfterSeconds?: number;
}

export type Decision = { allow: true; rule: AllowRule } | Refusal;

/** Rules in the order in which they are tried, each with the facts under which it decides. */
export type Table<Facts, Id extends RuleId = RuleId> = readonly (readonly [Id, (facts: Facts) => boolean])[];

export const firstMatch = <Facts, Id extends RuleId>(table: Table<Facts, Id>, facts: Facts): Id | undefined =>
  table.find(([, applies]) => applies(facts))?.[0];

export const refusal = (rule: RefuseRule, retryAfterSeconds?: number): Refusal =>
  retryAfterSeconds === undefined ? { allow: false, rule } : { allow: false, rule, retryAfterSeconds };

const isAllowRule = (rule: RuleId): rule is AllowRule => RULES[rule].effect === "allowed";

export const decisionOf = (rule: RuleId): Decision => (isAllowRule(rule) ? { allow: true, rule } : refusal(rule));
