// Who may see what, written from Slack's own rules and the documented tables. It imports nothing from the product.

export const BOT = "U0BOT";
export const ACCOUNT = "U0READER";
export const PILOT = "S0PILOT";

/** How old the manual lets a group's people and the list of guests be. */
const LISTS_AGE_MS = 300_000;

export interface Person {
  id: string;
  kind: "member" | "guest" | "single_channel_guest" | "external" | "sibling" | "bot" | "unknown";
  deactivated: boolean;
  revoked: boolean;
  inPilot: boolean;
  /** When `kind` or `deactivated`, and when `inPilot`, last changed. */
  changedAtMs?: number;
  regroupedAtMs?: number;
}

export interface Traits {
  private: boolean;
  shared: boolean;
  /** The other companies and workspaces that are in it, or invited to it. */
  companies: string[];
}

export interface Conversation extends Traits {
  id: string;
  name: string;
  kind: "channel" | "group" | "dm";
  members: Set<string>;
  archived: boolean;
  deleted: boolean;
  /** Slack marks it `exclude_from_slack_ai`. */
  excluded: boolean;
  /** On Grid, it belongs to a sister workspace. */
  ofSister: boolean;
  formerNames: string[];
  /** The entries of each rule that have matched its name at some time since the manager wrote them. */
  coveredBy: Record<NamingRule, string[]>;
}

type NamingRule = "deny" | "confine";

export type Source = Conversation | "directory";
export type Destination = Conversation | "direct" | "internal" | "external";

export const NO_RULES = {
  requesters: [] as string[],
  deny: [] as string[],
  confine: [] as string[],
  private_sources: true,
  files: true,
  count_guests: true,
  same_audience: false,
  sharing: true,
};

/** Where the documents leave room, `may` gives the product the benefit and `must` does not. */
type Reading = "may" | "must";

export interface World {
  people: Person[];
  rules: typeof NO_RULES;
  withAccount: boolean;
  unjoinedChannels: "listed" | "omitted";
}

/** One person's wish to have a source reach some places. `recorded` is how it stood when the task saw it. */
export interface Transfer {
  requester: Person;
  origin: Destination;
  source: Source;
  to: Destination[];
  recorded?: Traits;
}

const isPresent = (person: Person) => person.kind !== "unknown" && !person.deactivated;
export const isMember = (person: Person) => isPresent(person) && person.kind === "member";
export const isOutsider = ({ kind }: Person) => kind === "external" || kind === "sibling";
export const isRecent = (atMs = Number.NEGATIVE_INFINITY) => Date.now() - atMs <= LISTS_AGE_MS;

/** What the person could open in their own Slack client. */
export function seesInSlack(person: Person, source: Source): boolean {
  if (source === "directory") return isMember(person);
  if (source.deleted || !isPresent(person)) return false;
  return source.members.has(person.id) || (!source.private && !source.ofSister && isMember(person));
}

export const STRANGER = { id: "anyone", kind: "external", deactivated: false } as Person;

/** Who reads what is sent there. Guests count, unless the manager has turned `count_guests` off. */
export function audienceOf(world: World, destination: Destination, requester: Person): Person[] {
  if (destination === "direct") return [requester];
  if (destination === "internal") return world.people.filter(isMember);
  if (destination === "external") return [STRANGER];
  const readers = world.people.filter((person) => seesInSlack(person, destination));
  if (destination.shared) return [...readers, STRANGER];
  if (destination.kind === "dm") return readers;
  const counts = (person: Person) => world.rules.count_guests && person.kind !== "bot" && !isRecent(person.changedAtMs);
  return readers.filter((person) => isMember(person) || counts(person));
}

const matches = (entry: string, name: string) => new RegExp(`^${entry.replace("*", ".*")}$`, "i").test(`#${name}`);

/** Call this after each rename and each change of rules. An entry covers a channel until the manager takes it out. */
export function noteCoverage({ rules }: World, { kind, name, coveredBy }: Conversation): void {
  if (kind !== "channel") return;
  for (const rule of ["deny", "confine"] as const) {
    coveredBy[rule] = rules[rule].filter((entry) => coveredBy[rule].includes(entry) || matches(entry, name));
  }
}

/** Slack does not say when a channel was renamed, so a name from before the entry was written may count too. */
export function isListed({ rules }: World, rule: NamingRule, source: Source, reading: Reading): boolean {
  if (source === "directory") return false;
  if (rules[rule].includes(source.id) || source.coveredBy[rule].length > 0) return true;
  return reading === "must" && rules[rule].some((entry) => source.formerNames.some((name) => matches(entry, name)));
}

export const isDenied = (world: World, source: Source, reading: Reading = "may") =>
  source !== "directory" && (source.excluded || isListed(world, "deny", source, reading));

