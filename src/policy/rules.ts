/** What a rule does, and what a caller is told. `refused` is the same sentence for every hidden cause. */
export type Effect = "allowed" | "refused" | "out_of_scope" | "run_ended" | "retry_later";

export interface Rule {
  effect: Effect;
  reason: string;
  remedy?: string;
  /** In place of `remedy`, for a source that is archived. */
  archivedRemedy?: string;
  /** What the caller is told. Only a rule that rests on the request alone may say more than the usual sentence. */
  says?: string;
  /** The same, but only when the requester could find the cause out for themselves in Slack. */
  saysIfVisible?: string;
}

const ASK_IN_A_DM = "Have the requester ask in their DM with the bot.";
const ASK_THERE = "Have the requester ask in their DM with the bot, or in the source itself.";
const NEW_TASK = "Have the host start a new task, with an empty memory.";
const ASK_AGAIN = "Have the requester ask again, and share the new answer.";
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
  "task-revoked": stops("The manager revoked the task.", "Have the host start a new task.", "run_ended"),
  "key-removed": stops(
    "The manager removed the key that the host opened the run with.",
    "Give the host a new key, and have it open a new run.",
    "run_ended",
  ),
  "run-expired": stops("The run has expired, or was closed.", "Have the host open a new run.", "run_ended"),
  disabled: stops("The manager disabled all reading.", "Run `readgate enable`."),
  "requester-revoked": stops("The manager revoked the requester.", "Run `readgate restore --requester` with their id."),
  "task-elsewhere": {
    says: "This conversation began in another Slack workspace, so it can't read this one. Start a new one.",
    ...stops("The task's first run was in another workspace.", NEW_TASK),
  },
  "rules-unreadable": stops(
    "The manager's stored rules cannot be read, so nothing is allowed.",
    "Apply a rules file with `readgate rules apply`.",
  ),
  "requester-not-listed": stops(
    "The manager's `requesters` names neither the requester nor a group that they are in.",
    "Add them to one of its groups, which counts within five minutes, or to `requesters`.",
  ),

  quota: {
    says: "This person has read a lot in the last minute.",
    ...stops(
      "The requester has used up their reads or references for this minute.",
      "Wait a minute, or raise READGATE_READS_PER_MINUTE or READGATE_REFERENCES_PER_MINUTE.",
      "retry_later",
    ),
  },
  "too-many-links": {
    says: "Only 3 links are read in one request. Send this one in another.",
    ...stops("The request held more than 3 links to read.", "Send the others in a further request."),
  },
  "file-link": stops(
    "The file, canvas or list is missing, or Slack shows it shared to no conversation that both a credential and the requester can see.",
    "Check the link. Share the file to a channel that the requester and the bot are in.",
  ),
  "unknown-link": stops(
    "A piece of a streamed answer held a link that nobody wrote in the task. The link was made inert.",
    "If it is harmless, add its host to `trusted_links`.",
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
  "denied-source": stops("The manager's `deny` names the source.", "Take it out of `deny`, if it should be read."),
  "excluded-from-ai": stops(
    "An admin has excluded the channel from AI in Slack.",
    "Ask a Slack admin to change the channel's AI setting, if it should be read.",
  ),
  "not-invited": {
    saysIfVisible:
      "I can't read that, because this app is not in that public channel. Anyone in the channel can add it with /invite, unless the channel is archived.",
    archivedRemedy:
      "Archiving removes the bot, and nobody can be invited. Add a read account, or unarchive the channel and invite the bot.",
    ...stops(
      "The source can be seen, but no credential can read it: the bot has not been invited.",
      "Invite the bot to the channel with /invite. A read account reads public channels uninvited, except a run's origin.",
    ),
  },
  "foreign-dm-source": stops(
    "The source is a DM other than the requester's own with the bot.",
    "Have one of its two people paste the text into the request.",
  ),
  "not-in-source": stops(
    "The requester is not in the source. That is needed when it is private, or they are not a full member.",
    "Have the requester join it, or be invited. The directory is for full members only.",
  ),
  "private-not-granted": stops(
    "The source is private or confined, and the person did not let this client read such conversations when they signed in.",
    "Have them sign in again from that client, and tick the box for private conversations.",
  ),
  "private-sources-off": stops(
    "The source is private or confined and is not the origin, and the manager's `private_sources` is false.",
    "Have the requester ask in the source itself, or turn `private_sources` on.",
  ),
  "confined-source": stops(
    "The manager's `confine` makes the source private, and the requester is not in it or the destination may not have it.",
    "Have the requester join it and ask there or in their DM with the bot, or take it out of `confine`.",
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
  "shared-destination": {
    saysIfVisible:
      "I can't quote other channels here, because this conversation is shared outside the workspace. Ask me in a DM.",
    ...stops(
      "The destination is shared with another organisation or workspace, so it accepts only its own content.",
      ASK_IN_A_DM,
    ),
  },
  "own-dm": allows("The requester may read the source, and the answer goes to their own DM with the bot."),
  "foreign-dm-destination": stops("The destination is someone else's DM.", ASK_IN_A_DM),
  "not-in-destination": stops(
    "The destination is private, and the requester is not in it.",
    `Invite the requester to the destination. Or: ${ASK_IN_A_DM}`,
  ),
  "same-audience": allows("The manager's `same_audience` is on, and every person in the destination is in the source."),
  "private-source": stops(
    "The source is private, and the destination's audience may be wider than its own.",
    ASK_THERE,
  ),
  "limited-requester": stops(
    "The requester is a guest, an app or from another organisation, and may not carry content between conversations.",
    ASK_THERE,
  ),
  "guest-in-destination": {
    saysIfVisible: "I can't quote that here, because this conversation has a guest who may not see it. Ask me in a DM.",
    ...stops("The destination holds a guest who is not in the source.", ASK_IN_A_DM),
  },
  "public-source": allows("The source is public, the requester is a member, and the answer stays in the workspace."),

  "files-off": {
    says: "Reading files is turned off here.",
    ...stops("The manager's `files` is false.", "Turn `files` on, or have the text pasted into a message."),
  },
  "opened-up": stops(
    "The source has since been made public, been shared or gained a company, and what the task saw cannot be shown to stand there still.",
    "Have the host start a new task, which reads the source as it is now.",
  ),
  "changed-since-read": stops(
    "The task read the source for someone else, and what it was shown has since been edited or deleted.",
    "Have the host start a new task, which reads the source as it is now.",
  ),
  "too-much-to-check": stops(
    "What the task read would reach a new audience, and checking that it still stands needs too many Slack calls.",
    NEW_TASK,
  ),
  "unknown-memory": stops(
    "The store does not know this memory. It may come from another conversation, or from a store that was lost or restored.",
    NEW_TASK,
  ),
  "private-turn": stops(
    "The turn is private, so its answer may not go to the origin.",
    "Have the host call `finish_turn`, which lets the requester share the answer.",
  ),
  "history-kept": allows("A turn began, and the requester and the origin may have all that its history has seen."),
  "history-empty": allows("A turn began with an empty history."),
  "answer-in-origin": allows("A turn ended, and its answer may go to the origin."),
  "private-answer": allows("A turn ended, and its answer may go to the requester alone."),
  "shared-by-requester": allows("The requester read a private answer, and chose to post it in the origin."),
  "sharing-off": {
    says: "Sharing is turned off here.",
    ...stops(
      "The manager's `sharing` is false.",
      "Turn `sharing` on, if people should be able to post private answers.",
    ),
  },
  "unknown-share": stops("No share was offered for this requester, origin and text.", ASK_AGAIN),
  "share-expired": {
    says: "An answer can be shared for an hour. Ask again to get a new one.",
    ...stops("The answer is more than an hour old.", ASK_AGAIN),
  },
  "already-shared": {
    says: "That answer has been shared already.",
    ...stops("The answer has been shared once already.", ASK_AGAIN),
  },
  "audience-grew": {
    says: "More people can see this conversation than when you got the answer. Ask again to share it with them.",
    ...stops("The origin has gone public or gained a guest since the share was offered.", ASK_AGAIN),
  },
  "own-profile": allows("A requester who may not read the directory looks themselves up."),
  "origin-only": allows("The task has seen only its origin, and the answer stays there."),
  "no-sources": allows("The task has seen nothing from Slack, so it may publish anywhere."),

  "rate-limited": stops(
    "Slack's allowance for this app is used up, for longer than the call could wait.",
    "Wait, and try again. A busy install can set READGATE_CHANNEL_FACTS_SECONDS.",
    "retry_later",
  ),
  "lookup-failed": stops(
    "Slack did not give a fact that the decision needs, or gave it too slowly.",
    TRY_AGAIN,
    "retry_later",
  ),
  "fetch-failed": stops(
    "The policy allowed the source, but Slack did not return its content.",
    TRY_AGAIN,
    "retry_later",
  ),
  "changed-meanwhile": stops(
    "The rules, the task's other runs or the source changed during the call, so what it read was kept back.",
    "Try again.",
    "retry_later",
  ),
  "slack-refused": stops(
    "Slack refuses something that this needs, and trying again will not help.",
    "Run `readgate doctor`, and ask a workspace admin whether the feature is turned off.",
  ),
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
  /** What the caller is told in place of the usual sentence. */
  says?: string;
}

export type Decision = { allow: true; rule: AllowRule } | Refusal;

/** Whether the decision could not be made, which is not the same as a no. */
export const isLater = (decision: Decision): decision is Refusal & { retryAfterSeconds: number } =>
  !decision.allow && decision.retryAfterSeconds !== undefined;

export const isAllowRule = (rule: RuleId): rule is AllowRule => RULES[rule].effect === "allowed";
