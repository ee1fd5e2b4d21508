import { LRUCache } from "lru-cache";
import type { Credential } from "../../domain/facts.js";
import type { Entry } from "../listing.js";

const MAX_REQUESTERS = 10_000;
const MAX_LISTED_IDS = 200_000;

/** For each conversation that a person was in, whether it was a public, unshared channel. */
export type LastList = ReadonlyMap<string, boolean>;

/**
 * What earlier lookups showed, kept in order to choose the cheapest next ones. The requester knows all of it already,
 * so the choice reveals nothing. Only a DM's peer, which never changes, is used to decide access.
 */
export class Memory {
  /** The requesters who were full members when last looked up. */
  readonly members = new LRUCache<string, true>({ max: MAX_REQUESTERS });
  /** The peer of each unshared one-to-one DM with the bot. */
  readonly peers = new LRUCache<string, string>({ max: MAX_REQUESTERS });
  /** How many pages each list is known to have, at least. */
  readonly pageCounts = { botsChannels: 1, publicChannels: 1 };
  readonly #lists = new LRUCache<string, LastList>({
    maxSize: MAX_LISTED_IDS,
    sizeCalculation: (list) => list.size + 10,
  });

  lastList(credential: Credential, requester: string): LastList | undefined {
    return this.#lists.get(`${credential} ${requester}`);
  }

  keepList(credential: Credential, requester: string, entries: Entry[]): void {
    const isOpen = (entry: Entry) => !entry.is_private && !entry.is_shared && !entry.is_pending_ext_shared;
    this.#lists.set(`${credential} ${requester}`, new Map(entries.map((entry) => [entry.id, isOpen(entry)])));
  }
}