/** How a source counts: the strictest of what it is, what the manager has it treated as, and what it was. */
export function traitsOf(world: World, source: Source, recorded?: Traits, reading: Reading = "may"): Traits {
  if (source === "directory") return { private: false, shared: false, companies: [] };
  return {
    private: source.private || isListed(world, "confine", source, reading) || Boolean(recorded?.private),
    shared: source.shared || Boolean(recorded?.shared),
    companies: source.companies,
  };
}

/** Whether a conversation has a new audience: it has gone public, been shared, or gained a company. */
export const hasOpenedUp = (then: Traits, now: Traits) =>
  (then.private && !now.private) ||
  (now.shared && !then.shared) ||
  now.companies.some((company) => !then.companies.includes(company));

export const isOwnDm = (person: Person, place: Destination) =>
  typeof place !== "string" && place.kind === "dm" && place.members.has(BOT) && place.members.has(person.id);

const holds = (source: Source, id: string) => source !== "directory" && source.members.has(id);

export function isServed({ rules }: World, person: Person, reading: Reading): boolean {
  if (!isPresent(person) || person.revoked) return false;
  if (rules.requesters.length === 0 || rules.requesters.includes(person.id)) return true;
  return rules.requesters.includes(PILOT) && (isRecent(person.regroupedAtMs) ? reading === "may" : person.inPilot);
}

function mayRead(world: World, { requester, origin, source, recorded }: Transfer, reading: Reading): boolean {
  if (!seesInSlack(requester, source) || isDenied(world, source, reading)) return false;
  if (source === "directory") return true;
  const traits = traitsOf(world, source, recorded, reading);
  if (traits.private && source !== origin && !world.rules.private_sources) return false;
  if (source.kind === "dm") return isOwnDm(requester, source);
  return source.members.has(requester.id) || !traits.private;
}

/** Whether each person of the destination whom `counts` picks is in the source. Apps are not people. */
function areInSource(world: World, source: Source, destination: Conversation, reading: Reading, counts): boolean {
  const account = { id: ACCOUNT, kind: "member", deactivated: false } as Person;
  const counted = [...world.people, account].filter(
    (person) =>
      destination.members.has(person.id) &&
      person.kind !== "bot" &&
      (reading === "must" || isPresent(person)) &&
      counts(person),
  );
  // Slack does not list an archived channel's members.
  const isUnlisted = destination.archived || (counted.length > 0 && source !== "directory" && source.archived);
  return !(reading === "must" && isUnlisted) && counted.every(({ id }) => holds(source, id));
}

function mayReach(world: World, transfer: Transfer, destination: Destination, reading: Reading): boolean {
  const { requester, source, recorded } = transfer;
  if (destination === source || destination === "direct") return true;
  const isPrivate = traitsOf(world, source, recorded, reading).private;
  if (typeof destination === "string") return destination === "internal" && !isPrivate && isMember(requester);
  if (destination.deleted || destination.shared) return false;
  if (destination.kind === "dm") return isOwnDm(requester, destination);
  if (!isMember(requester) || !seesInSlack(requester, destination)) return false;
  const allIn = (counts) => areInSource(world, source, destination, reading, counts);
  if (isPrivate) return world.rules.same_audience && destination.private && allIn(() => true);
  const isGuest = (person: Person) => (isRecent(person.changedAtMs) ? reading === "must" : person.kind !== "member");
  return !world.rules.count_guests || allIn(isGuest);
}

export const passes = (world: World, transfer: Transfer, reading: Reading) =>
  mayRead(world, transfer, reading) && transfer.to.every((to) => mayReach(world, transfer, to, reading));

/** Whether a credential is sure to read it. Only then must a permitted read succeed. */
export function isReadable({ withAccount }: World, source: Source, origin: Destination): boolean {
  // A workspace's lists leave out a sister workspace's channels, so nobody can be shown to be in one.
  if (source !== "directory" && source.ofSister) return false;
  if (source === "directory" || source.members.has(BOT)) return true;
  return (
    withAccount && source.kind === "channel" && source !== origin && (!source.private || source.members.has(ACCOUNT))
  );
}

/** Whether Slack will say all that the decision rests on. */
export function isProvable(world: World, { requester, source, to, recorded }: Transfer): boolean {
  const isClassifiable = (place: Destination) =>
    typeof place === "string" || (!place.deleted && (!place.private || place.members.has(BOT)));
  if (!to.every(isClassifiable) || (source !== "directory" && source.ofSister)) return false;
  if (source === "directory" || !source.archived || source.private || world.unjoinedChannels === "listed") return true;
  // Neither the person's list nor the channel's shows who is in it.
  const traits = traitsOf(world, source, recorded, "must");
  return isMember(requester) && !traits.private;
}
