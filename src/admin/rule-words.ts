// Each rule in a manager's words. {person} asked, {channel} is what was to be read, and {place} is where the answer goes.
import type { RuleId } from "../policy/rules.js";

/** The few kinds of cause that a manager filters and counts by. */
export const CAUSES = {
  uninvited: "The bot isn't in the channel",
  person: "The person or their app has no access",
  audience: "Someone who can't see it would get the answer",
  rules: "Your rules forbid it",
  stopped: "Stopped by a manager, or ended",
  unasked: "The agent went beyond what was asked",
  missing: "Not found, or changed since",
  limit: "Too much was asked at once",
  slack: "Slack was busy or failing",
};
export type Cause = keyof typeof CAUSES;

export interface RuleWords {
  /** Absent when the rule keeps nothing from anyone. */
  cause?: Cause;
  /** A clause that ", so …" can follow. */
  why: string;
  remedy?: string;
}

const IN_A_DM = "{person} can ask in a DM with the bot.";
const THERE_OR_IN_A_DM = "{person} can ask in {channel} itself, or in a DM with the bot.";
const AFRESH = "{person} can ask in a new thread, where the agent starts afresh.";
const ASK_AGAIN = "{person} can ask again, and share the new answer.";
const IF_IT_LASTS = "Ask again. If it keeps happening, look at the console's Overview or run `readgate doctor`.";

const allows = (why: string): RuleWords => ({ why });
const stops = (cause: Cause, why: string, remedy: string): RuleWords => ({ cause, why, remedy });

