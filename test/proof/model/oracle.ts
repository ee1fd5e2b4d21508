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
}

export interface Conversation extends Traits {
  id: string;
  name: string;
  kind: "channel" | "group" | "dm";
  members: Set<string>;
  archived: boolean;
  deleted: boolean;
}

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
};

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
const isRecent = (atMs = Number.NEGATIVE_INFINITY) => Date.now() - atMs <= LISTS_AGE_MS;

/** What the person could open in their own Slack client. */
export function seesInSlack(person: Person, source: Source): boolean {
  if (source === "directory") return isMember(person);
  if (source.deleted || !isPresent(person)) return false;
  return source.members.has(person.id) || (!source.private && isMember(person));
}

export const STRANGER = { id: "anyone", kind: "external", deactivated: false } as Person;

/** Who reads what is sent there. Guests in an unshared conversation count only under the manager's `count_guests`. */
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

function isListed(entries: string[], { id, kind, name }: Conversation): boolean {
  const matches = (entry: string) => new RegExp(`^${entry.replace("*", ".*")}$`, "i").test(`#${name}`);
  return entries.includes(id) || (kind === "channel" && entries.some(matches));
}

export const isDenied = ({ rules }: World, source: Source) => source !== "directory" && isListed(rules.deny, source);

/** How a source counts: the strictest of what it is, what the manager has it treated as, and what it was. */
export function traitsOf({ rules }: World, source: Source, recorded?: Traits): Traits {
  if (source === "directory") return { private: false, shared: false };
  return {
    private: source.private || isListed(rules.confine, source) || Boolean(recorded?.private),
    shared: source.shared || Boolean(recorded?.shared),
  };
}

export const isOwnDm = (person: Person, place: Destination) =>
  typeof place !== "string" && place.kind === "dm" && place.members.has(BOT) && place.members.has(person.id);

const holds = (source: Source, id: string) => source !== "directory" && source.members.has(id);

/** Where the documents leave room, `may` gives the product the benefit and `must` does not. */
type Reading = "may" | "must";

export function isServed({ rules }: World, person: Person, reading: Reading): boolean {
  if (!isPresent(person) || person.revoked) return false;
  if (rules.requesters.length === 0 || rules.requesters.includes(person.id)) return true;
  return rules.requesters.includes(PILOT) && (isRecent(person.regroupedAtMs) ? reading === "may" : person.inPilot);
}

function mayRead(world: World, { requester, origin, source, recorded }: Transfer): boolean {
  if (!seesInSlack(requester, source) || isDenied(world, source)) return false;
  if (source === "directory") return true;
  const traits = traitsOf(world, source, recorded);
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
  const isPrivate = traitsOf(world, source, recorded).private;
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
  mayRead(world, transfer) && transfer.to.every((to) => mayReach(world, transfer, to, reading));

/** Whether a credential is sure to read it. Only then must a permitted read succeed. */
export function isReadable({ withAccount }: World, source: Source, origin: Destination): boolean {
  if (source === "directory" || source.members.has(BOT)) return true;
  return (
    withAccount && source.kind === "channel" && source !== origin && (!source.private || source.members.has(ACCOUNT))
  );
}

/** Whether Slack will say all that the decision rests on. */
export function isProvable(world: World, { requester, source, to, recorded }: Transfer): boolean {
  const isClassifiable = (place: Destination) =>
    typeof place === "string" || (!place.deleted && (!place.private || place.members.has(BOT)));
  if (!to.every(isClassifiable)) return false;
  if (source === "directory" || !source.archived || source.private || world.unjoinedChannels === "listed") return true;
  // Neither the person's list nor the channel's shows who is in it.
  const traits = traitsOf(world, source, recorded);
  return isMember(requester) && !traits.private;
}
