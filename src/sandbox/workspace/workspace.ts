import { TS } from "../../domain/facts.js";
import { compareTs, tsFromMs, tsToMs } from "../../domain/ts.js";
import { Conversation } from "./conversation.js";
import { addOnce, Directory, known } from "./directory.js";
import { SearchIndex } from "./search-index.js";
import type {
  BookmarkSeed,
  CanvasSeed,
  ChannelChange,
  ChannelSeed,
  FileSeed,
  ListSeed,
  MessageSeed,
  Sharing,
  StoredFile,
  StoredMessage,
} from "./seeds.js";

const FIRST_TS = "1789000000.000000";

/** A Slack workspace in memory. A change shows in the next call; naming what does not exist throws. */
export class Workspace extends Directory {
  readonly conversations = new Map<string, Conversation>();
  readonly files = new Map<string, StoredFile>();
  readonly index = new SearchIndex();
  readonly #joined = new Map<string, Set<Conversation>>();
  #newestTs = FIRST_TS;

  conversation(id: string): Conversation {
    return known(this.conversations.get(id), `conversation ${id}`);
  }

  message(channel: string, ts: string): StoredMessage {
    return known(this.conversation(channel).messages.get(ts), `message ${ts} in ${channel}`);
  }

  file(id: string): StoredFile {
    return known(this.files.get(id), `file ${id}`);
  }

  conversationsOf(user: string): Iterable<Conversation> {
    return this.#joined.get(user) ?? [];
  }

  /** The address of a conversation, or of a message in it. */
  permalink(channel: string, ts?: string): string {
    const base = `${(this.team.enterprise ?? this.team).url}archives/${channel}`;
    if (ts === undefined) return base;
    const parent = this.conversations.get(channel)?.messages.get(ts)?.thread_ts ?? ts;
    return `${base}/p${ts.replace(".", "")}${parent === ts ? "" : `?thread_ts=${parent}&cid=${channel}`}`;
  }

  addChannel(seed: ChannelSeed): string {
    return this.#addConversation("channel", seed);
  }

  addDm(seed: ChannelSeed): string {
    return this.#addConversation("im", seed);
  }

  addGroupDm(seed: ChannelSeed): string {
    return this.#addConversation("mpim", seed);
  }

  updateChannel(id: string, change: ChannelChange): void {
    const { settings } = this.conversation(id);
    const { name, previousNames = [] } = settings;
    const renamed = name && change.name && change.name !== name && { previousNames: [name, ...previousNames] };
    Object.assign(settings, renamed, change);
  }

  makePrivate(id: string): void {
    this.updateChannel(id, { private: true });
  }

  makeShared(id: string, shared: Sharing = "external"): void {
    this.updateChannel(id, { shared });
  }

  /** As Slack does it: bots are ejected, and the members can no longer be listed. */
  archive(id: string): void {
    this.updateChannel(id, { archived: true, membersFail: true });
    for (const user of this.conversation(id).members) if (this.users.get(user)?.kind === "bot") this.leave(id, user);
  }

  deleteChannel(id: string): void {
    for (const user of this.conversation(id).members) this.leave(id, user);
    this.conversations.delete(id);
  }

  join(channel: string, user: string): void {
    const conversation = this.conversation(channel);
    conversation.members.add(user);
    this.#joined.set(user, (this.#joined.get(user) ?? new Set<Conversation>()).add(conversation));
  }

  leave(channel: string, user: string): void {
    const conversation = this.conversation(channel);
    conversation.members.delete(user);
    this.#joined.get(user)?.delete(conversation);
  }

