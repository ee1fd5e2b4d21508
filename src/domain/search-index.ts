import type { Span } from "./message.js";
import type { Fetched } from "./result.js";

export type Sort = "best" | "newest" | "oldest";

export const INDEX_PAGE = 20;
/** How far into its hits one query looks. */
export const MAX_INDEX_HITS = 100;

export interface IndexQuery {
  /** A hit holds all of these words and phrases. */
  terms: string[];
  window: { oldest?: string; latest?: string };
  sort: Sort;
  /** Whether the channels are private ones. One query never covers both kinds. */
  isPrivate: boolean;
  /** Without them, every public channel. */
  channels?: string[];
  author?: string;
  mentions?: string;
  /** Only messages with a file. */
  files?: boolean;
}

/** Where the index says that a message stands. It proves nothing, least of all that the message may be read. */
export interface Pointer {
  conversation: string;
  message: string;
  /** The parent, if the hit says that it is a reply. */
  thread?: string;
  /** The index's copy of the channel's name and of the text. They serve only to rule the hit out, and are never shown. */
  copy: { channelName?: string; body: Span[] };
}

/** The platform's own search. */
export interface SearchIndex {
  /** Only a person's own token can search their private channels. */
  searchesPrivate: boolean;
  /** Whether a read account can fetch the hits in public channels that the bot is not in. */
  hasAccount: boolean;
  search(query: IndexQuery, cursor?: string): Promise<Fetched<{ pointers: Pointer[]; next?: string }>>;
}
