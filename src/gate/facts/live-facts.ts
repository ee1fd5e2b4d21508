import { setImmediate as nextTurn } from "node:timers/promises";
import { type Conversation, DIRECTORY, type Person } from "../../domain/facts.js";
import type { AccessQuery, Dated, Workspace } from "../../domain/platform.js";
import { type Fetched, ok } from "../../domain/result.js";
import type { ConversationFacts } from "../../policy/query.js";
import type { CallContext } from "../context.js";
import { Asked } from "./asked.js";
import { Audiences } from "./audiences.js";

const DIRECTORY_FACTS: ConversationFacts = {
  id: DIRECTORY,
  kind: "channel",
  private: false,
  shared: false,
  reader: "bot",
  hasRequester: false,
};

/** `undefined` is a conversation that no credential can see. */
type DatedFacts = Dated<ConversationFacts | undefined>;

export interface Gathered {
  requester: Person;
  conversations: Map<string, ConversationFacts | undefined>;
  /** When the oldest of these facts was asked for. */
  askedAtMs: number;
}

/** Gathers the facts for one requester in one call. Facts that are wanted in the same tick share their lookups. */
export class LiveFacts {
  /** The workspace's conversations that have been looked up so far. */
  readonly seen = new Map<string, Conversation>();
  readonly audiences = new Audiences(() => this.#workspace);
  readonly #person = new Asked<Person>();
  readonly #conversations = new Asked<ConversationFacts | undefined>();
  #ownChannels: Promise<Fetched<Conversation[]>> | undefined;
  #batch: { ids: string[]; answer: ReturnType<Workspace["lookUpAccess"]> } | undefined;
  #isRecheck = false;

  constructor(
    private readonly context: CallContext,
    private readonly query: Omit<AccessQuery, "conversations" | "person">,
  ) {}

  /** Looks up the requester, and each of these sources or destinations. */
  async gather(ids: string[]): Promise<Fetched<Gathered>> {
    const [requester, ...facts] = await Promise.all([
      this.#person.get("", () => this.#inBatch().then((found) => (found.ok ? ok(found.value.requester) : found))),
      ...ids.map((id) => this.#conversations.get(id, () => this.#lookUp(id))),
    ]);
    if (!requester.ok) return requester;
    const gathered: Gathered = {
      requester: requester.value.value,
      conversations: new Map(),
      askedAtMs: requester.value.askedAtMs,
    };
    for (const [index, fact] of facts.entries()) {
      if (!fact.ok) return fact;
      const { value: conversation, askedAtMs } = fact.value;
      gathered.conversations.set(String(ids[index]), conversation);
      gathered.askedAtMs = Math.min(gathered.askedAtMs, askedAtMs);
      if (conversation && conversation.id !== DIRECTORY) this.seen.set(conversation.id, conversation);
    }
    return ok(gathered);
  }

  /** Those of `seen` whose facts were asked for at `atMs` or later. */
  seenSince(atMs: number): Map<string, Conversation> {
    const isRecent = (id: string): boolean =>
      (this.#conversations.known(id)?.askedAtMs ?? Number.NEGATIVE_INFINITY) >= atMs;
    return new Map([...this.seen].filter(([id]) => isRecent(id)));
  }

  /** The channels that the requester is in. Deciding on any of them then takes no further lookup. */
  requestersChannels(): Promise<Fetched<Conversation[]>> {
    this.#ownChannels ??= this.#workspace.channelsOf(this.query.requester).then((listed) => {
      if (!listed.ok) return listed;
      const { value: channels, askedAtMs } = listed.value;
      this.learn(
        channels.map((channel) => ({ ...channel, hasRequester: true })),
        askedAtMs,
      );
      return ok(channels);
    });
    return this.#ownChannels;
  }

  /** Takes facts that came with a listing. The origin's are always looked up, since only the bot may read it. */
  learn(conversations: ConversationFacts[], askedAtMs: number): void {
    // A listing does not say whether the bot is in a channel. A read finds that out by trying, but `explain` must ask.
    if (this.query.thorough) return;
    for (const value of conversations) {
      if (value.id !== this.query.origin) void this.#conversations.get(value.id, async () => ok({ value, askedAtMs }));
    }
  }

  /** Drops the facts that are older than `atMs`. Asking for them again goes ahead of other calls of its priority. */
  forgetBefore(atMs: number): void {
    this.#isRecheck = true;
    for (const facts of [this.#person, this.#conversations, this.audiences]) facts.forgetBefore(atMs);
  }

  get #workspace(): Workspace {
    const { workspace, urgency } = this.context;
    return this.#isRecheck ? workspace.withUrgency({ ...urgency, recheck: true }) : workspace;
  }

  async #lookUp(id: string): Promise<Fetched<DatedFacts>> {
    // The directory is always the same, so its facts never age.
    if (id === DIRECTORY) return ok({ value: DIRECTORY_FACTS, askedAtMs: Number.POSITIVE_INFINITY });
    const askedAtMs = this.context.now();
    const found = await this.#inBatch(id);
    if (!found.ok) return found;
    return ok(found.value.conversations.get(id) ?? { value: undefined, askedAtMs });
  }

  #inBatch(id?: string): ReturnType<Workspace["lookUpAccess"]> {
    if (!this.#batch) {
      const ids: string[] = [];
      const answer = nextTurn().then(() => {
        this.#batch = undefined;
        return this.#workspace.lookUpAccess({ ...this.query, conversations: ids, person: this.#person.known("") });
      });
      this.#batch = { ids, answer };
    }
    if (id) this.#batch.ids.push(id);
    return this.#batch.answer;
  }
}