  /** Returns the ts, which by default is a second after the workspace's newest message. */
  addMessage(channel: string, seed: MessageSeed): string {
    const conversation = this.conversation(channel);
    const ts = seed.ts ?? tsFromMs(tsToMs(this.#newestTs) + 1000);
    if (!TS.test(ts)) throw new Error(`${ts} is not a ts.`);
    if (conversation.messages.has(ts)) throw new Error(`The sandbox already has ${ts} in ${channel}.`);
    const message = { ...seed, ts };
    for (const file of this.#filesOf(message)) {
      file.shares.set(channel, (file.shares.get(channel) ?? new Map()).set(ts, message));
    }
    conversation.insert(message);
    if (compareTs(ts, this.#newestTs) > 0) this.#newestTs = ts;
    return ts;
  }

  /** With `subtype: "thread_broadcast"` the reply also shows in the channel. */
  addReply(channel: string, parent: string, seed: MessageSeed): string {
    return this.addMessage(channel, { ...seed, thread_ts: this.message(channel, parent).ts });
  }

  /** Marks the message as edited, unless `change` has `edited: undefined`. */
  editMessage(channel: string, ts: string, change: MessageSeed): void {
    const message = this.#takeOut(channel, ts);
    this.addMessage(channel, { ...message, edited: { user: message.user, ts: this.#newestTs }, ...change, ts });
  }

  /** A parent with replies leaves a tombstone. */
  deleteMessage(channel: string, ts: string): void {
    this.#takeOut(channel, ts);
    const conversation = this.conversation(channel);
    conversation.pins.delete(ts);
    if (conversation.threads.has(ts)) this.addMessage(channel, tombstone(ts, "This message was deleted."));
  }

  addPin(channel: string, ts: string): void {
    this.conversation(channel).pins.add(this.message(channel, ts).ts);
  }

  addBookmark(channel: string, seed: BookmarkSeed): void {
    this.conversation(channel).bookmarks.push(seed);
  }

  /** Returns the id. Listing it in a message's `files` shares it to that conversation. */
  addFile({ content, ...seed }: FileSeed): string {
    const id = seed.id ?? `F${String(this.files.size + 1).padStart(8, "0")}`;
    addOnce(this.files, id, { ...seed, id, shares: new Map() });
    if (content !== undefined) this.editFile(id, content);
    return id;
  }

  addCanvas({ markdown, ...seed }: CanvasSeed): string {
    const id = this.addFile({ ...seed, filetype: "quip", mimetype: "application/vnd.slack-docs" });
    this.editFile(id, markdown);
    return id;
  }

  /** The conversation's own canvas, which is shared to it with no message. */
  addChannelCanvas(channel: string, seed: CanvasSeed): string {
    const id = this.addCanvas(seed);
    this.updateChannel(channel, { canvas: id });
    this.file(id).shares.set(channel, new Map([["tab", { ts: this.#newestTs }]]));
    return id;
  }

  addList({ columns, rows, ...seed }: ListSeed): string {
    const id = this.addFile({ ...seed, filetype: "list", mimetype: "application/vnd.slack-list" });
    this.file(id).list = { columns, rows };
    return id;
  }

  /** Replaces a file's bytes or a canvas's Markdown. */
  editFile(id: string, content: string | Uint8Array): void {
    const file = this.file(id);
    file.updated = (file.updated ?? 0) + 1;
    if (file.filetype === "quip" && typeof content === "string") {
      file.markdown = content;
      file.bytes = Buffer.from(`<pre>${content.replaceAll("&", "&amp;").replaceAll("<", "&lt;")}</pre>`);
    } else file.bytes = typeof content === "string" ? Buffer.from(content) : content;
  }

  /** Its messages keep a tombstone in its place. */
  deleteFile(id: string): void {
    const file = this.file(id);
    file.shares.clear();
    Object.assign(file, { deleted: true, bytes: undefined, markdown: undefined, list: undefined });
  }

  #addConversation(kind: Conversation["kind"], { id, members = [], ...settings }: ChannelSeed): string {
    addOnce(this.conversations, id, new Conversation(id, kind, settings));
    for (const user of members) this.join(id, user);
    return id;
  }

  #filesOf(message: StoredMessage): StoredFile[] {
    return (message.files ?? []).flatMap((file) => (typeof file === "string" ? [this.file(file)] : []));
  }

  #takeOut(channel: string, ts: string): StoredMessage {
    const message = this.message(channel, ts);
    this.conversation(channel).remove(message);
    for (const file of this.#filesOf(message)) {
      file.shares.get(channel)?.delete(ts);
      if (file.shares.get(channel)?.size === 0) file.shares.delete(channel);
    }
    return message;
  }
}

export const tombstone = (ts: string, text: string): StoredMessage => ({
  ts,
  text,
  subtype: "tombstone",
  user: "USLACKBOT",
  hidden: true,
});
