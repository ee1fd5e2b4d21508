import { tsFromMs } from "../../../src/domain/ts.js";
import { emptyWorkspace, type Workspace } from "../../../src/sandbox/index.js";
import { ACCOUNT, BOT } from "../../../src/sandbox/workspace/empty.js";
import { Dice } from "./dice.js";
import type { Row } from "./rows.js";

const PEOPLE = 60;
const GUESTS = 5;
const CHANNELS = 120;
/** Everyone is in these first few. */
const COMPANY_WIDE = 3;
/** The large company: its accounts, and the members of its first channel. */
const LARGE = { accounts: 200_000, channel: 5_000 };
const DAY_MS = 86_400_000;
const DAYS = 28;
const FIRST_NAMES = ["Ana", "Ben", "Chloe", "Dev", "Eli", "Farah", "Goran", "Hana", "Ivo", "Jun", "Kofi"];
const LAST_NAMES = ["Adler", "Bose", "Costa", "Dahl", "Endo", "Frey"];
const APPS = ["B1DEPLOYS", "B1ALERTS", "B1TICKETS"];
/** The wording matters little here: a request's cost in calls follows from authors, mentions and threads. */
const OPENINGS = [
  "The cache change is ready",
  "The deploy to staging failed again",
  "The flaky login test is back",
  "We should hold the release",
  "Two customers saw the timeout",
  "I pushed a fix for the retry loop",
  "The dashboard looks normal",
];
const ENDINGS = [
  "but it needs a second pair of eyes",
  "so I will check the logs after lunch",
  "and we should know before the standup",
  "although the cause is still unknown",
  "which is why I opened a ticket",
  "unless anyone has a better idea",
  "because the migration stalled on the replica",
  "and the steps are in the runbook",
];

export interface Thread {
  ts: string;
  /** Words of the parent, to tell that the right thread was quoted. */
  words: string;
  replies: string[];
}

export interface Channel {
  id: string;
  private: boolean;
  people: string[];
  guests: string[];
  hasBot: boolean;
  threads: Thread[];
}

export interface Company {
  workspace: Workspace;
  /** Those who send requests. */
  people: string[];
  /** One more person, whose agent works beside them in some rows. */
  neighbour: string;
  channels: Channel[];
  /** Where every request is made, if they are all made in one channel. */
  onlyOrigin?: Channel;
}

const serial = (prefix: string, index: number): string => `${prefix}${String(index).padStart(8, "0")}`;

const sentence = (index: number): string => `${OPENINGS[index % OPENINGS.length]}, ${ENDINGS[index % ENDINGS.length]}.`;

export const dmOf = (user: string): string => `D${user.slice(1)}`;

function addPerson(workspace: Workspace, index: number, kind: "member" | "guest"): string {
  const name = `${FIRST_NAMES[index % FIRST_NAMES.length]} ${LAST_NAMES[Math.floor(index / FIRST_NAMES.length)]}`;
  const id = workspace.addUser({ id: serial("U1", index), name, kind, tz: "Europe/Berlin" });
  workspace.addDm({ id: dmOf(id), members: [id, BOT] });
  return id;
}

/** Four weeks of talk. Over half of it is replies, a thread has up to six authors, and a message in four has a mention. */
function addTalk(workspace: Workspace, channel: Channel, dice: Dice): void {
  const { id } = channel;
  const everyone = [...channel.people, ...channel.guests];
  const startMs = Date.now() - DAYS * DAY_MS;
  const say = (atMs: number, authors: string[], thread_ts?: string) => {
    const words = sentence(dice.between(0, 55));
    const person = dice.chance(0.25) ? `<@${dice.pick(everyone)}> ` : "";
    const place = dice.chance(0.02) ? ` See <#${serial("C1", dice.between(0, COMPANY_WIDE - 1))}>.` : "";
    const author = dice.chance(0.05)
      ? { subtype: "bot_message", bot_id: dice.pick(APPS) }
      : { user: dice.pick(authors) };
    const seed = { ...author, ts: tsFromMs(Math.round(atMs)), text: person + words + place };
    return { ts: workspace.addMessage(id, thread_ts ? { ...seed, thread_ts } : seed), words };
  };
  const posts = 10 + Math.floor(dice.exponential(30 + 2 * everyone.length));
  const slotMs = (DAYS * DAY_MS) / (posts + 1);
  for (let post = 0; post < posts; post++) {
    const authors = dice.some(everyone, dice.between(2, 6));
    const parent = say(startMs + post * slotMs, authors);
    if (post > 0 && !dice.chance(0.25)) continue;
    const count = 1 + Math.floor(dice.exponential(6));
    const replyAtMs = (reply: number): number => startMs + (post + (reply + 1) / (count + 2)) * slotMs;
    const replies = Array.from({ length: count }, (_, reply) => say(replyAtMs(reply), authors, parent.ts).ts);
    channel.threads.push({ ...parent, replies });
  }
}

/** Fills the workspace with accounts that send no request. One in ten is deactivated, and one in fifty is a guest. */
function enlarge(workspace: Workspace, channel: Channel): void {
  const { members } = workspace.conversation(channel.id);
  for (let index = 0; workspace.users.size < LARGE.accounts; index++) {
    const kind = index % 50 === 1 ? "guest" : "member";
    const id = workspace.addUser({ id: serial("U2", index), kind, deactivated: index % 10 === 2 });
    if (index % 30 === 0 && members.size < LARGE.channel) workspace.join(channel.id, id);
  }
}

/** A fifth of the channels hold guests. Without a read account the bot is in every channel, and with one in a third. */
export function buildCompany(seed: number, { readAccount, large }: Pick<Row, "readAccount" | "large">): Company {
  const dice = new Dice(seed);
  const workspace = emptyWorkspace();
  const members = Array.from({ length: PEOPLE + 1 }, (_, index) => addPerson(workspace, index, "member"));
  const guests = Array.from({ length: GUESTS }, (_, index) => addPerson(workspace, PEOPLE + 1 + index, "guest"));
  for (const id of APPS) workspace.addApp({ id, name: id.slice(2).toLowerCase() });
  const channels = Array.from({ length: CHANNELS }, (_, index): Channel => {
    const isWide = index < COMPANY_WIDE;
    const isPrivate = index % 4 === 3;
    const size = isPrivate ? dice.between(3, 12) : 4 + Math.floor(dice.exponential(9));
    const channel: Channel = {
      id: serial("C1", index),
      private: isPrivate,
      people: isWide ? members : dice.some(members, size),
      guests: index % 5 === 4 ? dice.some(guests, dice.between(1, 2)) : [],
      hasBot: !readAccount || isWide || index % 3 === 0,
      threads: [],
    };
    const readers = channel.hasBot ? [BOT] : isPrivate ? [ACCOUNT] : [];
    workspace.addChannel({
      id: channel.id,
      name: `${isPrivate ? "group" : "team"}-${index}`,
      private: isPrivate,
      topic: sentence(index),
      members: [...channel.people, ...channel.guests, ...readers],
    });
    addTalk(workspace, channel, dice);
    return channel;
  });
  const onlyOrigin = large ? channels[0] : undefined;
  if (onlyOrigin) enlarge(workspace, onlyOrigin);
  return { workspace, people: members.slice(0, PEOPLE), neighbour: serial("U1", PEOPLE), channels, onlyOrigin };
}
