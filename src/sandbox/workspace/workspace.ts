import { compareTs, TS, tsFromMs, tsToMs } from "../../domain/ts.js";
import { Conversation } from "./conversation.js";
import { Roster } from "./roster.js";
import { SearchIndex } from "./search-index.js";
import type {
  AppSeed,
  BookmarkSeed,
  CanvasSeed,
  ChannelChange,
  ChannelSeed,
  FileSeed,
  GroupSeed,
  ListSeed,
  MessageSeed,
  Sharing,
  StoredFile,
  StoredMessage,
  Team,
  Token,
  UserSeed,
} from "./seeds.js";

const FIRST_TS = "1789000000.000000";

function known<T>(found: T | undefined, what: string): T {
  if (found === undefined) throw new Error(`The sandbox has no ${what}.`);
  return found;
}

function addOnce<T>(map: Map<string, T>, id: string, value: T): void {
  if (map.has(id)) throw new Error(`The sandbox already has ${id}.`);
  map.set(id, value);
}

/** A Slack workspace in memory. A change shows in the next call; naming what does not exist throws. */
export class Workspace {
  readonly users = new Map<string, UserSeed>();
  readonly userIds: string[] = [];
  readonly apps = new Map<string, AppSeed>();
  readonly groups = new Map<string, GroupSeed>();
  readonly emoji = new Map<string, string>();
  readonly files = new Map<string, StoredFile>();
  readonly tokens = new Map<string, Token>();
  readonly conversations = new Map<string, Conversation>();
  readonly publicChannels = new Roster<Conversation>();
  readonly index = new SearchIndex();
  readonly #joined = new Map<string, Roster<Conversation>>();
  #newestTs = FIRST_TS;

  constructor(readonly team: Team) {}

  user(id: string): UserSeed {
    return known(this.users.get(id), `user ${id}`);
  }

  conversation(id: string): Conversation {
    return known(this.conversations.get(id), `conversation ${id}`);
  }

  message(channel: string, ts: string): StoredMessage {
    return known(this.conversation(channel).messages.get(ts), `message ${ts} in ${channel}`);
  }

  file(id: string): StoredFile {
    return known(this.files.get(id), `file ${id}`);
  }

  token(token: string): Token {
    return known(this.tokens.get(token), "such token");
  }

  conversationsOf(user: string): readonly Conversation[] {
    return this.#joined.get(user)?.list ?? [];
  }

  /** The address of a conversation, or of a message in it. */
  permalink(channel: string, ts?: string): string {
    const base = `${(this.team.enterprise ?? this.team).url}archives/${channel}`;
    if (ts === undefined) return base;
    const parent = this.conversations.get(channel)?.messages.get(ts)?.thread_ts ?? ts;
    return `${base}/p${ts.replace(".", "")}${parent === ts ? "" : `?thread_ts=${parent}&cid=${channel}`}`;
  }

  /** A bot user also gets an app, whose id is its own with B for the first letter. */
  addUser(seed: UserSeed): string {
    addOnce(this.users, seed.id, { ...seed });
    this.userIds.push(seed.id);
    if (seed.kind === "bot") this.addApp({ id: botIdOf(seed.id), name: seed.name ?? seed.id, user: seed.id });
    return seed.id;
  }

  updateUser(id: string, change: Omit<UserSeed, "id">): void {
    Object.assign(this.user(id), change);
  }

  deactivate(id: string): void {
    this.updateUser(id, { deactivated: true });
  }

  addApp(seed: AppSeed): string {
    this.apps.set(seed.id, seed);
    return seed.id;
  }

  addGroup(seed: GroupSeed): string {
    addOnce(this.groups, seed.id, seed);
    return seed.id;
  }

  /** `value` is an image's URL, or `alias:name`. */
  addEmoji(name: string, value = `https://emoji.slack-edge.com/${this.team.id}/${name}.png`): void {
    this.emoji.set(name, value);
  }

  /** A bot user's token acts as a bot token, and anyone else's as a user token. */
  addToken(seed: Omit<Token, "token"> & { token?: string }): string {
    const prefix = this.user(seed.user).kind === "bot" ? "xoxb" : "xoxp";
    const token = seed.token ?? `${prefix}-sandbox-${this.team.id}-${this.tokens.size}`;
    addOnce(this.tokens, token, { ...seed, token, scopes: [...seed.scopes] });
    return token;
  }

  setScopes(token: string, scopes: readonly string[]): void {
    this.token(token).scopes = [...scopes];
  }

  addScope(token: string, scope: string): void {
    this.token(token).scopes.push(scope);
  }

  removeScope(token: string, scope: string): void {
    const kept = this.token(token).scopes.filter((held) => held !== scope);
    this.setScopes(token, kept);
  }

  revokeToken(token: string): void {
    this.token(token).revoked = true;
  }

  /** Expires the token, and returns its successor. */
  rotateToken(token: string): string {
    const successor = this.addToken({ ...this.token(token), token: undefined, expired: false });
    this.token(token).expired = true;
    return successor;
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
    const conversation = this.conversation(id);
    const { name, previousNames = [] } = conversation.settings;
    const renamed = name && change.name && change.name !== name && { previousNames: [name, ...previousNames] };
    Object.assign(conversation.settings, renamed, change);
    if (conversation.type === "public_channel") this.publicChannels.add(conversation);
    else this.publicChannels.delete(conversation);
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
    const bots = this.conversation(id).members.list.filter((user) => this.users.get(user)?.kind === "bot");
    for (const bot of bots) this.leave(id, bot);
  }

  deleteChannel(id: string): void {
    const conversation = this.conversation(id);
    for (const user of conversation.members.list) this.#joined.get(user)?.delete(conversation);
    this.publicChannels.delete(conversation);
    this.conversations.delete(id);
  }

  join(channel: string, user: string): void {
    const conversation = this.conversation(channel);
    conversation.members.add(user);
    const joined = this.#joined.get(user) ?? new Roster();
    this.#joined.set(user, joined);
    joined.add(conversation);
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
    addOnce(this.conversations, id, new Conversation(id, kind, {}));
    this.updateChannel(id, settings);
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

export const botIdOf = (user: string): string => `B${user.slice(1)}`;

export const tombstone = (ts: string, text: string): StoredMessage => ({
  ts,
  text,
  subtype: "tombstone",
  user: "USLACKBOT",
  hidden: true,
});
