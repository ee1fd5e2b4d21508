import type { BookmarkSeed, ChannelChange, StoredMessage } from "./seeds.js";
import { Timeline } from "./timeline.js";

export const parentOf = (message: StoredMessage): string | undefined =>
  message.thread_ts === message.ts ? undefined : message.thread_ts;

/** One conversation's members and messages. Change it through the workspace, which keeps the indexes. */
export class Conversation {
  readonly members = new Set<string>();
  /** What conversations.history shows. */
  readonly history = new Timeline();
  /** Each thread's replies, by the ts of its parent. */
  readonly threads = new Map<string, Timeline>();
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

  /** Those who have replied in a thread, in the order of their first replies. */
  repliers(thread: string): string[] {
    return [...new Set(this.threads.get(thread)?.messages.map(({ user }) => user))].filter(
      (user) => user !== undefined,
    );
  }

  insert(message: StoredMessage): void {
    this.messages.set(message.ts, message);
    const parent = parentOf(message);
    if (parent === undefined || message.subtype === "thread_broadcast") this.history.add(message);
    if (parent !== undefined) this.threads.set(parent, (this.threads.get(parent) ?? new Timeline()).add(message));
  }

  remove(message: StoredMessage): void {
    this.messages.delete(message.ts);
    this.history.delete(message.ts);
    const parent = parentOf(message) ?? "";
    this.threads.get(parent)?.delete(message.ts);
    if (this.threads.get(parent)?.messages.length === 0) this.threads.delete(parent);
  }
}
