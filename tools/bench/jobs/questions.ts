// The questions that people ask of a workspace. Each expected answer is worked out from the messages themselves.
import { Random } from "../talk/random.js";
import { NOUNS, prose } from "../talk/words.js";
import type { Task } from "./desk.js";
import { END_SECONDS, type Job, linkTo, type Office, type Said, secondsOf, WEEK_SECONDS } from "./office.js";

const LAST_WEEK = END_SECONDS - WEEK_SECONDS;
const SUBJECTS = 10;

const oldestFirst = (a: Said, b: Said): number => secondsOf(a) - secondsOf(b);
const inOwnChannels = ({ talk, own }: Office): Said[] => talk.filter(({ channel }) => own.includes(channel));
const repliesTo = ({ channel, ts }: Said) => channel.messages.filter(({ thread }) => thread === ts);

interface Subject {
  name: string;
  messages: Said[];
  decision: Said;
}

/**
 * A subject is raised in a post, discussed in three threads and decided in one of them. Afterwards it comes up in
 * passing. As in real exports, about half of the replies that name it stand under a post that does not.
 */
function plantSubject(office: Office, random: Random): Subject {
  const name = random.characters(7, "abcdefghijklmnopqrstuvwxyz");
  const sentence = (): string =>
    `${prose(random, random.between(3, 9))} ${name} ${prose(random, random.between(2, 9))}`;
  const talk = inOwnChannels(office);
  const starts = Array.from({ length: 3 }, () => random.pick(talk.filter(({ thread }) => !thread))).sort(oldestFirst);
  const people = Array.from({ length: 4 }, () => random.pick(talk).user);
  const posts = starts.map((near) => office.plant({ ...near, user: random.zipf(people) }, sentence()));
  const reply = (post: Said, text: string): Said =>
    office.plant({ ...post, thread: post.ts, user: random.zipf(people) }, text);
  const discussion = posts.flatMap((post) =>
    Array.from({ length: random.between(1, 4) }, () => reply(post, sentence())),
  );
  const decision = reply(random.pick(posts), `OK, we decided to go with ${name}. ${prose(random, 6)}`);
  const later = talk.filter((said) => said.thread && starts.slice(0, 1).every((first) => oldestFirst(first, said) < 0));
  const passing = discussion.map(() => office.plant({ ...random.pick(later), user: random.zipf(people) }, sentence()));
  return { name, messages: [...posts, ...discussion, decision, ...passing], decision };
}

const planted = new WeakMap<Office, Subject[]>();

function subjectsOf(office: Office): Subject[] {
  const random = new Random(office.seed + 2);
  const subjects = planted.get(office) ?? Array.from({ length: SUBJECTS }, () => plantSubject(office, random));
  planted.set(office, subjects);
  return subjects;
}

const search = (args: object, ...wanted: Task["wanted"]): Task => ({ tool: "slack_search", args, wanted });

/** The first hit of a result must be this one. */
const leadsWith = (said: Said): RegExp => new RegExp(`^(?:(?!/archives/)[^])*/archives${linkTo(said)}`);

/** Who leads when the pages' counts are added, as the result says to do. Of two with the same count, the first shown. */
function leaderIn(pages: string[]): string {
  const totals = new Map<string, number>();
  for (const [, id = "", count] of pages.join("\n").matchAll(/ · (U\w+) · (\d+) message/g))
    totals.set(id, (totals.get(id) ?? 0) + Number(count));
  return [...totals].sort((a, b) => b[1] - a[1])[0]?.[0] ?? "";
}

function whoKnowsMost({ name, messages }: Subject): Task {
  const written = (user: string): number => messages.filter((said) => said.user === user).length;
  const most = Math.max(...messages.map(({ user }) => written(user)));
  const leaders = new Set(messages.map(({ user }) => user).filter((user) => written(user) === most));
  return search({ query: name, count_by: "author" }, (pages) => leaders.has(leaderIn(pages)));
}

/** The week's questions in one channel that have no reply, or in which the asker spoke last. It must list no others. */
function stillOpen(office: Office, id: string): Task {
  const posts = office.talk.filter((said) => said.channel.id === id && !said.thread && secondsOf(said) >= LAST_WEEK);
  const isOpen = (post: Said): boolean => {
    const last = repliesTo(post)
      .toSorted((a, b) => secondsOf(a) - secondsOf(b))
      .at(-1);
    return post.said.includes("?") && (last ?? post).user === post.user;
  };
  return {
    tool: "slack_activity",
    args: { channels: [id], oldest: String(LAST_WEEK), unanswered: true },
    wanted: posts.filter(isOpen).map(({ ts }) => `ts ${ts}`),
    unwanted: posts.filter((post) => !isOpen(post)).map(({ ts }) => `ts ${ts}`),
  };
}

