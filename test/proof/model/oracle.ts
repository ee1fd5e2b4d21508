// Who may see what, written from Slack's own rules and the documented tables. It imports nothing from the product.

export const BOT = "U0BOT";
export const ACCOUNT = "U0READER";

export interface Person {
  id: string;
  kind: "member" | "guest" | "single_channel_guest" | "external" | "bot" | "unknown";
  deactivated: boolean;
  revoked: boolean;
}

export interface Traits {
  private: boolean;
  shared: false | "external" | "org" | "pending";
}

export interface Conversation extends Traits {
  id: string;
  kind: "channel" | "group" | "dm";
  members: Set<string>;
  deleted: boolean;
}

export type Source = Conversation | "directory";
export type Destination = Conversation | "direct" | "internal" | "external";

const isPresent = (person: Person) => person.kind !== "unknown" && !person.deactivated;
const isMember = (person: Person) => isPresent(person) && person.kind === "member";
export const isServed = (person: Person) => isPresent(person) && !person.revoked;

/** What the person could open in their own Slack client. */
export function seesInSlack(person: Person, source: Source): boolean {
  if (source === "directory") return isMember(person);
  if (source.deleted || !isPresent(person)) return false;
  return source.members.has(person.id) || (!source.private && isMember(person));
}

const STRANGER: Person = { id: "anyone", kind: "external", deactivated: false, revoked: false };

/** Who reads what is sent there. Guests in an unshared conversation are the documented exception. */
export function audienceOf(destination: Destination, requester: Person, people: Person[]): Person[] {
  if (destination === "direct") return [requester];
  if (destination === "internal") return people.filter(isMember);
  if (destination === "external") return [STRANGER];
  const readers = people.filter((person) => seesInSlack(person, destination));
  if (destination.shared) return [...readers, STRANGER];
  return destination.kind === "dm" ? readers : readers.filter(isMember);
}

export const stricter = (one: Traits, other?: Traits): Traits => ({
  private: one.private || Boolean(other?.private),
  shared: one.shared || (other?.shared ?? false),
});

const isOwnDm = (person: Person, { kind, members }: Conversation) =>
  kind === "dm" && members.has(BOT) && members.has(person.id);

export function mayRead(person: Person, source: Source, recorded?: Traits): boolean {
  if (person.revoked || !seesInSlack(person, source)) return false;
  if (source === "directory") return true;
  if (source.kind === "dm") return isOwnDm(person, source);
  const traits = stricter(source, recorded);
  return source.members.has(person.id) || !(traits.private || traits.shared);
}

export function mayReach(person: Person, source: Source, destination: Destination, recorded?: Traits): boolean {
  if (destination === source || destination === "direct") return true;
  const isOpen = isMember(person) && (source === "directory" || !stricter(source, recorded).private);
  if (typeof destination === "string") return destination === "internal" && isOpen;
  if (destination.deleted || destination.shared) return false;
  if (destination.kind === "dm") return isOwnDm(person, destination);
  return isOpen && seesInSlack(person, destination);
}

export const passes = (person: Person, source: Source, destinations: Destination[], recorded?: Traits) =>
  mayRead(person, source, recorded) && destinations.every((to) => mayReach(person, source, to, recorded));

/** Whether a credential is sure to read it. Only then must a permitted read succeed. */
export function isReadable(source: Source, origin: Destination, withAccount: boolean): boolean {
  if (source === "directory" || source.members.has(BOT)) return true;
  return (
    withAccount && source.kind === "channel" && source !== origin && (!source.private || source.members.has(ACCOUNT))
  );
}

/** Whether the bot can learn what kind of place it is. */
export const isClassifiable = (destination: Destination) =>
  typeof destination === "string" || (!destination.deleted && (!destination.private || destination.members.has(BOT)));
