/** A member is an active, full, human user of this workspace. Guests, outsiders and apps are limited. */
export type Standing = "member" | "limited" | "none";

export type Label = "app" | "guest" | "external";

export interface Person {
  id: string;
  standing: Standing;
  /** True only if Slack said so. Otherwise a standing of `none` means only that they are not proved to be active. */
  deactivated?: boolean;
  name: string;
  label?: Label;
  /** Labelled external, and proved to be of another workspace of this Enterprise Grid organisation. */
  inOrganisation?: boolean;
  /** An IANA zone. */
  timeZone?: string;
  realName?: string;
  /** The account's unique user name, without its @. */
  handle?: string;
  title?: string;
  status?: string;
}

export type Credential = "bot" | "account";

/** What a conversation is. A marker keeps these, so that publication can use the stricter of then and now. */
export interface Traits {
  kind: "channel" | "group_dm" | "dm";
  private: boolean;
  shared: boolean;
  /** The sorted ids of the other organisations and workspaces in it. One that has yet to accept is `T123 invited`. */
  sharedWith?: string[];
}

/** The traits alone, without the other fields of a conversation. */
export const traitsOf = ({ kind, private: isPrivate, shared, sharedWith }: Traits): Traits => ({
  kind,
  private: isPrivate,
  shared,
  ...(sharedWith && { sharedWith }),
});

export interface Conversation extends Traits {
  id: string;
  /** A channel's name. DMs and group DMs have none. */
  name?: string;
  /** The names that a channel had before. Slack may not give them, so their absence proves nothing. */
  formerNames?: string[];
  /** An admin has told Slack to keep its own AI features out of this channel (`exclude_from_slack_ai`). */
  excludedFromAi?: boolean;
  /** In a one-to-one DM, the other party. */
  peer?: string;
  archived?: boolean;
  /** The credential that may read it. Absent when it can be seen but not read: the bot was never invited. */
  reader?: Credential;
}

/** The source id of what every member may see: people, emoji, public channels' names and canvases open to all. */
export const DIRECTORY = "directory";

/** An id that Slack gives no conversation. Looking it up takes as long as looking up one that is hidden. */
export const NO_CONVERSATION = "C00000000";

/** The destinations that are not conversations. */
export const OFF_SLACK = ["direct", "internal", "external"] as const;
export type OffSlack = (typeof OFF_SLACK)[number];

export const isOffSlack = (destination: string): destination is OffSlack =>
  OFF_SLACK.some((name) => name === destination);

/** Slack starts the id of every one-to-one DM with a D. */
export const isDmId = (conversation: string): boolean => conversation.startsWith("D");

export const USER_ID = /^[UW][A-Z0-9]{1,31}$/;
export const CONVERSATION_ID = /^[CGD][A-Z0-9]{1,31}$/;
export const WORKSPACE_ID = /^[TE][A-Z0-9]{1,31}$/;
export const FILE_ID = /^F[A-Z0-9]{1,31}$/;
export const TS = /^\d{1,10}\.\d{6}$/;
export const TASK_ID = /^[^\p{Cc}\p{Cs}]{1,256}$/u;
