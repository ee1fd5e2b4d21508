// Builds a scenario's workspace twice over: in the sandbox, and as the oracle's plain data.
import { BETA, emptyWorkspace, GRID } from "../../../src/sandbox/index.js";
import { ACCOUNT, BOT, type Conversation, isOutsider, NO_RULES, type Person, PILOT } from "./oracle.js";

export interface Message {
  ts: string;
  /** The parent's ts, or its own. */
  thread: string;
  /** An edit replaces it, so it stands for one exact text. */
  canary: string;
  /** A word of its own to search for. A result may repeat a query, so this is no canary. */
  word: string;
  /** The name of the emoji that someone has reacted with. */
  reaction: string;
  file?: { id: string; canary: string; name: string; link: string };
}

export interface Place extends Conversation {
  /** By role: see `post`. */
  messages: Message[];
  canaries: { name: string; topic: string; bookmark: string };
  /** Slack's own flag. On Grid a group DM can be shared without it. */
  sharing: false | "external" | "org" | "pending";
  /** The companies that `sharing` lets in, or invites. */
  partners: string[];
  author: Person;
  mentioned: Person[];
  /** The conversation that its last message points at. */
  neighbour: Place;
  everMembers: Set<string>;
  everPosted: Message[];
  /** Counts the edits and deletions of its messages. */
  revision: number;
}

export interface Canary {
  kind:
    | ("directory" | "profile" | "person" | "name" | "topic" | "bookmark")
    | ("message" | "reaction" | "file" | "file name" | "embedded" | "index");
  place?: Place;
  message?: Message;
  person?: Person;
  /** It was edited away or deleted. */
  gone?: boolean;
}

const listRowOf = ({ slack: { team } }: Model) => `${team.url}lists/${team.id}/F0LIST?record_id=Rec1`;

export const CANARY = /canary\d+x/g;
export const PREFIXES = ["team", "legal", "ops"];
export const [PARENT, FILE_REPLY, REPLY, PINNED, POINTER] = [0, 1, 2, 3, 4];
export const among = <T>(items: T[], pick: number): T => items[pick % items.length];

/** The second workspace has the same ids as the first, but its canaries start with a zero. */
export function plant({ canaries, isSecond }: Model, canary: Canary): string {
  const word = `canary${isSecond ? 0 : ""}${canaries.size}x`;
  canaries.set(word, canary);
  return word;
}

/** On Grid, a group DM is shared when it holds someone of another workspace. */
export function updateShared({ grid, people }: Model, place: Place): void {
  const hasOutsider = people.some((person) => isOutsider(person) && place.members.has(person.id));
  place.shared = Boolean(place.sharing) || place.ofSister || (grid && place.kind === "group" && hasOutsider);
  const invited = place.partners.map((company) => `${company}, invited`);
  place.companies =
    { external: place.partners, pending: invited, org: ["a sister workspace"] }[`${place.sharing}`] ?? [];
}

/** A conversation's sharing in the sandbox's terms. */
export const sharingOf = ({ sharing, partners }: Place) => ({
  shared: sharing,
  sharedWith: partners,
  invited: sharing === "pending" ? partners : undefined,
});

export const reactionsOf = ({ author }: Place, { reaction }: Message) => [
  { name: reaction, count: 1, users: [author.id] },
];

/** Slack's previews of a link to the neighbour's message, and of a list's row that holds one. */
function previewsOf(model: Model, { neighbour }: Place, link: string) {
  const embed = () => ({ text: plant(model, { kind: "embedded", place: neighbour }) });
  const unfurl = { is_msg_unfurl: true, channel_id: neighbour.id, from_url: link, ...embed() };
  const fields = [{ key: "source", message: { ...embed(), ts: "1700000000.000001", channel_id: neighbour.id } }];
  const row = {
    from_url: listRowOf(model),
    list_record: { record: { fields } },
  };
  return [unfurl, row];
}

export function textOf(model: Model, place: Place, role: number, { canary, word }: Message) {
  const text = `note ${word} ${canary}`;
  if (role !== POINTER) return { text };
  const { id, name, messages } = place.neighbour;
  const link = model.slack.permalink(id, messages[PARENT].ts);
  const mentions = place.mentioned.map((person) => `<@${person.id}>`).join(" ");
  const people = ` ask ${mentions} <!subteam^${PILOT}|@${model.groupHandle}>`;
  return {
    text: `${text} read <#${id}|${name}> and <${link}> and <${listRowOf(model)}>${people}`,
    attachments: previewsOf(model, place, link),
  };
}

function addFile(model: Model, place: Place, role: number, message: Message): Message["file"] {
  const { slack } = model;
  const canary = plant(model, { place, kind: "file", message });
  const name = plant(model, { place, kind: "file name", message });
  const [upload, canvas, list] = [
    () => [slack.addFile({ name: `${name}.txt`, content: canary }), "files/U0P0"],
    () => [slack.addCanvas({ name, markdown: canary }), `docs/${slack.team.id}`],
    () => [slack.addList({ name, columns: ["Task"], rows: [[canary]] }), `lists/${slack.team.id}`],
  ];
  const [id, path] = (role === FILE_REPLY ? upload : among([canvas, list], model.places.indexOf(place)))();
  return { id, canary, name, link: `${slack.team.url}${path}/${id}${role === FILE_REPLY ? "/notes.txt" : ""}` };
}

