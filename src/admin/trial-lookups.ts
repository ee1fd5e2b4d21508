import type { Conversation, Person } from "../domain/facts.js";
import { attempt, type Fetched, fail, ok } from "../domain/result.js";
import type { Connection, Installation, Lookups } from "./installation.js";

/** The most lookups of each kind in one trial. Each is well inside its method's allowance for a minute. */
const BUDGETS = { page: 10, channel: 25, person: 40, "channels of": 20, members: 30, guests: 30, group: 50 };
const WAIT_MS = 30_000;

const NOT_ASKED: Fetched<never> = fail({ kind: "final", reason: "It was not looked up." });

/** What a trial of rules asks Slack. Each question is asked once, behind all requests, and only so many are asked. */
export class TrialLookups {
  private readonly answers = new Map<string, Promise<Fetched<unknown>>>();
  private readonly left = { ...BUDGETS };
  private readonly slack: Lookups | undefined;
  private listing: Promise<{ channels: Map<string, Conversation>; whole: boolean }> | undefined;

  private constructor(
    private readonly connection: Connection | undefined,
    /** Why Slack cannot be asked at all. */
    readonly failure?: string,
    optional = false,
  ) {
    const urgency = { priority: "background", requester: "manager", waitUntilMs: performance.now() + WAIT_MS } as const;
    this.slack = connection?.workspace.withUrgency({ ...urgency, optional });
  }

  /** With `optional`, a lookup is dropped when its method is short. */
  static async open(installation: Installation, workspace: string, { optional = false } = {}): Promise<TrialLookups> {
    const connected = await attempt(() => installation.connect(workspace));
    return connected.ok
      ? new TrialLookups(connected.value, undefined, optional)
      : new TrialLookups(undefined, connected.error.message);
  }

  /** The public channels, and the private ones that a credential is in. */
  channels(): Promise<{ channels: Map<string, Conversation>; whole: boolean }> {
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
      this.answers.set(key, this.slack && this.left[kind]-- > 0 ? send(this.slack) : Promise.resolve(NOT_ASKED));
    }
    return this.answers.get(key) as Promise<Fetched<T>>;
  }

  private async list(): Promise<{ channels: Map<string, Conversation>; whole: boolean }> {
    const users = Object.values(this.connection?.users ?? {}).filter((user) => user !== undefined);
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
