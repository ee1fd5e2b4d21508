import { Roster } from "./roster.js";
import type { BookmarkSeed, ChannelChange, StoredMessage } from "./seeds.js";
import { Timeline } from "./timeline.js";

export interface Thread {
  replies: Timeline;
  /** How many replies each author wrote. */
  authors: Map<string, number>;
}

export const parentOf = (message: StoredMessage): string | undefined =>
  message.thread_ts === message.ts ? undefined : message.thread_ts;

const isBroadcast = (message: StoredMessage): boolean => message.subtype === "thread_broadcast";

/** One conversation's members and messages. Change it through the workspace, which keeps the indexes. */
export class Conversation {
  readonly members = new Roster<string>();
  /** What conversations.history shows. */
  readonly history = new Timeline();
  readonly threads = new Map<string, Thread>();
  readonly messages = new Map<string, StoredMessage>();
  readonly pins = new Set<string>();
  readonly bookmarks: BookmarkSeed[] = [];

  constructor(
    readonly id: string,
    readonly kind: "channel" | "im" | "mpim",
    readonly settings: ChannelChange,
  ) {}

  get type(): "public_channel" | "private_channel" | "im" | "mpim" {
    if (this.kind !== "channel") return this.kind;
    return this.settings.private ? "private_channel" : "public_channel";
  }

  visibleTo(user: string): boolean {
    return this.type === "public_channel" || this.members.has(user);
  }

  insert(message: StoredMessage): void {
    this.messages.set(message.ts, message);
    const parent = parentOf(message);
    if (parent === undefined || isBroadcast(message)) this.history.add(message);
    if (parent === undefined) return;
    const thread: Thread = this.threads.get(parent) ?? { replies: new Timeline(), authors: new Map() };
    this.threads.set(parent, thread);
    thread.replies.add(message);
    if (message.user) thread.authors.set(message.user, (thread.authors.get(message.user) ?? 0) + 1);
  }

  remove(message: StoredMessage): void {
    this.messages.delete(message.ts);
    this.history.delete(message.ts);
    const parent = parentOf(message);
    const thread = parent === undefined ? undefined : this.threads.get(parent);
    if (parent === undefined || !thread) return;
    thread.replies.delete(message.ts);
    if (thread.replies.messages.length === 0) this.threads.delete(parent);
    if (!message.user) return;
    const left = (thread.authors.get(message.user) ?? 1) - 1;
    if (left > 0) thread.authors.set(message.user, left);
    else thread.authors.delete(message.user);
  }
}