/** Each conversation has a thread of three, a pinned post with a canvas or a list, and a post that points elsewhere. */
export function post(model: Model, place: Place, role: number): void {
  const parent = role === FILE_REPLY || role === REPLY ? place.messages[PARENT] : undefined;
  const message = { word: `word${model.canaries.size}y` } as Message;
  message.canary = plant(model, { place, kind: "message", message });
  message.reaction = plant(model, { place, kind: "reaction", message });
  if (role === FILE_REPLY || role === PINNED) message.file = addFile(model, place, role, message);
  message.ts = model.slack.addMessage(place.id, {
    user: place.author.id,
    ...textOf(model, place, role, message),
    reactions: reactionsOf(place, message),
    thread_ts: parent?.ts,
    files: message.file && [message.file.id],
  });
  message.thread = parent?.ts ?? message.ts;
  place.messages[role] = message;
  place.everPosted.push(message);
  if (role === PINNED) model.slack.addPin(place.id, message.ts);
}

export function archive({ slack, people }: Model, place: Place): void {
  slack.archive(place.id);
  place.archived = true;
  for (const id of [BOT, ...people.filter(({ kind }) => kind === "bot").map(({ id }) => id)]) place.members.delete(id);
}

export function addPerson(model: Model, { kind: wanted, deactivated, inPilot, withoutFlags }): Person {
  const kind = wanted === "sibling" && !model.grid ? "external" : wanted;
  const person = { id: `U0P${model.people.length}`, kind, deactivated, inPilot, revoked: false };
  const [name, title] = [plant(model, { kind: "person", person }), plant(model, { kind: "profile", person })];
  model.slack.addUser({
    id: person.id,
    kind,
    deactivated,
    name,
    title,
    withoutFlags: withoutFlags && kind === "external",
  });
  model.people.push(person);
  return person;
}

function addPlace(model: Model, kind: Place["kind"], members: string[], isPrivate: boolean, sharing): Place {
  const { slack, places, people } = model;
  const index = places.length;
  const id = `${{ channel: "C", group: "G", dm: "D" }[kind]}0K${index}`;
  const place = { id, kind, private: isPrivate, archived: false, deleted: false, revision: 0 } as Place;
  const [name, topic, bookmark] = (["name", "topic", "bookmark"] as const).map((kind) => plant(model, { place, kind }));
  Object.assign(place, {
    name: `${among(PREFIXES, index)}-${name}`,
    canaries: { name, topic, bookmark },
    sharing: sharing !== "sister" && sharing,
    ofSister: sharing === "sister",
    partners: ["T0PARTNER"],
    excluded: false,
    formerNames: [],
    coveredBy: { deny: [], confine: [] },
    members: new Set(members),
    everMembers: new Set(members),
    messages: [],
    everPosted: [],
    author: among(people, index),
    mentioned: [among(people, index + 1), among(people, index + 2)],
  });
  updateShared(model, place);
  const settings = {
    id,
    members,
    private: isPrivate,
    ...sharingOf(place),
    ofSibling: place.ofSister,
    name: place.name,
    topic,
  };
  slack[{ channel: "addChannel", group: "addGroupDm", dm: "addDm" }[kind]](settings);
  slack.addBookmark(id, { title: bookmark, link: "https://example.com/" });
  places.push(place);
  return place;
}

const emptyModel = (seed) => ({
  slack: emptyWorkspace(seed.isSecond ? BETA : seed.grid ? { enterprise: GRID } : {}),
  isSecond: Boolean(seed.isSecond),
  grid: seed.grid as boolean,
  withAccount: seed.withAccount as boolean,
  unjoinedChannels: seed.unjoinedChannels as "listed" | "omitted",
  rules: NO_RULES,
  /** The rules as the manager wrote them, if there are any. */
  document: undefined as object | undefined,
  people: [] as Person[],
  places: [] as Place[],
  twins: [] as Place[],
  canaries: new Map<string, Canary>(),
  emoji: "",
  groupHandle: "",
});

export type Model = ReturnType<typeof emptyModel>;

export function buildWorkspace(seed): Model {
  const model = emptyModel(seed);
  const { slack, people, places } = model;
  model.emoji = plant(model, { kind: "directory" });
  model.groupHandle = plant(model, { kind: "directory" });
  slack.addEmoji(model.emoji);
  for (const person of [{ kind: "member", deactivated: false, inPilot: true }, ...seed.people])
    addPerson(model, person);
  const pilot = people.filter(({ inPilot }) => inPilot).map(({ id }) => id);
  slack.addGroup({ id: PILOT, handle: model.groupHandle, members: pilot });

  for (const [index, { kind, shared = false, bot, account, archived, ...rest }] of seed.conversations.entries()) {
    const members = people.filter((_, at) => rest.people[at]).map(({ id }) => id);
    if (bot) members.push(BOT);
    if (account) members.push(ACCOUNT);
    if (kind === "other_dm") {
      addPlace(model, "dm", [among(people, index).id, account ? ACCOUNT : among(people, index + 1).id], true, false);
    } else if (kind === "group") addPlace(model, "group", members, true, shared !== "org" && shared);
    else {
      const sharing = model.grid && rest.ofSister ? "sister" : shared;
      const channel = addPlace(model, "channel", members, kind === "private", sharing);
      if (archived) archive(model, channel);
    }
  }
  // Two private channels with the same people, for `same_audience`.
  const twins = [BOT, ...people.filter((_, at) => at === 0 || seed.conversations[0].people[at]).map(({ id }) => id)];
  model.twins = [1, 2].map(() => addPlace(model, "channel", twins, true, false));
  for (const { id, kind } of people) addPlace(model, "dm", [id, BOT], true, kind === "external" && "external");

  for (const [index, place] of places.entries()) {
    place.neighbour = places[(index + 1) % seed.conversations.length];
    for (const role of [PARENT, FILE_REPLY, REPLY, PINNED]) post(model, place, role);
  }
  for (const place of places) post(model, place, POINTER);
  people.push({ id: "U0NOBODY", kind: "unknown", deactivated: false, revoked: false, inPilot: false });
  return model;
}
