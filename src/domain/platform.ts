import type { Conversation, Person } from "./facts.js";
import type { Bookmark, FileContent, FileInfo, Message, Span } from "./message.js";
import type { Fault, Fetched } from "./result.js";
import type { SearchIndex } from "./search-index.js";

/** A link to this workspace. `url` is the link as written, unwrapped and unescaped; `index` is where it starts. */
export type Link = { url: string; index: number } & (
  | { kind: "message"; conversation: string; message: string; thread?: string }
  /** A channel link, or a mention with the channel's own URL as its `url`. */
  | { kind: "channel"; conversation: string }
  /** A file, canvas or list. It names no conversation: its source is one that it is shared to. */
  | { kind: "file"; file: string }
);

export interface ThreadQuery {
  /** The parent, a reply or a lone message. */
  message: string;
  /** The parent, when the caller knows it. */
  thread?: string;
  /** How many of the newest replies are wanted. */
  replies: number;
  /** Only replies older than this one. */
  before?: string;
  /** Only replies newer than this ts. `replies` then counts from the oldest of them, and `before` is not used. */
  after?: string;
}

export interface Thread {
  parent: Message;
  /** Oldest first. */
  replies: Message[];
  /** The reply that was asked for, wherever in the thread it stands. */
  linked?: Message;
  /** Replies older than `replies` exist, or may. */
  hasEarlier: boolean;
  /** With `after`: replies newer than `replies` exist, or may. */
  hasLater?: boolean;
  /** Paging stopped before the wanted replies were all read. `atEnd` says whether the newest are among those read. */
  stopped?: { atEnd: boolean; retryAfterSeconds?: number };
  /** A link to the message that was asked for. */
  permalink: string;
}

export interface Page<T> {
  items: T[];
  next?: string;
}

/** Both bounds are inclusive. */
export interface Window {
  oldest?: string;
  latest?: string;
}

export interface History {
  /** Newest first, without joins and leaves. */
  messages: Message[];
  /** When older messages remain: the `latest` that continues. */
  next?: string;
  /** What ended paging early, after at least one page was read. */
  fault?: Fault;
  /** The workspace's plan hides older messages. */
  limited: boolean;
}

export interface LaterHistory {
  /** Oldest first, without joins and leaves. */
  messages: Message[];
  hasLater: boolean;
  /** What ended paging early. */
  fault?: Fault;
}

/** A person's own Slack token. It is used for Slack's index alone, and only in that person's runs. */
export interface PersonalToken {
  token: string;
  /** Called when Slack rejects the token, or shows that it has gained a scope beyond search. */
  discard(why: "dead" | "too_wide"): Promise<void>;
}

/** Whom a search is for, and what may let the index search as that person. */
export interface Searcher {
  requester: string;
  actionToken?: string;
  personalToken?: PersonalToken;
}

export interface Described extends Conversation {
  topic: Span[];
  purpose: Span[];
  /** The file ids of its own canvases. */
  canvases: string[];
}

export interface Pins {
  messages: Message[];
  /** How many pins are something else, such as a file pinned without its message. */
  others: number;
}

/** A conversation that a file is shared to. */
export interface FileShare {
  conversation: string;
  isPublic: boolean;
  /** Whether it is on the requester's list of channels and group DMs. This only picks candidates, and proves nothing. */
  hasRequester: boolean;
  /** The parents of the threads that hold it. */
  threads: string[];
}

/** A file that is there and shared. Its content has not been fetched yet. */
export interface OpenedFile {
  info: FileInfo;
  permalink: string;
  /** Changes when Slack shows that the file was edited. */
  version: string;
  /** The digest for a receipt that covers `info` alone, and then the digests that earlier releases stored for it. */
  infoDigests: [current: string, ...earlier: string[]];
  load(): Promise<Fetched<LoadedFile>>;
}

export interface LoadedFile {
  /** SHA-256 (hex) of the bytes; of the metadata when no bytes are read. */
  digest: string;
  /** Extracts the text. This is a step of its own because it is costly, and checking a receipt does not need it. */
  content(): Promise<Fetched<FileContent>>;
}

/** When the allowance is short, calls are sent in this order. */
export const PRIORITIES = ["publication", "link", "read", "background"] as const;
export type Priority = (typeof PRIORITIES)[number];

/** Whom a call to Slack is for, and how long it may wait. */
export interface Urgency {
  priority: Priority;
  /** Requesters of one priority take turns. */
  requester: string;
  /** A time by `performance.now()`. After it, a call is still sent once, but neither queued nor sent again. */
  waitUntilMs: number;
  signal?: AbortSignal;
  /** The caller can do without the answer, so the call is dropped when its method is short. */
  optional?: boolean;
  /** The caller has another way to the answer, so the call does not wait for a rate limit. */
  neverQueued?: boolean;
  /** The call refreshes facts for content that is already fetched, so it goes first among those of its priority. */
  recheck?: boolean;
}

/** A fact, with the time at which the call that proved it was sent. */
export interface Dated<T> {
  value: T;
  askedAtMs: number;
}

