import { figure } from "../measure.js";
import { Random } from "../talk/random.js";
import type { Task } from "./desk.js";
import {
  DAY_SECONDS,
  END_SECONDS,
  type Job,
  linkTo,
  type Office,
  type Said,
  secondsOf,
  WEEK_SECONDS,
} from "./office.js";
import { QUESTION_JOBS } from "./questions.js";

const wordsOf = ({ said }: Said): string[] => [...new Set(said.toLowerCase().match(/[a-z]+(?:-[a-z]+)*/g))];

/** People remember what is particular about a message, so the query is its two rarest words, in their order. */
function queries(talk: Said[]): (said: Said) => string {
  const uses = new Map<string, number>();
  for (const word of talk.flatMap(wordsOf)) uses.set(word, (uses.get(word) ?? 0) + 1);
  return (said) => {
    const words = wordsOf(said);
    const rarest = words.toSorted((a, b) => (uses.get(a) ?? 0) - (uses.get(b) ?? 0)).slice(0, 2);
    return words.filter((word) => rarest.includes(word)).join(" ");
  };
}

function sample(office: Office, among: Said[], trials: number): Said[] {
  const random = new Random(office.seed);
  const worded = among.filter((said) => wordsOf(said).length >= 2);
  return Array.from({ length: trials }, () => random.pick(worded));
}

/** The whole week, counted back from the talk's end, that holds the message. */
function weekOf(said: Said): { oldest: string; latest: string } {
  const latest = END_SECONDS - Math.floor((END_SECONDS - secondsOf(said)) / WEEK_SECONDS) * WEEK_SECONDS;
  return { oldest: String(latest - WEEK_SECONDS), latest: String(latest) };
}

const find = (said: Said, args: object): Task => ({ tool: "slack_search", args, wanted: [linkTo(said)] });

const WITH_INDEX = {
  target: "95% in 1 call, 25 Slack calls",
  percent: 95,
  withIndex: true,
  toolCalls: 1,
  slackCalls: 25,
};

export const JOBS: Job[] = [
  {
    ...WITH_INDEX,
    plan(office, trials) {
      const queryFor = queries(office.talk);
      const tasks = sample(office, office.talk, trials).map((said) => find(said, { query: queryFor(said) }));
      return { name: "Any message, from its two rarest words, with the index", tasks };
    },
  },
  {
    target: "90% in 2 calls, 100 Slack calls",
    percent: 90,
    withIndex: false,
    toolCalls: 2,
    slackCalls: 100,
    plan(office, trials) {
      const queryFor = queries(office.talk);
      const posts = office.talk.filter(({ thread, channel }) => !thread && office.own.includes(channel));
      const tasks = sample(office, posts, trials).map((said) => find(said, { query: queryFor(said), ...weekOf(said) }));
      return { name: "A post of a given week in the requester's channels, without it", tasks };
    },
  },
  {
    target: "all in 4 calls",
    percent: 100,
    withIndex: true,
    toolCalls: 4,
    plan({ mentions }) {
      const args = { mentions: "me", oldest: String(END_SECONDS - WEEK_SECONDS) };
      const tasks = [{ tool: "slack_search", args, wanted: mentions.map(linkTo) }];
      return { name: `A week's ${mentions.length} mentions of me, with the index`, tasks };
    },
  },
  {
    target: "every active channel in 2 calls, 100 Slack calls, 12,000 tokens",
    percent: 100,
    withIndex: false,
    toolCalls: 2,
    slackCalls: 100,
    tokens: 12_000,
    plan({ own }) {
      const oldest = END_SECONDS - 4 * DAY_SECONDS;
      const missed = own.map(({ messages }) => messages.filter((message) => secondsOf(message) >= oldest).length);
      const active = own.filter((_, at) => missed[at]);
      const wanted = active.map(({ name, id }) => `\n#${name} · ${id} · `);
      const name = `Four days missed: ${figure(missed.reduce((sum, each) => sum + each))} messages in ${active.length} channels`;
      return { name, tasks: [{ tool: "slack_activity", args: { oldest: String(oldest) }, wanted }] };
    },
  },
  // These come last, since they add to the workspace.
  ...QUESTION_JOBS,
  {
    target: "all in 2 calls",
    percent: 100,
    withIndex: false,
    toolCalls: 2,
    plan({ mentions, own }) {
      const args = { oldest: String(END_SECONDS - WEEK_SECONDS) };
      const inReplies = mentions.filter(({ thread, channel }) => thread && own.includes(channel));
      const tasks = inReplies.map((said) => ({ tool: "slack_activity", args, wanted: [linkTo(said)] }));
      return { name: "A mention in a reply in the requester's channels, in a catch-up without the index", tasks };
    },
  },
  {
    ...WITH_INDEX,
    plan(office, trials) {
      const random = new Random(office.seed + 1);
      const tasks = sample(office, office.talk, trials).map((near) => {
        const [name, word = ""] = [random.characters(7, "abcdefghijklmnopqrstuvwxyz"), random.pick(wordsOf(near))];
        return find(office.plant(near, `${near.said} ${name}`), { query: `${word} ${name}` });
      });
      return { name: "A planted message, from a name that only it holds and any word, with the index", tasks };
    },
  },
];
