import type { ManagerRules } from "./rules.js";
import type { AuditEntry, Receipt, Run } from "./run.js";

/** Who made a change, when and why. `by` is empty for a switch that a version 1 store held. */
export interface Author {
  by: string;
  reason?: string;
  atMs: number;
}

/** Something that the manager can turn off. */
export interface Switch {
  kind: "disabled" | "requester" | "task" | "run";
  /** The id of the requester, task or run. `disabled` has none. */
  target?: string;
  /** Absent for every workspace. */
  workspace?: string;
}

export interface NamedKey extends Author {
  name: string;
  role: "host" | "metrics";
}

export interface RulesVersion extends Author {
  version: number;
  rules: ManagerRules | "unreadable";
}

export interface Change extends Author {
  action:
    | "disable"
    | "enable"
    | `${"revoke" | "restore"}-${"requester" | "task" | "run"}`
    | "apply-rules"
    | "add-key"
    | "remove-sign-ins"
    | "remove-key";
  /** An id, a key's name, or the new version of the rules. */
  target?: string;
  /** Absent for every workspace. */
  workspace?: string;
}

export interface AuditFilter {
  workspace?: string;
  requester?: string;
  task?: string;
  run?: string;
  host?: string;
  tool?: string;
  /** Matches the source or the destination. */
  channel?: string;
  outcome?: AuditEntry["outcome"];
  /** Any of these. */
  rules?: string[];
  /** Only decisions that counted an unknown link or a masked secret. */
  flagged?: boolean;
  sinceMs?: number;
  untilMs?: number;
}

export interface StoredAuditEntry extends AuditEntry {
  workspace: string;
}

/** Identifies an audit entry for good. `seq` alone does not: a restored or emptied store uses its numbers again. */
export interface AuditPosition {
  atMs: number;
  seq: number;
}

/** As much of an audit entry as it takes to sort, count and filter requests. */
export type AuditStep = Omit<AuditEntry, "task" | "messages" | "durationMs" | "receipt" | "host" | "facts">;

export interface RuleCount {
  rule: string;
  outcome: AuditEntry["outcome"];
  count: number;
}

export interface AuditTotals {
  unknownLinks: number;
  maskedSecrets: number;
}

/**
 * The manager's side. It spans the whole store and needs no Slack call, so it works while Slack does not.
 * Whatever changes a switch, the rules or a key adds to `changes` in the same transaction.
 */
export interface Controls {
  /** Which store this is, for a person to read. It never holds a password. */
  locate(): Promise<string>;

  /** False when it was set already. */
  setSwitch(which: Switch, author: Author): Promise<boolean>;
  /** False when it was not set. A switch for one workspace and a switch for all are cleared separately. */
  clearSwitch(which: Switch, author: Author): Promise<boolean>;
  /** Those that are set, newest first. */
  switches(): Promise<(Switch & Author)[]>;
  /** A run of any workspace, without its action token. */
  findRun(id: string): Promise<Run | undefined>;
  /** The `most` newest runs of tasks with this id, in every workspace, newest first. */
  runsOfTask(task: string, most: number): Promise<Run[]>;
  /** The workspaces that have runs or rules. */
  workspaces(): Promise<string[]>;

  /** Stores version `basedOn + 1`. False, with nothing changed, when `basedOn` is not the newest version. */
  applyRules(workspace: string, rules: ManagerRules, basedOn: number, author: Author): Promise<boolean>;
  /** Newest first: at most `most` versions, none above `upTo`. */
  rulesHistory(workspace: string, most: number, upTo?: number): Promise<RulesVersion[]>;

  /** False when the name is taken. */
  addKey(key: NamedKey, keyHash: string): Promise<boolean>;
  /** False when there is no such key. */
  removeKey(name: string, author: Author): Promise<boolean>;
  keys(): Promise<NamedKey[]>;

  /** Oldest first. With `last`, only that many of the newest. A workspace's changes include those made for all. */
  changes(filter: Pick<AuditFilter, "workspace" | "sinceMs" | "untilMs">, last?: number): Promise<Change[]>;

  /** Oldest first, read in pages. With `last`, only that many of the newest. */
  audit(filter: AuditFilter, last?: number): AsyncIterable<StoredAuditEntry & AuditPosition>;
  /** The entry that was recorded last. By the time this resolves, no entry can still appear before it. */
  auditEnd(): Promise<AuditPosition | undefined>;
  auditHas(position: AuditPosition): Promise<boolean>;
  /**
   * The entries after `after` and up to `end`, in the order in which they were recorded. If the store no longer has
   * `after`, they start at the first entry with a later time.
   */
  auditBetween(
    filter: AuditFilter,
    after: AuditPosition,
    end: AuditPosition,
  ): AsyncIterable<StoredAuditEntry & AuditPosition>;
  /** Newest first. `next` is there when older entries remain: pass it as `before`. */
  auditPage(
    filter: AuditFilter,
    most: number,
    before?: AuditPosition,
  ): Promise<{ entries: StoredAuditEntry[]; next?: AuditPosition }>;
  /** The period's entries of each run that has one that matches, oldest first. Of more than `most`, the newest. */
  auditOfRuns(filter: AuditFilter, most: number): Promise<AuditStep[]>;
  auditByRule(filter: AuditFilter): Promise<RuleCount[]>;
  /** The `most` sources that `rule` decided most often. */
  auditBySource(filter: AuditFilter, rule: string, most: number): Promise<{ source: string; count: number }[]>;
  auditTotals(filter: AuditFilter): Promise<AuditTotals>;
  receiptsById(ids: string[]): Promise<Receipt[]>;
}
