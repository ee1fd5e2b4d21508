import type { Conversation } from "../../domain/facts.js";
import type { Workspace } from "../../domain/platform.js";
import { coveredByName, hasNameEntries } from "../../domain/rules.js";
import type { ManagerState } from "../../domain/run.js";
import type { Store } from "../../domain/store.js";

const MAX_REMEMBERED_WRITES = 10_000;

/**
 * Records which channels the manager's `deny` and `confine` cover by name, so that a channel stays covered when it is
 * renamed. The store then adds their ids to the rules that every call is given.
 */
export class CoveredChannels {
  /** What this process has recorded, so that a read does not write it again. */
  readonly #written = new Set<string>();

  constructor(
    private readonly store: Store,
    private readonly workspace: Workspace,
    private readonly now: () => number,
  ) {}

  async note({ rules, rulesVersion }: ManagerState, seen: Conversation[]): Promise<void> {
    if (rules === "unreadable") return;
    if (this.#written.size > MAX_REMEMBERED_WRITES) this.#written.clear();
    const keyOf = (covered: string[]): string => [rulesVersion, ...covered].join(" ");
    const unsaved = coveredByName(rules, seen).filter((covered) => !this.#written.has(keyOf(covered)));
    if (unsaved.length > 0) await this.store.addCovered(this.workspace.id, unsaved);
    for (const covered of unsaved) this.#written.add(keyOf(covered));
  }

  /**
   * Looks through the channels of the bot and the read account, which finds those that no agent has asked for. Of all
   * the processes on a store, one a minute does so, and only if the rules hold a name.
   */
  async sweep(users: string[]): Promise<void> {
    const { store, workspace } = this;
    const state = await store.managerState(workspace.id, "");
    if (state.rules === "unreadable" || !hasNameEntries(state.rules)) return;
    const turn = await store.takeQuota({
      bucket: `${workspace.id}:covered`,
      wanted: 1,
      perMinute: 1,
      nowMs: this.now(),
    });
    if (turn.granted === 0) return;
    const slack = workspace.withUrgency({ priority: "background", requester: "manager", waitUntilMs: 0 });
    for (const listed of await Promise.all(users.map((user) => slack.channelsOf(user)))) {
      if (listed.ok) await this.note(state, listed.value.value);
    }
  }
}
