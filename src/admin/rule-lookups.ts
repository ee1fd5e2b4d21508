import type { Conversation, Person } from "../domain/facts.js";
import { attempt, type Fetched, fail, ok } from "../domain/result.js";
import type { Installation, Lookups } from "./installation.js";

/** The most lookups of each kind for one set of rules. Each is well inside its method's allowance for a minute. */
const BUDGETS = { page: 10, channel: 25, person: 40, "channels of": 20, members: 30, guests: 30, group: 50 };
const WAIT_MS = 30_000;

const NOT_ASKED: Fetched<never> = fail({ kind: "final", reason: "It was not looked up." });

type ChannelList = { channels: Map<string, Conversation>; whole: boolean };

/**
 * What is asked of Slack to try, check or apply a set of rules. Each question is asked once, behind the calls of agents,
 * and only so many are asked.
 */
export class RuleLookups {
  private readonly answers = new Map<string, Promise<Fetched<unknown>>>();
  private readonly left = { ...BUDGETS };
  private connecting?: Promise<{ slack?: Lookups; users?: string[]; failure?: string }>;
  private listing?: Promise<ChannelList>;

  /** With `optional`, a lookup is dropped when its method is near its rate limit. */
  constructor(
    private readonly installation: Installation,
    private readonly workspace: string,
    private readonly options: { optional?: boolean } = {},
  ) {}

  /** Connects on first use. `failure` says why Slack cannot be asked at all. */
  connection(): NonNullable<RuleLookups["connecting"]> {
    this.connecting ??= attempt(() => this.installation.connect(this.workspace)).then((connected) => {
      if (!connected.ok) return { failure: connected.error.message };
      const { workspace, users } = connected.value;
      const waitUntilMs = performance.now() + WAIT_MS;
      const slack = workspace.withUrgency({
        priority: "background",
        requester: "manager",
        waitUntilMs,
        ...this.options,
      });
      return { slack, users: Object.values(users).filter((user) => user !== undefined) };
    });
    return this.connecting;
  }

  /** The public channels, and the private ones that a credential is in. */
  channels(): Promise<ChannelList> {
    this.listing ??= this.list();
    return this.listing;
  }

  async channel(id: string): Promise<Fetched<Conversation>> {
    const listed = (await this.channels()).channels.get(id);
    return listed ? ok(listed) : this.ask("channel", id, (slack) => slack.describe(id));
  }

  person = (id: string): Promise<Fetched<Person>> => this.ask("person", id, (slack) => slack.person(id));

  channelsOf: Lookups["channelsOf"] = (user) => this.ask("channels of", user, (slack) => slack.channelsOf(user));

  startMembers: Lookups["startMembers"] = (id, maxPeople) => (conversation) =>
    this.ask("members", `${id} ${maxPeople}`, (slack) => slack.startMembers(id, maxPeople)(conversation));

  startGuests: Lookups["startGuests"] = (id) => (conversation) =>
    this.ask("guests", id, (slack) => slack.startGuests(id)(conversation));

  groupMembers: Lookups["groupMembers"] = (id) => this.ask("group", id, (slack) => slack.groupMembers(id));

  private ask<T>(
    kind: keyof typeof BUDGETS,
    id: string,
    send: (slack: Lookups) => Promise<Fetched<T>>,
  ): Promise<Fetched<T>> {
    const key = `${kind} ${id}`;
    if (!this.answers.has(key)) {
      const answer = this.connection().then(({ slack }) => (slack && this.left[kind]-- > 0 ? send(slack) : NOT_ASKED));
      this.answers.set(key, answer);
    }
    return this.answers.get(key) as Promise<Fetched<T>>;
  }

  private async list(): Promise<ChannelList> {
    const { users = [] } = await this.connection();
    const joined = await Promise.all(users.map(this.channelsOf));
    const found = joined.flatMap((list) => (list.ok ? list.value.value : []));
    let whole = joined.every((list) => list.ok);
    let cursor: string | undefined;
    do {
      const page = await this.ask("page", cursor ?? "", (slack) => slack.publicChannels(cursor));
      whole &&= page.ok;
      if (page.ok) found.push(...page.value.items);
      cursor = page.ok && page.value.next !== cursor ? page.value.next : undefined;
    } while (cursor !== undefined);
    return { channels: new Map(found.map((channel) => [channel.id, channel])), whole };
  }
}
