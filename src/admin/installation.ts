import type { Controls } from "../domain/controls.js";
import type { Conversation, Credential, Person } from "../domain/facts.js";
import type { Urgency, Workspace } from "../domain/platform.js";
import type { Observations } from "../domain/probe.js";
import type { Fetched, Result, SetupError } from "../domain/result.js";
import type { Store } from "../domain/store.js";
import type { Gate } from "../gate/gate.js";

export interface Team {
  id: string;
  name: string;
  url: string;
  /** On Enterprise Grid. */
  enterpriseId?: string;
}

export interface OpenedStore {
  store: Store & Controls;
  /** Which store this is, for a person to read. */
  location: string;
}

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

export interface Connection {
  gate: Gate;
  /** For names and groups. Content is read through the gate alone. */
  workspace: Lookups;
  team: Team;
  users: Partial<Record<Credential, string>>;
  /** A list is empty when Slack did not report it. */
  scopes: Partial<Record<Credential, string[]>>;
}

export interface Token {
  userId: string;
  scopes: string[];
  warnings: string[];
}

/** What was learnt by trying the settings and the tokens. */
export interface Inspection {
  /** The message for each bad variable, by its name. */
  badSettings: Map<string, string>;
  /** Variables that look like ours, and that nothing reads. */
  unknownVariables: string[];
  /** The first is that of `SLACK_BOT_TOKEN`. */
  workspaces: InspectedWorkspace[];
}

export interface InspectedWorkspace {
  /** What the names of its variables begin with, such as `BETA_`. Empty for the first. */
  prefix: string;
  linkHosts: string[];
  /** Absent when no token was sent, since Slack's address is wrong. */
  bot?: Result<Token & { team: Team }, SetupError>;
  /** Absent when none is set. Its value is `undefined` when it passed the checks that can be made without the bot. */
  account?: Result<Token | undefined, SetupError>;
  /** Real lookups of the bot itself. Absent until the bot passes. */
  lookups?: Result<{ person: Fetched<Person>; channels: Fetched<Conversation[]> }, SetupError>;
}

/** What was learnt by trying sign-in's settings. */
export interface SignInInspection {
  publicUrl: string;
  secretId: string;
  /** Absent when the manager has no file of clients. */
  clients?: Result<{ clients: unknown[]; redirect_uris: string[] }, SetupError>;
  /** Why Slack refused a made-up code, or `unreachable`. */
  slackCode: string;
  /** What the public address answered. */
  visit: { unreachable: string } | { status: number; issuer?: string; challenges: boolean; setsCookie: boolean };
}

export interface NeededScopes {
  required: readonly string[];
  optional: readonly string[];
}

/** The Slack scopes that this version of the product uses. */
export interface ScopeNeeds {
  tools: { name: string; scopes: NeededScopes }[];
  /** Without these the bot can do nothing. */
  bot: readonly string[];
  account: NeededScopes;
  /** What each scope is needed to do. */
  purposes: Record<string, string>;
}

/**
 * All that the manager's operations work on. Each part is opened on first use, so that the store's operations need no
 * token and work while Slack is down. A part that cannot be opened rejects with a `SetupError`, and can be tried again.
 */
export interface Installation {
  /** Never creates a store: a switch thrown in a new, empty one would stop nothing, and look as if it had. */
  store(): Promise<OpenedStore>;
  /** True when there was none. */
  createStore(): Promise<boolean>;
  /** How many workspaces the settings name. Slack is not asked. */
  countWorkspaces(): number;
  /** Those whose tokens work, in the settings' order. It rejects only when none does. */
  workspaces(): Promise<Team[]>;
  /** To the workspace with this team id, or to the first. */
  connect(workspace?: string): Promise<Connection>;
  /** Asks Slack afresh each time. */
  inspect(): Promise<Inspection>;
  /** Asks Slack and the public address. Nothing when sign-in is off. */
  inspectSignIn(): Promise<SignInInspection | undefined>;
  /** Tries what is assumed of Slack, on a channel of this workspace or of the first. */
  probe(channel: string, workspace?: string): Promise<Fetched<Observations>>;
  /** The floor of Slack's published tier for each method. */
  tiers: Readonly<Record<string, { perMinute: number }>>;
  scopeNeeds(): Promise<ScopeNeeds>;
  permalink(site: { url: string }, conversation: string, message?: { id: string; thread?: string }): string;
  close(): Promise<void>;
}