/**
 * A lookup whose first call is already on its way, beside the lookups that say what the conversation is. Calling it
 * finishes the lookup, and leaving it uncalled costs nothing more.
 */
export type Started<T> = (conversation: Conversation) => Promise<Fetched<Dated<T>>>;

export interface AccessQuery {
  requester: string;
  conversations: string[];
  /** The run's origin, about which the read account is never asked. It is looked up only if in `conversations`. */
  origin: string;
  /** The requester, when still fresh. They are then not looked up again. */
  person?: Dated<Person>;
  /** Looks up every fact, membership included, whether or not it could change a decision. */
  thorough?: boolean;
  /** True for a public, unshared channel that the caller will not treat as open to every member. */
  needsMembership?(conversation: Conversation): boolean;
}

/** `hasRequester` is true only when proved. For a channel that is open to the requester, nobody tries to prove it. */
export type SeenConversation = Conversation & { hasRequester: boolean };

export interface LookedUpAccess {
  /** A user that the workspace does not know has the standing `none`. */
  requester: Dated<Person>;
  /** One entry for each conversation asked about. `undefined` is one that no credential can see. */
  conversations: Map<string, Dated<SeenConversation | undefined>>;
}

/** One Slack workspace: its links, the facts that decide access, and all that the agent's tools read. */
export interface Workspace {
  readonly id: string;
  /** The user id of readgate's own bot. */
  readonly botUser: string;
  findLinks(text: string): Link[];
  permalink(conversation: string, message?: Pick<Message, "id" | "thread">): string;

  /** The same workspace, with every call made at this urgency. Without one, a call neither waits nor is sent again. */
  withUrgency(urgency: Urgency): Workspace;

  /** The live facts that decide access, by the fewest calls. A fault that leaves any of them unknown fails them all. */
  lookUpAccess(query: AccessQuery): Promise<Fetched<LookedUpAccess>>;
  /** `not_found` for a user that the workspace does not know. Live, except that an optional call may use the roster. */
  person(id: string): Promise<Fetched<Person>>;
  members(source: Conversation, cursor?: string): Promise<Fetched<Page<string>>>;
  /** Everyone in a conversation, live. One that is too large to list, or well over `maxPeople`, is a `final` fault. */
  startMembers(conversation: string, maxPeople?: number): Started<Set<string>>;
  /** The sorted ids of a destination's guests, and of its members whom the workspace does not know. */
  startGuests(conversation: string): Started<string[]>;
  /** Whether `startGuests` last found any there. This only chooses which lookups start early, and decides nothing. */
  hadGuests(conversation: string): boolean;
  /** The people of a user group, up to five minutes old. `not_found` for an unknown group. */
  groupMembers(group: string): Promise<Fetched<ReadonlySet<string>>>;
  /** Everyone that the workspace lists, by id, up to five minutes old. People of other workspaces are not in it. */
  roster(): Promise<Fetched<ReadonlyMap<string, Person>>>;
  /** A channel's facts alone, for its name. */
  describe(conversation: string): Promise<Fetched<Conversation>>;
  appName(id: string): Promise<Fetched<string>>;
  groupNames(): Promise<Fetched<Map<string, string>>>;

  fetchDescription(source: Conversation): Promise<Fetched<Described>>;
  fetchHistory(source: Conversation, window: Window, limit: number): Promise<Fetched<History>>;
  fetchLater(source: Conversation, after: string, limit: number): Promise<Fetched<LaterHistory>>;
  fetchThread(source: Conversation, query: ThreadQuery): Promise<Fetched<Thread>>;
  fetchMessage(source: Conversation, message: string, thread?: string): Promise<Fetched<Message>>;
  /** Those of `ids` that still exist, at the top of the channel or in `thread`. It fails when `mayCall` refuses a page. */
  fetchAgain(
    source: Conversation,
    ids: string[],
    thread?: string,
    mayCall?: () => boolean,
  ): Promise<Fetched<Message[]>>;
  fetchPins(source: Conversation): Promise<Fetched<Pins>>;
  fetchBookmarks(source: Conversation): Promise<Fetched<Bookmark[]>>;
  /** The same calls for every file, and an empty list for one that is missing or unseen. */
  fileShares(file: string, requester: string): Promise<Fetched<FileShare[]>>;
  /** `not_found` unless Slack shows the file as shared to `source`. */
  openFile(source: Conversation, file: string): Promise<Fetched<OpenedFile>>;

  /** Slack's own search, or nothing if no credential may search for this requester. */
  searchIndex(searcher: Searcher): SearchIndex | undefined;

  publicChannels(cursor?: string): Promise<Fetched<Page<Conversation> & { askedAtMs: number }>>;
  /** Every channel that the user is in and a credential can see. It fails sooner than return a part of that list. */
  channelsOf(user: string): Promise<Fetched<Dated<Conversation[]>>>;
  /** The ids of the public channels that the bot is in. A person's list does not tell them from the others. */
  botsChannels(): Promise<Fetched<Set<string>>>;
  /** Custom emoji, each with the name it is an alias of. */
  emoji(): Promise<Fetched<{ name: string; alias?: string }[]>>;
}
