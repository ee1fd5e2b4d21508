/** What a rule does, and what a caller is told. `refused` is the same sentence for every hidden cause. */
export type Effect = "allowed" | "refused" | "out_of_scope" | "run_ended" | "retry_later";

export interface Rule {
  effect: Effect;
  /** What the caller is told. Only a rule that rests on the request alone may say more than the usual sentence. */
  says?: string;
  /** What the caller is told, but only when the requester could find the cause out for themselves in Slack. */
  saysIfVisible?: string;
}

/**
 * Every rule that the audit trail can hold. The tables in decide.ts and access.ts say when each one applies, and
 * src/admin/rule-words.ts explains each one to a manager.
 */
export const RULES = {
  "run-revoked": { effect: "run_ended" },
  "task-revoked": { effect: "run_ended" },
  "key-removed": { effect: "run_ended" },
  "run-expired": { effect: "run_ended" },
  disabled: { effect: "refused" },
  "requester-revoked": { effect: "refused" },
  "task-elsewhere": {
    effect: "refused",
    says: "This conversation began in another Slack workspace, so it can't read this one. Start a new one.",
  },
  "rules-unreadable": { effect: "refused" },
  "requester-not-listed": { effect: "refused" },

  quota: { effect: "retry_later", says: "This person has read a lot in the last minute." },
  "too-many-links": { effect: "refused", says: "Only 3 links are read in one request. Send this one in another." },
  "file-link": { effect: "refused" },
  "unknown-link": { effect: "refused" },
  "out-of-scope": { effect: "out_of_scope" },
  "unknown-name": { effect: "refused" },

  "requester-inactive": { effect: "refused" },
  "source-unseen": { effect: "refused" },
  "excluded-from-ai": { effect: "refused" },
  "denied-source": { effect: "refused" },
  "not-invited": {
    effect: "refused",
    saysIfVisible:
      "I can't read that, because this app is not in that public channel. Anyone in the channel can add it with /invite, unless the channel is archived.",
  },
  "foreign-dm-source": { effect: "refused" },
  "not-in-source": { effect: "refused" },
  "private-not-granted": { effect: "refused" },
  "private-sources-off": { effect: "refused" },
  "confined-source": { effect: "refused" },
  "destination-unseen": { effect: "refused" },
  "external-destination": { effect: "refused" },
  direct: { effect: "allowed" },
  "same-conversation": { effect: "allowed" },
  "shared-destination": {
    effect: "refused",
    saysIfVisible:
      "I can't quote other channels here, because this conversation is shared outside the workspace. Ask me in a DM.",
  },
  "own-dm": { effect: "allowed" },
  "foreign-dm-destination": { effect: "refused" },
  "not-in-destination": { effect: "refused" },
  "same-audience": { effect: "allowed" },
  "private-source": { effect: "refused" },
  "limited-requester": { effect: "refused" },
  "guest-in-destination": {
    effect: "refused",
    saysIfVisible: "I can't quote that here, because this conversation has a guest who may not see it. Ask me in a DM.",
  },
  "public-source": { effect: "allowed" },

  "files-off": { effect: "refused", says: "Reading files is turned off here." },
  "opened-up": { effect: "refused" },
  "changed-since-read": { effect: "refused" },
  "too-much-to-check": { effect: "refused" },
  "unknown-memory": { effect: "refused" },
  "private-turn": { effect: "refused" },
  "history-kept": { effect: "allowed" },
  "history-empty": { effect: "allowed" },
  "answer-in-origin": { effect: "allowed" },
  "private-answer": { effect: "allowed" },
  "shared-by-requester": { effect: "allowed" },
  "sharing-off": { effect: "refused", says: "Sharing is turned off here." },
  "unknown-share": { effect: "refused" },
  "share-expired": { effect: "refused", says: "An answer can be shared for an hour. Ask again to get a new one." },
  "already-shared": { effect: "refused", says: "That answer has been shared already." },
  "audience-grew": {
    effect: "refused",
    says: "More people can see this conversation than when you got the answer. Ask again to share it with them.",
  },
  "own-profile": { effect: "allowed" },
  "origin-only": { effect: "allowed" },
  "no-sources": { effect: "allowed" },

  "rate-limited": { effect: "retry_later" },
  "lookup-failed": { effect: "retry_later" },
  "fetch-failed": { effect: "retry_later" },
  "changed-meanwhile": { effect: "retry_later" },
  "slack-refused": { effect: "refused" },
  "missing-scope": { effect: "refused" },
  "not-found": { effect: "refused" },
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
