import { createHash } from "node:crypto";
import { emptyWorkspace, type Workspace } from "../../src/sandbox/index.js";
import { addTalk, type TalkChannel, type TalkOptions } from "./talk/index.js";
import { chatPost, type Post } from "./talk/posts.js";
import { Random } from "./talk/random.js";

const hex = (seed: string): string => createHash("md5").update(seed).digest("hex");

/** As long and as irregular as Slack's own ids, so that it costs as many tokens. */
const slackId = (kind: string, seed: string): string =>
  `${kind}0${BigInt(`0x${hex(seed)}`)
    .toString(36)
    .slice(-9)
    .toUpperCase()}`;

export const DM = slackId("D", "dm");
export const PUBLIC = slackId("C", "public");
export const PRIVATE = slackId("C", "private");
export const THREAD_MESSAGES = 50;
const CHANNEL_MEMBERS = 200;

const AUTHORS = [
  "Dana Whitfield",
  "Sam Okafor",
  "Priya Raman",
  "Jonas Weber",
  "Mei Tanaka",
  "Luis Ortega",
  "Aisha Karim",
  "Tom Brandt",
];
const FIRST_NAMES = `Alex Maria Chen Fatima Noah Elena Ravi Sofia Omar Hannah Kenji Lucy Mateo Ingrid Kwame Chloe Ivan
Nadia Peter Yuki Grace Diego Leila Martin Zoe Arjun Clara Felix Amara Oscar Nina Hugo`.split(/\s+/);

export interface Thread {
  channel: string;
  ts: string;
  link: string;
  texts: string[];
}

const personId = (index: number): string => slackId("U", `person ${index}`);

export const REQUESTER = personId(0);

/** With the profile fields that Slack sends and the sandbox leaves out. */
function addPerson(workspace: Workspace, index: number): string {
  const id = personId(index);
  const realName = AUTHORS[index] ?? `${FIRST_NAMES[index - AUTHORS.length] ?? `Person${index}`} Example`;
  const [name = "", last] = realName.split(" ");
  const avatar = hex(id).slice(0, 20);
  const images = [24, 32, 48, 72, 192, 512].map((size) => [
    `image_${size}`,
    `https://avatars.slack-edge.com/2025-03-14/${8_600_000_000_000 + index}_${avatar}_${size}.png`,
  ]);
  const profile = {
    real_name: realName,
    real_name_normalized: realName,
    display_name: name,
    display_name_normalized: name,
    first_name: name,
    last_name: last,
    title: "Engineer",
    status_text: "",
    status_emoji: "",
    avatar_hash: avatar.slice(0, 12),
    team: workspace.team.id,
    ...Object.fromEntries(images),
  };
  const raw = { profile, color: "9f69e7", tz_label: "Central European Time", tz_offset: 3600, updated: 1_780_000_000 };
  return workspace.addUser({ id, name, realName, tz: "Europe/Berlin", raw });
}

/** A public channel, a private one and the requester's DM with the bot. */
export function company(people = CHANNEL_MEMBERS): Workspace {
  const workspace = emptyWorkspace();
  const ids = Array.from({ length: people }, (_, index) => addPerson(workspace, index));
  const members = ["U0BOT", "U0READER", ...ids.slice(0, CHANNEL_MEMBERS)];
  workspace.addChannel({ id: PUBLIC, name: "engineering", members });
  workspace.addChannel({ id: PRIVATE, name: "incident", private: true, members });
  workspace.addDm({ id: DM, members: ["U0BOT", REQUESTER] });
  return workspace;
}

/** The company, with public channels in which 40 of its people talk. The requester and the bot are in all of them. */
export function talkingCompany(options: Partial<TalkOptions> = {}): { workspace: Workspace; channels: TalkChannel[] } {
  const workspace = company();
  const channels = addTalk(workspace, {
    people: Array.from({ length: AUTHORS.length + FIRST_NAMES.length }, (_, index) => personId(index)),
    alsoMembers: ["U0BOT", "U0READER", REQUESTER],
    channels: 10,
    messages: 5000,
    days: 90,
    endSeconds: 1_789_000_000,
    seed: 1,
    ...options,
  });
  return { workspace, channels };
}

/** `count` chat messages by eight people. The same count gives the same messages. */
export function chat(count: number): Post[] {
  const random = new Random(1);
  const people = AUTHORS.map((_, index) => personId(index));
  return Array.from({ length: count }, () => chatPost(random, random.pick(people), people));
}

export function addThread(workspace: Workspace, channel: string, messages = THREAD_MESSAGES): Thread {
  const firstSeconds = 1_789_000_000 + workspace.conversation(channel).messages.size * 47;
  const tsOf = (index: number): string => `${firstSeconds + index * 47}.${100_000 + ((index * 104_729) % 900_000)}`;
  const posts = chat(messages);
  const ts = tsOf(0);
  for (const [index, { seed }] of posts.entries()) {
    workspace.addMessage(channel, { ...seed, ts: tsOf(index), ...(index > 0 && { thread_ts: ts }) });
  }
  return { channel, ts, link: workspace.permalink(channel, ts), texts: posts.map(({ said }) => said) };
}
