import type { Conversation } from "../../domain/facts.js";
import { sha256 } from "../../domain/hash.js";
import type { KnownName, Store } from "../../domain/store.js";

/** How long a stored name is used without asking Slack again. */
export const NAME_FRESH_MS = 3_600_000;

const MAX_REMEMBERED_WRITES = 10_000;

/** A channel's name is stored hashed: it serves only to find an id, and may be private. */
export const nameHash = (name: string): string => sha256(name.normalize("NFC").toLowerCase());

export const isNamed = ({ name }: Conversation, wanted: string): boolean =>
  name !== undefined && nameHash(name) === nameHash(wanted);

/** Which id each channel name had when it was last seen. It picks the id to look up; the live name decides. */
export class ChannelIndex {
  /** What this process has saved in the present hour, so that a read does not write it again. */
  readonly #written = new Set<string>();

  constructor(
    private readonly store: Store,
    private readonly workspace: string,
    private readonly now: () => number,
  ) {}

  async idsOnceNamed(name: string): Promise<string[]> {
    return (await this.store.namesByName(this.workspace, "channel", nameHash(name))).map(({ id }) => id);
  }

  async save(seen: Conversation[]): Promise<void> {
    const seenAtMs = this.now();
    const keyOf = ({ id, name }: Conversation): string => `${Math.floor(seenAtMs / NAME_FRESH_MS)} ${id} ${name}`;
    if (this.#written.size > MAX_REMEMBERED_WRITES) this.#written.clear();
    const unsaved = seen.filter((conversation) => !this.#written.has(keyOf(conversation)));
    const names = unsaved.flatMap(({ id, name }): KnownName[] =>
      name === undefined ? [] : [{ kind: "channel", id, name: nameHash(name), seenAtMs }],
    );
    if (names.length > 0) await this.store.saveNames(this.workspace, names);
    for (const conversation of unsaved) this.#written.add(keyOf(conversation));
  }
}
