// What slack_search and slack_activity can say in their own voice, besides the sentences in say.ts.
import type { FailureCode } from "../domain/failure.js";
import { MAX_INDEX_HITS } from "../domain/search-index.js";
import { counted, type Words, words } from "./words.js";

const matches = (amount: number): Words => counted(amount, "match", "matches");

export const saySearch = Object.freeze({
  search: words`Search`,
  matches,
  atLeast: (amount: Words) => words`at least ${amount}`,
  noMatches: words`no matches in what was searched`,
  nearest: (amount: number) => words`no exact match in what was searched · nearest: ${amount}`,
  nearestAre: words`These hold other forms of the words, or only some of them.`,
  otherFormsCounted: words`Other forms of the words are counted too.`,
  fewerWords: words`Try one or two distinctive words.`,
  replies: (amount: number) => counted(amount, "reply", "replies"),
  newest: (link: Words) => words`newest ${link}`,
  countsGoOn: words`These counts are not whole: add those of the next page.`,
  rowsLeftOut: (amount: number) => words`${counted(amount, "more row")} left out: raise limit, or narrow the search.`,
  shortened: words`slack_message reads a shortened match in full.`,
  moreMatches: words`More matches left out.`,
  matchesLeftOut: (amount: number) => words`${matches(amount)} left out.`,
  howToNarrow: words`To narrow them, add a rarer word, a "phrase", author, channels or oldest.`,
  tooManyToPage: words`This search has too many matches to page further: set oldest or latest.`,
  moreToSearch: words`More is left to search.`,
  maybeNotFirst: words`An earlier match may be in what was not searched. The cursor looks there first, and so does latest set to the first ts above.`,
  manyThreads: (amount: number) =>
    words`A call opens at most ${amount} threads. To reach the likely ones sooner, give channels, author, oldest or latest.`,
  unnamedAuthors: (amount: number) =>
    words`Skipped ${counted(amount, "message")} with an unnamed author: give author as an id.`,
  authorAsShown: words`author was taken as the name that a message is shown under: an id is exact.`,
  namesNotLookedUp: words`Not every #name could be looked up, so mentions of a channel may be missed: give its id, as #C0123ABCD.`,
  useMentions: words`If the query names a person, use mentions to find their @mentions.`,
  whichAuthor: words`Nothing was searched. Repeat the call with one of these ids as author.`,
  whichMentioned: words`Nothing was searched. Repeat the call with one of these ids as mentions.`,

  activity: words`Activity`,
  posts: (amount: number) => counted(amount, "post"),
  someReplies: (amount: number) => words`${amount}+ replies`,
  unanswered: (amount: number) => counted(amount, "unanswered question"),
  unansweredMeans: words`Unanswered means no reply in its thread, or that the asker spoke last (↳). A post that is not worded as a question is left out.`,
  forThePerson: words`For the person`,
  byChannel: words`By channel`,
  reply: words`↳`,
  quiet: words`Quiet`,
  noneIn: words`None in`,
  linkedThread: words`a linked thread`,
  abridged: words`Shortened, with the busiest threads only. For more, name the channel in channels, or use slack_thread or slack_history with oldest.`,
  questionsLeftOut: (amount: number) =>
    words`${counted(amount, "older question")} left out: name a channel, or set latest.`,
  ownLeftOut: (amount: number) => words`${counted(amount, "more thread")} for the person left out: narrow the window.`,
  mentionsByIndex: words`Mentions of the person were also sought in Slack's index.`,
  moreMentions: words`any further mentions of the person (slack_search with mentions)`,
  howToCite: (link: Words) =>
    words`To cite a message, add /p and its ts without the dot to its channel's link, such as ${link}`,
  moreToRead: words`More is left to read.`,

  byIndex: (where: Words) => words`Searched ${where} through Slack's index, up to its first ${MAX_INDEX_HITS} hits.`,
  everyPublic: words`the public channels that I can read`,
  privateChannels: (amount: number) => counted(amount, "private channel"),
  indexHadNothing: words`Slack's index gave nothing to show.`,
  indexFailed: words`Slack's index did not answer.`,
  indexLacks: words`what the index lacks, such as the last few minutes and file names (files scans instead)`,
  scanned: (messages: number, where: Words) => words`Scanned ${counted(messages, "message")} in ${where}.`,
  scannedWithoutIndex: (messages: number, where: Words) =>
    words`Scanned ${counted(messages, "message")} in ${where}, without Slack's index.`,
  read: (where: Words) => words`Read ${where}.`,
  threadsOpened: (amount: number) => words`(${counted(amount, "thread")} opened)`,
  linkedThreads: (amount: number) => counted(amount, "linked thread"),
  listed: (label: Words, items: Words) => words`${label}: ${items}.`,
  notSearched: words`Not searched`,
  notRead: words`Not read`,
  notYet: words`not yet`,
  notInvited: words`I am not in it`,
  namedAbove: (amount: number) => words`${counted(amount, "named channel")} (see above)`,
  uninvited: (amount: number) => words`${counted(amount, "channel")} that I am not in (/invite adds me)`,
  unreadable: (amount: number) => words`${counted(amount, "channel")} that Slack would not give`,
  moreChannels: (amount: number) => words`${counted(amount, "more channel")} (not yet)`,
  messagesBefore: (time: Words, where: Words) => words`messages before ${time} in ${where} (set latest for them)`,
  threadsBefore: (time: Words, where: Words) => words`threads begun before ${time} in ${where}`,
  repliesIn: (amount: number) => words`replies in ${counted(amount, "thread")}`,
  partsOf: (amount: number, links: Words) => words`part of ${counted(amount, "thread")} (${links})`,
  threadsOff: words`thread replies (threads is false)`,
  unlinked: words`whatever the person has not linked`,
  unjoined: words`channels that the person has not joined, or that I may not read`,
  outsiders: words`channels that a guest or outsider here may not read (ask in a DM)`,
  shared: words`shared channels (name them in channels)`,
  privateOff: words`private channels (include_private)`,
  privateBeyond: words`other DMs and group DMs, and private channels that I am not in or may not quote here`,
  busy: (seconds: number) => words`Not all of it could be read now: wait ${seconds} s.`,
});

const asText = (operator: string, advice: string) =>
  [
    "invalid_arguments",
    `query: ${operator} not supported: ${advice}. To look for it as text, put it in quotes.`,
  ] as const;

/** The failures that the wide reads can choose from, by name. */
export const SEARCH_PROBLEMS = {
  channelsChanged: ["invalid_arguments", "cursor: the channels that it covers have changed. Start again without it."],
  nothingToFind: ["invalid_arguments", "query: give a word to look for, or author, mentions, files or count_by."],
  mentionsById: ["invalid_arguments", "mentions: names cannot be looked up here. Give me or an id."],
  nobodyMentioned: ["not_found", "mentions: no colleague has that name. Give an id."],
  brackets: ["invalid_arguments", "query: brackets are not supported. Write each alternative whole: a b OR a c."],
  fromOperator: asText("from: is", "use the argument author"),
  inOperator: asText("in: is", "use the argument channels"),
  toOperator: asText("to: and with: are", "use the argument mentions or author"),
  dateOperator: asText("after:, before: and on: are", "use the argument oldest, or latest"),
  fileOperator: asText("has:file is", "use the argument files"),
  threadOperator: asText("is:thread is", "replies are searched unless threads is false"),
  otherOperator: asText("has:, is: and creator: are", "leave it out"),
  exclusion: asText("- and NOT are", "words cannot be excluded, so leave it out"),
} as const satisfies Record<string, readonly [FailureCode, string]>;