export const RULE_WORDS: Record<RuleId, RuleWords> = {
  "run-revoked": stops("stopped", "a manager ended this request", "{person} can ask again."),
  "task-revoked": stops(
    "stopped",
    "a manager stopped this task",
    "{person} can start a new conversation with the agent, or a manager can restore the task.",
  ),
  "run-expired": stops("stopped", "the agent kept reading after the request had ended", "{person} can ask again."),
  disabled: stops(
    "stopped",
    "a manager has turned off all reading",
    "Turn it on under “Switches and keys” in the console, or run `readgate enable`.",
  ),
  "requester-revoked": stops(
    "stopped",
    "a manager has stopped {person}",
    "Restore {person} under “Switches and keys” in the console, or with `readgate restore`.",
  ),
  "rules-unreadable": stops("rules", "the saved rules can't be read", "Restore an earlier version of the rules."),
  "requester-not-listed": stops(
    "rules",
    "{person} isn't among those who may ask under your rules",
    "Add {person} to “Who may ask” (`requesters`), or to a user group that is listed there.",
  ),

  quota: stops(
    "limit",
    "{person}'s agent had used up its reads for the minute",
    "Wait a minute, or raise `READGATE_READS_PER_MINUTE` or `READGATE_REFERENCES_PER_MINUTE`.",
  ),
  "too-many-links": stops(
    "limit",
    "the message had more than three links",
    "{person} can send the other links separately.",
  ),
  "file-link": stops(
    "missing",
    "the linked file is gone, or isn't in any channel that both {person} and the bot can see",
    "Check the link, or share the file in a channel that both are in.",
  ),
  "unknown-link": {
    why: "the answer held a link that wasn't in anything the agent had read, and the link was disabled",
    remedy: "If it is harmless, add its site to “Trusted links” (`trusted_links`).",
  },
  "out-of-scope": stops(
    "unasked",
    "the agent tried to read more of {channel} than {person} had linked",
    "If {person} wants it read, they can paste its link or mention the channel. If not, a planted message may have steered the agent.",
  ),
  "unknown-name": stops(
    "missing",
    "no channel of that name is public, or has both {person} and the bot in it",
    "Check the spelling. If it is private, {person} must be in it, and a member must type `/invite {bot}` there.",
  ),

  "requester-inactive": stops(
    "person",
    "{person}'s account is deactivated, or Slack doesn't know it",
    "Only a Slack admin can reactivate an account.",
  ),
  "source-unseen": stops(
    "uninvited",
    "Slack hides {channel} from the bot, as it does a private channel that the bot isn't in, or one that is gone",
    "If it is a private channel, a member can type `/invite {bot}` there.",
  ),
  "denied-source": stops(
    "rules",
    "your rules say never to read {channel}",
    "If agents should read it, take it out of “Never read” (`deny`).",
  ),
  "not-invited": stops("uninvited", "the bot isn't in {channel}", "Type `/invite {bot}` in {channel}."),
  "foreign-dm-source": stops(
    "person",
    "that is a DM other than {person}'s own with the bot",
    "One of the two people in it can paste the text into their question.",
  ),
  "not-in-source": stops(
    "person",
    "{person} isn't in {channel}",
    "If {person} should see it, one of its members can add them.",
  ),
  "private-sources-off": stops(
    "rules",
    "your rules let a private conversation such as {channel} be read only for a question that is asked in it",
    "{person} can ask in {channel} itself, or you can turn on “Read private conversations” (`private_sources`).",
  ),
  "confined-source": stops(
    "rules",
    "your rules keep {channel} to its own members, like a private channel",
    "A member of {channel} can ask there or in a DM with the bot. Or take it out of “Treat as private” (`confine`).",
  ),
  "destination-unseen": stops(
    "uninvited",
    "Slack hides {place} from the bot, which therefore can't tell who would see the answer",
    "A member can type `/invite {bot}` in {place}.",
  ),
  "external-destination": stops(
    "audience",
    "the agent can write to a place outside the company",
    "{person} can use an agent that writes only inside the company.",
  ),
  direct: allows("{person} can see {channel}, and nobody else gets the answer"),
  "same-conversation": allows("the answer stays in {channel}"),
  "shared-destination": stops("audience", "{place} is shared with people outside this workspace", IN_A_DM),
  "own-dm": allows("{person} can see {channel}, and nobody else gets the answer"),
  "foreign-dm-destination": stops("audience", "the answer would go to someone else's DM", IN_A_DM),
  "not-in-destination": stops(
    "audience",
    "the answer would go to {place}, which is private and doesn't have {person} in it",
    IN_A_DM,
  ),
  "same-audience": allows("everyone in {place} is also in {channel}"),
  "private-source": stops(
    "audience",
    "{channel} is private and {place} may have people who aren't in it",
    THERE_OR_IN_A_DM,
  ),
  "limited-requester": stops(
    "audience",
    "{person} isn't a full member and may not carry anything from {channel} to {place}",
    THERE_OR_IN_A_DM,
  ),
  "guest-in-destination": stops(
    "audience",
    "{place} has a guest who can't see {channel}",
    "{person} can ask in a DM with the bot, or in a channel without guests.",
  ),
  "public-source": allows("{channel} is public and the answer stays inside the company"),

  "files-off": stops(
    "rules",
    "your rules don't let agents read files",
    "{person} can paste the text into a message, or you can turn on “Read files” (`files`).",
  ),
  "opened-up": stops(
    "missing",
    "what the agent read in {channel} earlier may have been changed or deleted, and would now reach new people",
    AFRESH,
  ),
  "changed-since-read": stops(
    "missing",
    "something that the agent read in {channel} for someone else has since been edited or deleted",
    AFRESH,
  ),
  "too-much-to-check": stops(
    "limit",
    "the agent has read too much of {channel} to check it all again for new people",
    AFRESH,
  ),
  "unknown-memory": stops("missing", "readgate has no record of what the agent remembers", AFRESH),
  "task-elsewhere": stops("missing", "this conversation with the agent began in another workspace", AFRESH),
  "private-turn": stops(
    "audience",
    "the agent read for {person} alone",
    "{person} can share the private answer, if the bot offers that.",
  ),
  "history-kept": allows("the agent may remember the conversation so far"),
  "history-empty": allows("the agent begins with no memory of the conversation"),
  "answer-in-origin": allows("the answer may be posted in {place}"),
  "private-answer": allows("the answer goes to {person} alone"),
  "shared-by-requester": allows("{person} chose to share the answer in {place}"),
  "sharing-off": stops(
    "rules",
    "your rules don't let people share private answers",
    "Turn on “Let people share private answers” (`sharing`), if they should.",
  ),
  "unknown-share": stops("missing", "that answer was never offered to {person} for sharing in {place}", ASK_AGAIN),
  "share-expired": stops("stopped", "the answer was more than an hour old", ASK_AGAIN),
  "already-shared": stops("stopped", "the answer had been shared already", ASK_AGAIN),
  "audience-grew": stops(
    "audience",
    "{place} has gone public or gained a guest since {person} got the answer",
    ASK_AGAIN,
  ),
  "key-removed": stops("stopped", "a manager removed the key that the bot uses", "Give the bot a new key."),
  "excluded-from-ai": stops(
    "rules",
    "a Slack admin has excluded {channel} from AI",
    "Only a Slack admin can change that, in the channel's settings.",
  ),
  "private-not-granted": stops(
    "person",
    "{person} hasn't let this app read private conversations such as {channel}",
    "{person} can sign in again from the app, and tick the box for private conversations.",
  ),
  "own-profile": allows("{person} looked up their own profile"),
  "origin-only": allows("the agent has seen only {place}, and the answer stays there"),
  "no-sources": allows("the agent has read nothing from Slack"),

  "rate-limited": stops("slack", "Slack's rate limit for this app was used up", "Ask again in a minute."),
  "lookup-failed": stops("slack", "Slack didn't say in time who may see what", IF_IT_LASTS),
  "fetch-failed": stops("slack", "Slack didn't hand over the messages of {channel}", IF_IT_LASTS),
  "changed-meanwhile": stops("missing", "the rules or the channel changed in the middle of the read", "Ask again."),
  "slack-refused": stops(
    "slack",
    "Slack turned the call down, and will do so again",
    "Run `readgate doctor`, and ask a Slack admin whether the feature is turned off.",
  ),
  "missing-scope": stops(
    "slack",
    "the Slack app lacks a permission that this needs",
    "The console's Overview and `readgate doctor` name the Slack scope to add.",
  ),
  "not-found": stops("missing", "{channel} has no such message", "It may have been deleted. Copy the link again."),
};
