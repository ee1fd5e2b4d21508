import type { Conversation } from "../../domain/facts.js";
import { sha256 } from "../../domain/hash.js";
import type { Workspace } from "../../domain/platform.js";
import { coveredByName, hasNameEntries } from "../../domain/rules.js";
import type { ManagerState } from "../../domain/run.js";
import type { Store } from "../../domain/store.js";

/** How long a stored name is used without asking Slack again. */
export const NAME_FRESH_MS = 3_600_000;

const MAX_REMEMBERED_WRITES = 10_000;

/** A channel's name is stored hashed: it serves only to find an id, and may be private. */
export const nameHash = (name: string): string => sha256(name.normalize("NFC").toLowerCase());

export const isNamed = ({ name }: Conversation, wanted: string): boolean =>
  name !== undefined && nameHash(name) === nameHash(wanted);

/** Keeps in the store what has to be known of a channel's name after the call that saw it. */
export class SeenChannels {
  /** What this process has saved, so that a read does not write it again. */
  readonly #saved = new Set<string>();

  constructor(
    private readonly store: Store,
    private readonly workspace: Workspace,
    private readonly now: () => number,
  ) {}

  /** The channels that had this name when they were last seen. This only picks ids to look up: the live name decides. */
  async idsOnceNamed(name: string): Promise<string[]> {
    return (await this.store.namesByName(this.workspace.id, "channel", nameHash(name))).map(({ id }) => id);
  }

  /** Saves each channel's name for `idsOnceNamed`, at most once an hour. */
  saveNames(seen: Conversation[]): Promise<void> {
    const seenAtMs = this.now();
    const named = seen.flatMap(({ id, name }) => (name === undefined ? [] : { kind: "channel" as const, id, name }));
    return this.#saveOnce(
      named,
      ({ id, name }) => `hour ${Math.floor(seenAtMs / NAME_FRESH_MS)} ${id} ${name}`,
      (rows) =>
        this.store.saveNames(
          this.workspace.id,
          rows.map((row) => ({ ...row, name: nameHash(row.name), seenAtMs })),
        ),
    );
  }

  /**
   * Saves which channels the manager's `deny` and `confine` cover by name, so that a channel stays covered when it is
   * renamed. The store then adds their ids to the rules that every call is given.
   */
  saveCovered({ rules, rulesVersion }: ManagerState, seen: Conversation[]): Promise<void> {
    return this.#saveOnce(
      rules === "unreadable" ? [] : coveredByName(rules, seen),
      (covered) => `rules ${rulesVersion} ${covered}`,
      (rows) => this.store.addCovered(this.workspace.id, rows),
    );
  }

  /**
   * Calls `saveCovered` for the channels of the bot and the read account, which finds those that no agent has asked
   * for. Of all the processes on a store, one a minute does so, and only if the rules hold a name.
   */
  async sweep(users: string[]): Promise<void> {
    const { store, workspace } = this;
    const state = await store.managerState(workspace.id, "");
    if (state.rules === "unreadable" || !hasNameEntries(state.rules)) return;
    const bucket = `${workspace.id}:covered`;
    const { granted } = await store.takeQuota({ bucket, wanted: 1, perMinute: 1, nowMs: this.now() });
    if (granted === 0) return;
    const slack = workspace.withUrgency({ priority: "background", requester: "manager", waitUntilMs: 0 });
    for (const listed of await Promise.all(users.map((user) => slack.channelsOf(user)))) {
      if (listed.ok) await this.saveCovered(state, listed.value.value);
    }
  }

  async #saveOnce<Row>(rows: Row[], keyOf: (row: Row) => string, save: (rows: Row[]) => Promise<void>): Promise<void> {
    if (this.#saved.size > MAX_REMEMBERED_WRITES) this.#saved.clear();
    const unsaved = rows.filter((row) => !this.#saved.has(keyOf(row)));
    if (unsaved.length > 0) await save(unsaved);
    for (const row of unsaved) this.#saved.add(keyOf(row));
  }
}
