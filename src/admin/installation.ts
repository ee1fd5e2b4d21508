import type { Controls } from "../domain/controls.js";
import type { Credential } from "../domain/facts.js";
import type { Urgency, Workspace } from "../domain/platform.js";
import type { Observations } from "../domain/probe.js";
import type { Fetched } from "../domain/result.js";
import type { Store } from "../domain/store.js";
import type { Gate } from "../gate/gate.js";
import type { Check } from "./check.js";
import type { Diagnosis, SlackScopeNeeds } from "./slack-scopes.js";

/** `location` says which store this is, for a person to read. */
export type ManagerStore = Store & Controls & { location: string };

type Lookup =
  | "person"
  | "describe"
  | "publicChannels"
  | "channelsOf"
  | "startMembers"
  | "startGuests"
  | "groupMembers"
  | "groupNames"
  | "roster";

export interface Lookups extends Pick<Workspace, Lookup> {
  withUrgency(urgency: Urgency): Lookups;
}

export interface SlackAccess {
  gate: Gate;
  /** For names and groups. Content is read through the gate alone. */
  workspace: Lookups;
  team: { id: string; name: string; url: string };
  users: Partial<Record<Credential, string>>;
  /** The Slack scopes of each token. A list is empty when Slack did not report it. */
  scopes: Partial<Record<Credential, string[]>>;
}

/**
 * All that the manager's operations work on. Each part is opened on first use, so that the store's operations need no
 * token and work while Slack is down. A part that cannot be opened rejects with a `SetupError`, and can be tried again.
 */
export interface Installation {
  /** Never creates a store: a switch thrown in a new, empty one would stop nothing, and look as if it had. */
  store(): Promise<ManagerStore>;
  /** Returns true if there was no store before. */
  createStore(): Promise<boolean>;
  /** How many workspaces the settings name. Slack is not asked. */
  countWorkspaces(): number;
  /** The workspaces whose tokens work, in the settings' order. It rejects only when no token does. */
  connectedWorkspaces(): Promise<SlackAccess["team"][]>;
  /** Connects to the workspace with this team id, or to the first. */
  connect(workspace?: string): Promise<SlackAccess>;
  /** Tries the settings, and the tokens of one workspace or of all. It needs no store. */
  checkSlack(workspace?: string): Promise<Diagnosis>;
  /** Tries as much of a sign-in as it can without a person. There are no checks when sign-in is off. */
  checkSignIn(): Promise<Check[]>;
  /** Tries what is assumed of Slack, on a channel of this workspace or of the first. It needs no store. */
  probe(channel: string, workspace?: string): Promise<Fetched<Observations>>;
  /** The floor of Slack's published tier for each method. */
  tiers: Readonly<Record<string, { perMinute: number }>>;
  slackScopeNeeds(): Promise<SlackScopeNeeds>;
  permalink(site: { url: string }, conversation: string, message?: { id: string; thread?: string }): string;
  close(): Promise<void>;
}
