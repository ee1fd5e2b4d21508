import type { Explanation } from "../../gate/explain.js";

export interface Wording {
  reason: string;
  remedy?: string;
}

const ASK_IN_A_DM = "Have the requester ask in their DM with the bot.";

/** Every rule in plain words. The type makes a new rule fail the build until it has its own. */
export const RULES: Record<Explanation["rule"], Wording> = {
  "same-conversation": { reason: "The answer stays in the conversation that is read." },
  "own-dm": { reason: "The requester may read the source, and the answer goes to their own DM with the bot." },
  direct: { reason: "The requester may read the source, and the answer goes to them alone." },
  "public-source": {
    reason: "The source is public, the requester is a member, and the answer stays in the workspace.",
  },

  "requester-inactive": {
    reason: "The requester is deactivated, or Slack does not know them.",
    remedy: "Check the user id. Only a workspace admin can reactivate an account.",
  },
  "source-unseen": {
    reason: "No credential can see the source: it is private and has not invited one, or it does not exist.",
    remedy:
      "Check the link. For a private channel, have one of its members invite the bot or the read account; only the bot reads a run's origin. `readgate doctor` shows whether a scope is missing.",
  },
  "not-invited": {
    reason: "The source can be seen, but no credential can read it: the bot has not been invited.",
    remedy:
      "Invite the bot to the channel with /invite. A read account reads public channels uninvited, except a run's origin.",
  },
  "foreign-dm-source": {
    reason: "The source is a DM other than the requester's own with the bot.",
    remedy: "Have one of its two people paste the text into the request.",
  },
  "not-in-source": {
    reason:
      "The requester is not in the source. That is needed when it is private or shared, or they are not a full member.",
    remedy: "Have the requester join it, or be invited. The directory is for full members only.",
  },
  "destination-unseen": {
    reason: "The destination cannot be seen, so its audience is unknown.",
    remedy: `Check its id, and invite the bot to it. Or: ${ASK_IN_A_DM}`,
  },
  "external-destination": {
    reason: "Nothing from Slack may go to an external destination.",
    remedy: `${ASK_IN_A_DM} The agent must have no external place to write to.`,
  },
  "shared-destination": {
    reason: "The destination is shared with another organisation or workspace, so it accepts only its own content.",
    remedy: ASK_IN_A_DM,
  },
  "foreign-dm-destination": { reason: "The destination is someone else's DM.", remedy: ASK_IN_A_DM },
  "not-in-destination": {
    reason: "The destination is private, and the requester is not in it.",
    remedy: `Invite the requester to the destination. Or: ${ASK_IN_A_DM}`,
  },
  "private-source": {
    reason: "The source is private, and the destination's audience may be wider than its own.",
    remedy: "Have the requester ask in their DM with the bot, or in the source itself.",
  },
  "limited-requester": {
    reason:
      "The requester is a guest, an app or from another organisation, and may not carry content between conversations.",
    remedy: "Have the requester ask in their DM with the bot, or in the source itself.",
  },

  "lookup-failed": {
    reason: "Slack's answer to a lookup was an error, incomplete, or later than 1.5 s.",
    remedy: "Try again. If it persists, run `readgate doctor`.",
  },
  "missing-scope": {
    reason: "The Slack app lacks a scope that this read needs.",
    remedy: "Run `readgate doctor`: it names the scope, and where to add it.",
  },
  "rate-limited": {
    reason: "Slack is rate-limiting this app.",
    remedy: "Wait, and try again. A busy install can set READGATE_CHANNEL_FACTS_SECONDS.",
  },
  "fetch-failed": {
    reason: "The policy allowed the source, but Slack did not return its content.",
    remedy: "Try again. If it persists, run `readgate doctor`.",
  },
  "not-found": { reason: "The source was allowed, but holds no such message.", remedy: "Copy the link afresh." },
  "out-of-scope": {
    reason: "The agent asked for something that the requester did not link, in a run with the linked scope.",
    remedy:
      "Have the requester paste the link or mention the channel, or have the host open runs with the workspace scope.",
  },
  "unknown-name": {
    reason: "No channel of that name was found among the public ones, the requester's, and those seen before.",
    remedy: "Check the name, or give the channel's id or a link to it.",
  },
  "file-link": {
    reason: "A link to a file, canvas or list names no conversation, so its audience is unknown.",
    remedy: "Link the message that carries it.",
  },
  "too-many-links": {
    reason: "The request held more than 3 message links.",
    remedy: "Send the others in a further request.",
  },
  quota: {
    reason: "The requester has used up their reads or references for this minute.",
    remedy: "Wait a minute, or raise READGATE_READS_PER_MINUTE or READGATE_REFERENCES_PER_MINUTE.",
  },
  "run-expired": { reason: "The run has expired, or was closed.", remedy: "Have the host open a new run." },
  "run-revoked": { reason: "The manager revoked the run.", remedy: "Have the host open a new run." },
  "requester-revoked": {
    reason: "The manager revoked the requester.",
    remedy: "Run `readgate restore --requester` with their id.",
  },
  disabled: { reason: "The manager disabled all reading.", remedy: "Run `readgate enable`." },
};
