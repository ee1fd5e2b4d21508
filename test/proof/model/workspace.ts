// Builds a scenario's workspace twice over: in the sandbox, and as the oracle's plain data.
import { emptyWorkspace } from "../../../src/sandbox/index.js";
import { ACCOUNT, BOT, type Conversation, type Person } from "./oracle.js";

export interface Message {
  ts: string;
  /** The parent's ts, or its own. */
  thread: string;
  canary: string;
  edits: number;
  file?: { id: string; canary: string };
}

export interface Place extends Conversation {
  name: string;
  messages: Message[];
  canaries: { topic: string; bookmark: string };
}

export interface Canary {
  place?: Place;
  kind: "directory" | "name" | "topic" | "bookmark" | "message" | "file";
  message?: Message;
}

export const CANARY = /canary\d+x/g;
export const among = <T>(items: T[], pick: number): T => items[pick % items.length];

export function buildWorkspace(seed) {
  const slack = emptyWorkspace();
  const canaries = new Map<string, Canary>();
  const plant = (canary: Canary) => {
    const word = `canary${canaries.size}x`;
    canaries.set(word, canary);
    return word;
  };
  const directory = plant({ kind: "directory" });
  slack.addEmoji(directory);

  const people: Person[] = [{ kind: "member", deactivated: false }, ...seed.people].map((person, index) => {
    const id = slack.addUser({ ...person, id: `U0P${index}`, name: `Person${index}`, title: directory });
    return { ...person, id, revoked: false };
  });

  const places: Place[] = [];
  function add(kind: Place["kind"], members: string[], traits) {
    const id = `${{ channel: "C", group: "G", dm: "D" }[kind]}0K${places.length}`;
    const place = { id, kind, ...traits, members: new Set(members), deleted: false, messages: [] } as Place;
    place.name = plant({ place, kind: "name" });
    place.canaries = { topic: plant({ place, kind: "topic" }), bookmark: plant({ place, kind: "bookmark" }) };
    const settings = { id, members, ...traits, name: place.name, topic: place.canaries.topic };
    slack[{ channel: "addChannel", group: "addGroupDm", dm: "addDm" }[kind]](settings);
    slack.addBookmark(id, { title: place.canaries.bookmark, link: "https://example.com/" });
    places.push(place);
  }
  for (const [index, { kind, shared = false, bot, account, ...rest }] of seed.conversations.entries()) {
    const members = people.filter((_, at) => rest.people[at]).map(({ id }) => id);
    if (bot) members.push(BOT);
    if (account) members.push(ACCOUNT);
    if (kind === "other_dm") {
      const peer = account ? ACCOUNT : among(people, index + 1).id;
      add("dm", [among(people, index).id, peer], { private: true, shared: false });
    } else add(kind === "group" ? "group" : "channel", members, { private: kind !== "public", shared });
  }
  for (const { id, kind } of people) {
    add("dm", [id, BOT], { private: true, shared: kind === "external" && "external" });
  }

  function post(place: Place, parent?: Message, addFile?: (canary: string) => string) {
    const message = { edits: 0 } as Message;
    message.canary = plant({ place, kind: "message", message });
    if (addFile) {
      const canary = plant({ place, kind: "file", message });
      message.file = { id: addFile(canary), canary };
    }
    message.ts = slack.addMessage(place.id, {
      user: among(people, place.messages.length).id,
      text: `note ${message.canary}`,
      thread_ts: parent?.ts,
      files: message.file && [message.file.id],
    });
    message.thread = parent?.ts ?? message.ts;
    place.messages.push(message);
    return message;
  }
  for (const [index, place] of places.entries()) {
    const parent = post(place);
    post(place, parent, (content) => slack.addFile({ name: "notes.txt", content }));
    post(place, parent);
    const pinned = post(place, undefined, (canary) =>
      index % 2
        ? slack.addCanvas({ name: "Plan", markdown: canary })
        : slack.addList({ name: "Tasks", columns: ["Task"], rows: [[canary]] }),
    );
    slack.addPin(place.id, pinned.ts);
    post(place);
  }
  // Each conversation's last message points at another: by mention, by link, and by Slack's preview of that link.
  for (const [index, place] of places.entries()) {
    const other = places[(index + 1) % seed.conversations.length];
    const [linked] = other.messages;
    const link = slack.permalink(other.id, linked.ts);
    const stored = slack.message(place.id, place.messages.at(-1).ts);
    stored.text += ` read <#${other.id}|${other.name}> and <${link}>`;
    stored.attachments = [{ is_msg_unfurl: true, channel_id: other.id, from_url: link, text: linked.canary }];
  }

  people.push({ id: "U0NOBODY", kind: "unknown", deactivated: false, revoked: false });
  return { slack, people, places, canaries, directory, withAccount: seed.withAccount as boolean };
}

export type Model = ReturnType<typeof buildWorkspace>;
