import type { Conversation } from "../../domain/facts.js";
import type { Bookmark, Message } from "../../domain/message.js";
import type {
  Described,
  History,
  LaterHistory,
  Page,
  Pins,
  Thread,
  ThreadQuery,
  Window,
  Workspace,
} from "../../domain/platform.js";
import { ok } from "../../domain/result.js";
import { messagesOf } from "../../domain/thread.js";
import { isTs } from "../../domain/ts.js";
import type { Zone } from "../../domain/zone.js";
import { zoneOf } from "./names.js";
import { type FetchOutcome, LISTING, type SourceRead } from "./reads.js";

const PAGE_REPLIES = 998;

/**
 * A conversation that the scope and the policy have allowed, and the only way to fetch from it. Each fetch notes what
 * its receipt needs.
 */
export class AuthorizedSource {
  readonly #read: SourceRead;
  readonly #workspace: Workspace;
  #isDescribed = false;
  /** The requester's time zone. */
  readonly zone: Zone;

  constructor(read: SourceRead, workspace = read.call.context.workspace) {
    this.#read = read;
    this.#workspace = workspace;
    this.zone = zoneOf(read.call.context, read.permission.requester);
  }

  get id(): string {
    return this.#read.permission.source.id;
  }

  /** A tool that reads this has learnt the conversation's name, so the source will be marked, as after a fetch. */
  get conversation(): Conversation {
    this.#read.isOpened = true;
    return this.#read.permission.source;
  }

  /** The same source, for fetches that a result can do without. They are dropped when Slack's rate limit is near. */
  ifSpare(): AuthorizedSource {
    const { workspace, urgency } = this.#read.call.context;
    return new AuthorizedSource(this.#read, workspace.withUrgency({ ...urgency, optional: true }));
  }

  permalink(message?: Pick<Message, "id" | "thread">): string {
    // A link stands outside the fence, so it must be made of timestamps alone.
    if (message && !(isTs(message.id) && isTs(message.thread ?? message.id)))
      throw new TypeError("A tool asked for the link of something that is no message.");
    return this.#workspace.permalink(this.id, message);
  }

  async history(window: Window, limit: number): Promise<FetchOutcome<History>> {
    const history = await this.#workspace.fetchHistory(this.conversation, window, limit);
    if (history.ok) this.#note({ kind: "history", permalink: this.permalink() }, history.value.messages);
    return this.#read.outcomeOf(history, "channel");
  }

  /** The first top-level messages after a ts. */
  async later(after: string, limit: number): Promise<FetchOutcome<LaterHistory>> {
    const later = await this.#workspace.fetchLater(this.conversation, after, limit);
    if (later.ok) this.#note({ kind: "history", permalink: this.permalink() }, later.value.messages);
    return this.#read.outcomeOf(later, "channel");
  }

  async thread(query: ThreadQuery): Promise<FetchOutcome<Thread>> {
    const thread = await this.#workspace.fetchThread(this.conversation, query);
    if (thread.ok) {
      const { parent, permalink } = thread.value;
      this.#note({ kind: "thread", thread: parent.id, permalink }, messagesOf(thread.value));
    }
    return this.#read.outcomeOf(thread, "message");
  }

  /** As much of a thread as one of Slack's pages holds, which is nearly always all. */
  wholeThread(parent: string): Promise<FetchOutcome<Thread>> {
    return this.thread({ message: parent, replies: PAGE_REPLIES });
  }

  /** `parent` is the thread that holds it, when that is known. */
  async message(id: string, parent?: string): Promise<FetchOutcome<Message>> {
    const message = await this.#workspace.fetchMessage(this.conversation, id, parent);
    if (message.ok) {
      const { thread } = message.value;
      const permalink = this.permalink(message.value);
      this.#note({ kind: thread ? "thread" : "history", thread, permalink }, [message.value]);
    }
    return this.#read.outcomeOf(message, "message");
  }

  /** The channel's topic and purpose. */
  async description(): Promise<FetchOutcome<Described>> {
    const description = await this.#workspace.fetchDescription(this.conversation);
    this.#isDescribed = description.ok;
    if (description.ok) this.#noteListing();
    return this.#read.outcomeOf(description, "channel");
  }

  async pins(): Promise<FetchOutcome<Pins>> {
    const pins = await this.#workspace.fetchPins(this.conversation);
    if (pins.ok) this.#note({ kind: "pins" }, pins.value.messages);
    return this.#read.outcomeOf(pins, "page of pins. Start again without a cursor");
  }

  async bookmarks(): Promise<FetchOutcome<Bookmark[]>> {
    const bookmarks = await this.#workspace.fetchBookmarks(this.conversation);
    if (bookmarks.ok) this.#noteListing();
    return this.#read.outcomeOf(bookmarks, "page of bookmarks. Start again without a cursor");
  }

  async members(cursor?: string): Promise<FetchOutcome<Page<{ id: string }>>> {
    // Slack lists a public channel's members even if the bot is not in it. Fetching the description fails in that case.
    const described = this.#isDescribed ? undefined : await this.description();
    if (described?.ok === false) return described;
    const page = await this.#workspace.members(this.conversation, cursor);
    if (!page.ok) return this.#read.outcomeOf(page, "page of members. Start again without a cursor");
    const { items, next } = page.value;
    this.#noteListing();
    this.#read.slackCursors.push(cursor, next);
    return ok({ items: items.map((id) => ({ id })), next });
  }

  /** Notes a fetch that holds no messages. All such fetches of a source share one receipt. */
  #noteListing(): void {
    const { fetches } = this.#read;
    if (!fetches.some(({ kind }) => kind === "listing")) fetches.push({ ...LISTING, permalink: this.permalink() });
  }

  /** Notes a fetch of messages. When files are off, it also takes emails and transcripts out of them. */
  #note(receipt: Omit<SourceRead["fetches"][number], "items">, messages: Message[]): void {
    if (this.#read.call.judge.objection("open-file")) {
      for (const message of messages) message.body = message.bodyWithoutFiles ?? message.body;
    }
    this.#read.fetches.push({ ...receipt, items: {}, messages });
  }
}
