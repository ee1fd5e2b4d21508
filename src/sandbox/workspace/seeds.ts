/** Slack's own fields, sent as given. They win over the sandbox's, and `undefined` leaves a field out. */
export type Raw = Record<string, unknown>;

export type Sharing = "external" | "org" | "pending";

export interface ChannelSeed {
  id: string;
  name?: string;
  members?: Iterable<string>;
  private?: boolean;
  shared?: Sharing | false;
  /** The other organisations of a shared channel, and those that are invited. By default, one partner. */
  sharedWith?: string[];
  invited?: string[];
  /** On Grid, it belongs to a sister workspace and not to this one. */
  ofSibling?: boolean;
  /** A change of `name` adds the old one, unless it sets this too. */
  previousNames?: string[];
  excludedFromAi?: boolean;
  archived?: boolean;
  /** conversations.members answers `fetch_members_failed`. */
  membersFail?: boolean;
  topic?: string;
  purpose?: string;
  /** The file id of its own canvas. */
  canvas?: string;
  /** The plan hides messages older than this ts. */
  hiddenBefore?: string;
  raw?: Raw;
}

export type ChannelChange = Omit<ChannelSeed, "id" | "members">;

/** A message in Slack's own fields. A string in `files` is the id of an added file; an object is sent as given. */
export interface MessageSeed extends Raw {
  ts?: string;
  thread_ts?: string;
  user?: string;
  text?: string;
  subtype?: string;
  files?: (string | Raw)[];
}

export interface StoredMessage extends MessageSeed {
  ts: string;
}

export interface FileSeed {
  id?: string;
  name: string;
  /** Without it, the file is listed but its download is a 404. */
  content?: string | Uint8Array;
  /** Gives the content at each download, for a file that stays on disk. */
  readContent?: () => Uint8Array | undefined;
  /** The bytes at an image's `thumb_1024`. */
  thumbnail?: Uint8Array;
  /** The WebVTT text at a clip's `vtt`. */
  captions?: string;
  /** Both follow from the name's extension unless given. */
  mimetype?: string;
  filetype?: string;
  user?: string;
  raw?: Raw;
}

export interface CanvasSeed extends Pick<FileSeed, "id" | "name" | "user" | "raw"> {
  markdown: string;
}

export interface ListSeed extends Pick<FileSeed, "id" | "name" | "user" | "raw"> {
  columns: string[];
  /** A cell is its text, a checkbox, or Slack's own fields. `undefined` is an empty cell. */
  rows: (string | boolean | Raw | undefined)[][];
}

export interface StoredFile extends Omit<FileSeed, "content"> {
  id: string;
  deleted?: boolean;
  bytes?: Uint8Array;
  /** Counts up with each edit. */
  updated?: number;
  markdown?: string;
  list?: Pick<ListSeed, "columns" | "rows">;
  /** The messages that carry it, by conversation and ts. */
  shares: Map<string, Map<string, StoredMessage>>;
}

export interface BookmarkSeed extends Raw {
  title: string;
  link?: string;
}
