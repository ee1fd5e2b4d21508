import type { Conversation, Credential, Person } from "./facts.js";
import type { Bookmark, FileContent, FileInfo, Message, Span } from "./message.js";
import type { Fault, Fetched } from "./result.js";

/** A link to this workspace. `url` is the link as written, unwrapped and unescaped; `index` is where it starts. */
export type Link = { url: string; index: number } & (
  | { kind: "message"; conversation: string; message: string; thread?: string }
  /** A channel link, or a mention with the channel's own URL as its `url`. */
  | { kind: "channel"; conversation: string }
  /** A file, canvas or list. It names no conversation, so its audience cannot be known. */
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
}

export interface Thread {
  parent: Message;
  /** Oldest first. */
  replies: Message[];
  /** The reply that was asked for, wherever in the thread it stands. */
  linked?: Message;
  /** Replies older than `replies` exist. */
  hasEarlier: boolean;
  /** Paging stopped before the wanted replies were all read. `atEnd` says whether the newest are among those read. */
  stopped?: { atEnd: boolean; retryAfterSeconds?: number };
  /** A link to the message that was asked for. */
  permalink: string;
}

/** All that a platform supplies to get its links resolved: a grammar, a classifier and a fetch. */
export interface LinkPlatform {
  /** Prefixes the source ids of every platform but the workspace itself. */
  readonly name: string;
  findLinks(text: string): Link[];
  classify(conversation: string): Promise<Fetched<Conversation>>;
  fetchThread(source: Conversation, query: ThreadQuery): Promise<Fetched<Thread>>;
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

export interface Described extends Conversation {
  topic: Span[];
  purpose: Span[];
}

/** One credential's view of a conversation. `members` is the first page only. */
export interface Sighting {
  conversation: Described;
  members: Page<string>;
  credential: Credential;
}

export interface Pins {
  messages: Message[];
  /** How many pins are something else, such as a file pinned without its message. */
  others: number;
}

export interface OpenedFile extends LoadedFile {
  info: FileInfo;
}

export interface LoadedFile {
  /** SHA-256 (hex) of the bytes; of the metadata when no bytes are read. */
  digest: string;
  /** Extraction is the costly part, and checking a receipt skips it. */
  content(): Promise<Fetched<FileContent>>;
}

/** The requester's own workspace: links, and all that the agent's tools read. */
export interface Workspace extends Omit<LinkPlatform, "classify"> {
  readonly id: string;
  permalink(conversation: string, message?: Pick<Message, "id" | "thread">): string;

  /** `not_found` for a user that the workspace does not know. */
  person(id: string): Promise<Fetched<Person>>;
  /** Facts and first members, by the same parallel calls whatever the conversation is. `no_access` when unseen. */
  sight(conversation: string, role: "origin" | "other"): Promise<Fetched<Sighting>>;
  members(conversation: string, credential: Credential, cursor?: string): Promise<Fetched<Page<string>>>;
  /** A channel's facts alone, for its name. */
  describe(conversation: string): Promise<Fetched<Conversation>>;
  appName(id: string): Promise<Fetched<string>>;
  groupNames(): Promise<Fetched<Map<string, string>>>;

  fetchHistory(source: Conversation, window: Window, limit: number): Promise<Fetched<History>>;
  fetchMessage(source: Conversation, message: string, thread?: string): Promise<Fetched<Message>>;
  /** Those of `ids` that still exist, at the top of the channel or in `thread`, by one ranged read. */
  fetchAgain(source: Conversation, ids: string[], thread?: string): Promise<Fetched<Message[]>>;
  fetchPins(source: Conversation): Promise<Fetched<Pins>>;
  fetchBookmarks(source: Conversation): Promise<Fetched<Bookmark[]>>;
  /** `not_found` unless the platform shows the file as shared to `source`. */
  openFile(source: Conversation, file: string): Promise<Fetched<OpenedFile>>;

  publicChannels(cursor?: string): Promise<Fetched<Page<Conversation>>>;
  /** Every channel that the user is in and a credential can see. Never a part of that list. */
  channelsOf(user: string): Promise<Fetched<Conversation[]>>;
  /** Custom emoji, each with the name it is an alias of. */
  emoji(): Promise<Fetched<{ name: string; alias?: string }[]>>;
}