/** The week's mentions of the requester, and the last reply in each of five threads of theirs, before anything else. */
function missed(office: Office, isInReach: (said: Said) => boolean): Task {
  const wanted = [...office.mentions.filter(isInReach), ...office.ownThreads].map(
    (said) => new RegExp(`${linkTo(said)}[^]*\\nBy channel\\n`),
  );
  return { tool: "slack_activity", args: { oldest: String(LAST_WEEK) }, wanted };
}

const pluralOf = (noun: string): string =>
  noun
    .replace(/([^aeiou])y$/, "$1ie")
    .replace(/(ch|x|s)$/, "$1e")
    .concat("s");

/** Asks for a post by the plurals of its nouns, where it has three and at most five messages, pastes apart, hold them all. */
function inOtherForms(office: Office, trials: number): Task[] {
  const random = new Random(office.seed + 3);
  const all = office.talk.map(({ said }) => said.toLowerCase());
  const posts = inOwnChannels(office).flatMap((post) => {
    const words = post.thread ? [] : post.said.toLowerCase().split(/[^a-z]+/);
    const nouns = NOUNS.filter((noun) => words.includes(noun));
    return nouns.length === 3 ? { post, nouns } : [];
  });
  const distinct = posts.filter(
    ({ nouns }) => all.filter((text) => nouns.every((noun) => text.includes(noun))).length <= 5,
  );
  return Array.from({ length: trials }, () => random.pick(distinct)).map(({ post, nouns }) =>
    search({ query: nouns.map(pluralOf).join(" ") }, linkTo(post)),
  );
}

/** Terms that the generator scattered at random, so that a reply's parent gives no hint of it. */
function firstUses(office: Office, among: Said[], trials: number): Task[] {
  const random = new Random(office.seed + 4);
  const terms = [...new Set(inOwnChannels(office).flatMap(({ said }) => said.match(/\b[a-z]+-[a-z]+\b/g) ?? []))];
  return Array.from({ length: trials }, () => random.pick(terms)).flatMap((term) => {
    const [first] = among.filter(({ said }) => said.toLowerCase().includes(term)).sort(oldestFirst);
    return first ? search({ query: term, sort: "oldest" }, linkTo(first)) : [];
  });
}

const QUESTIONS: [name: string, tasksOf: (office: Office, withIndex: boolean) => Task[]][] = [
  [
    "Where was it decided?",
    (office) =>
      subjectsOf(office).map(({ name, decision }) => search({ query: `${name} decided` }, leadsWith(decision))),
  ],
  [
    "When did it first come up?",
    (office) =>
      subjectsOf(office).map(({ name, messages }) =>
        search({ query: name, sort: "oldest" }, ...messages.toSorted(oldestFirst).slice(0, 1).map(leadsWith)),
      ),
  ],
  [
    "The same, for a term that is scattered at random",
    (office, withIndex) => firstUses(office, withIndex ? office.talk : inOwnChannels(office), SUBJECTS),
  ],
  ["Who knows most about it?", (office) => subjectsOf(office).map(whoKnowsMost)],
  ["What is still unanswered in a channel this week?", (office) => office.own.map(({ id }) => stillOpen(office, id))],
  [
    "What did I miss this week?",
    // Without the index, nothing leads to a channel that the requester is not in, or to a reply in other people's threads.
    (office, withIndex) => [
      missed(office, ({ channel, thread }) => withIndex || (office.own.includes(channel) && !thread)),
    ],
  ],
  ["A post, asked for in other forms of its words", (office) => inOtherForms(office, SUBJECTS)],
];

export const QUESTION_JOBS: Job[] = QUESTIONS.flatMap(([name, tasksOf]) =>
  [true, false].map((withIndex) => ({
    target: "all in 2 calls",
    percent: 100,
    withIndex,
    toolCalls: 2,
    plan: (office, trials) => ({
      name: `${name} ${withIndex ? "With" : "Without"} the index`.replace(/(?<!\?) With/, ", with"),
      tasks: tasksOf(office, withIndex).slice(0, trials),
    }),
  })),
);
