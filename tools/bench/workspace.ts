import { createHash } from "node:crypto";
import { emptyWorkspace, type Workspace } from "../../src/sandbox/index.js";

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
const OPENINGS = [
  "I think the cache change is ready",
  "The deploy to staging failed again",
  "Can someone look at the flaky login test",
  "We should hold the release until Monday",
  "Support says two customers saw the timeout",
  "Just pushed a fix for the retry loop",
  "The dashboard looks normal to me now",
];
const ENDINGS = [
  "but I'd like a second pair of eyes on it first.",
  "so I will check the logs after lunch and report back.",
  "and it would be good to know before the standup tomorrow.",
  "although we still don't know what caused it last week.",
  "which is why I opened a ticket for the platform team.",
  "unless anyone here has a better idea, of course.",
  "because the migration took about 40 minutes on the replica.",
  "and I wrote down the steps in the runbook, just in case.",
];

export interface Thread {
  channel: string;
  ts: string;
  link: string;
  texts: string[];
}

const personId = (index: number): string => slackId("U", `person ${index}`);

export const REQUESTER = personId(0);

export const sentence = (index: number): string =>
  `${OPENINGS[index % OPENINGS.length]}, ${ENDINGS[index % ENDINGS.length]}`;

/** With the profile fields that Slack sends and the sandbox leaves out. */
function addPerson(workspace: Workspace, index: number): string {
  const id = personId(index);
  const realName = AUTHORS[index] ?? `Person${index} Example`;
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

/** A message as Slack's own apps post it: its text comes a second time, as a rich text block. */
export function chat(index: number): Record<string, unknown> & { text: string } {
  const text = sentence(index);
  const id = hex(String(index));
  const section = { type: "rich_text_section", elements: [{ type: "text", text }] };
  return {
    user: personId((index * 3) % AUTHORS.length),
    text,
    client_msg_id: id.replace(/^(.{8})(.{4})(.{4})(.{4})/, "$1-$2-$3-$4-"),
    blocks: [{ type: "rich_text", block_id: id.slice(0, 5), elements: [section] }],
  };
}

export function addThread(workspace: Workspace, channel: string, messages = THREAD_MESSAGES): Thread {
  const firstSeconds = 1_789_000_000 + workspace.conversation(channel).messages.size * 47;
  const tsOf = (index: number): string => `${firstSeconds + index * 47}.${100_000 + ((index * 104_729) % 900_000)}`;
  const ts = workspace.addMessage(channel, { ...chat(0), ts: tsOf(0) });
  for (let index = 1; index < messages; index++) workspace.addReply(channel, ts, { ...chat(index), ts: tsOf(index) });
  const texts = Array.from({ length: messages }, (_, index) => sentence(index));
  return { channel, ts, link: workspace.permalink(channel, ts), texts };
}
