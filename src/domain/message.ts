/**
 * A piece of a message's text: a plain, unescaped string, or a mention or date that the gate turns into words.
 * A link is plain text already: `label (url)`, or the URL alone.
 */
export type Span =
  | string
  | { person: string }
  /** A channel's mention keeps no label, since that could hold a private channel's name. */
  | { channel: string }
  | { group: string; label?: string }
  | { dateSeconds: number };

export type MessageAuthor =
  /** `outside`: the message itself names another organisation as its author's. */
  | { kind: "user"; id: string; outside: boolean }
  /** `name` is whatever the app chose to post under. Without one, `id` is looked up. */
  | { kind: "app"; id?: string; name?: string };

export interface FileRef {
  id: string;
  name: string;
  /** A short kind, such as `pdf` or `canvas`. */
  type?: string;
  sizeBytes?: number;
}

/** What Slack or an app says of a page that the author linked. */
export interface Preview {
  /** One line. */
  title: Span[];
  details: Span[];
}

export interface Message {
  /** The message's ts. */
  id: string;
  sentAtMs: number;
  /** The id of the thread's parent. Only a reply has it. */
  thread?: string;
  author: MessageAuthor;
  body: Span[];
  /** Present when `body` holds some of a file's contents: an email, or a clip's transcript. */
  bodyWithoutFiles?: Span[];
  previews?: Preview[];
  /** The ids of the people whom `body` mentions. */
  mentions: string[];
  /** The message's own files. Those inside a forward are only named in `body`. */
  files: FileRef[];
  /** `people` are some of those who replied. */
  replies?: { count: number; latestAtMs?: number; people?: string[] };
  edited: boolean;
  /** `people` are ids, and may be fewer than `count`. */
  reactions: { name: string; count: number; people?: string[] }[];
  /** SHA-256 (hex) of what an edit can change. Replies and reactions leave it as it is. */
  digest: string;
  /** SHA-256 (hex) of what Slack can change without an edit: a link's preview, a transcript, a huddle's topic. */
  extrasDigest?: string;
}

export interface FileInfo extends FileRef {
  type: string;
}

/** Bytes are UTF-8, or UTF-16 with a byte order mark. A large text stays bytes until it is off the main thread. */
export type RawText = string | Uint8Array;

export interface ArchivedFile {
  name: string;
  text: RawText;
}

export type FileContent =
  /** `omitted` is a sentence of ours on what the text lacks. An archive's `text` lists its `files`. */
  | { kind: "text"; text: RawText; files?: ArchivedFile[]; omitted?: string }
  | { kind: "image"; mimeType: string; bytes: Uint8Array; omitted?: string }
  /** `reason` is a sentence of ours, safe to show outside the fence. */
  | { kind: "unread"; reason: string };

export interface Bookmark {
  title: string;
  url?: string;
}
