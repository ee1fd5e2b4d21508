import type { Conversation, OffSlack, Standing } from "../domain/facts.js";
import type { Fault } from "../domain/result.js";
import type { ManagerRules } from "../domain/rules.js";
import type { ManagerState, Marker, RunState } from "../domain/run.js";
import type { RuleId } from "./rules.js";

/** The first four fetch something from Slack. The last three pass on what a task has already seen. */
export type Action = "read" | "list" | "name" | "open-file" | "remember" | "publish" | "share";

export const fetchesNothing = (action: Action): boolean =>
  action === "remember" || action === "publish" || action === "share";

/** A conversation as it stands for one requester. `hasRequester` is true only when that has been proved. */
export interface ConversationFacts extends Conversation {
  hasRequester: boolean;
  /** The Slack scope that its reader would need for its messages, and is known to lack. */
  lacksScope?: string;
}

/** Whether the destination's people are in the source. What was not found out counts against the read. */
export interface Audience {
  /** Each guest or unknown member of the destination is in the source. */
  guestsInSource?: boolean;
  /** For the manager: guests who are known not to be in the source, and the ids of the first few. No rule reads it. */
  guestsOutside?: { count: number; ids: string[] };
  everyoneInSource?: boolean;
}

/** What Slack says now. A source or destination that is `undefined` is one that no credential can see. */
export interface AccessFacts {
  requester: { id: string; standing: Standing };
  source: ConversationFacts | undefined;
  destination: ConversationFacts | OffSlack | undefined;
  /** The run's origin. */
  origin?: string;
  audience?: Audience;
  /** The requester signed in from this client, and did not let it read their private conversations. */
  publicOnly?: boolean;
}

/** The manager's switches, as they bear on one run or one requester. */
export type Switches = ManagerState &
  Partial<Pick<RunState, "runRevoked" | "taskRevoked" | "taskElsewhere" | "keyRemoved">>;

/** Everything that a rule can rest on. The gate learns these one after another, and gives those that it has. */
export interface Facts {
  switches?: Switches;
  /** The run has expired or was closed, and the action needs one that is live. */
  runExpired?: boolean;
  /** Who asks, and whether they are in one of the groups that the manager's `requesters` names. */
  asker?: { id: string; inGroup: boolean };
  /** The rules, the task's other runs or the source changed after the call had made its decisions. */
  changedMeanwhile?: boolean;
  /** Where a link stands among the request's message links and then its file links, counted from 0. */
  linkPosition?: number;
  /** The call needs `needed` units of a quota, and was granted `granted`. */
  quota?: { needed: number; granted: number; retryAfterSeconds: number };
  /** Slack did not give a fact that the decision needs, or the content of a source that was allowed. */
  fault?: { during: "lookup" | "fetch"; cause: Fault };
  /** A channel's name or a file led to no conversation. `name-so-far` means that there are more channels to try. */
  unfound?: "name" | "name-so-far" | "file";
  /** The host presented a task, a memory string or a share token of which the store has no record. */
  unrecorded?: "memory" | "share";
  /** A piece of a streamed answer holds a link that the task does not know. */
  hasUnknownLink?: boolean;
  /** A requester who may not read the directory looks themselves up, in a run that can write to these places. */
  ownProfileTo?: string[];
  /** All that a task has seen, and where its answer goes. `originHidden`: no credential can see the origin now. */
  task?: { origin: string; markers: Marker[]; destinations: string[]; originHidden?: boolean };
  access?: AccessFacts;
  /** What the task saw of the source includes a file. */
  holdsFile?: boolean;
  /** What the task saw would reach a new audience, and this is why it could not be shown to stand unchanged. */
  unproved?: "opened-up" | "other-requester" | "over-budget";
  /** The answer of a private turn would go to its origin. */
  privateToOrigin?: boolean;
  /** Every source has passed, and this is what the turn goes on with. */
  turn?: "history" | "no-history" | "origin" | "requester";
  /** What has happened since a share was offered. */
  offer?: { expired?: boolean; used?: boolean; audienceGrew?: boolean };
}

/** How much of a conversation a run's scope covers: all of it, or the threads with these parents. */
export type Coverage = "all" | string[];

export interface ScopeFacts {
  covered: Coverage;
  /** The threads that hold what is asked for. Without them, the whole conversation is asked for. */
  threads?: string[];
}

export interface Query {
  action: Action;
  /** Absent where scope has no say: for the requester's own links, and for what the task has seen already. */
  scope?: ScopeFacts;
  facts: Facts;
  rules: ManagerRules;
}

/** Rules in the order in which they are tried, each with the condition under which it decides. */
export type Table<Given> = readonly (readonly [RuleId, (given: Given) => boolean | undefined])[];

export const firstMatch = <Given>(table: Table<Given>, given: Given): RuleId | undefined =>
  table.find(([, applies]) => applies(given))?.[0];
