import { type Conversation, parentOf } from "../workspace/conversation.js";
import type { StoredMessage } from "../workspace/seeds.js";

export interface Candidate {
  conversation: Conversation;
  message: StoredMessage;
  /** The message's text and its attachments', in lower case. */
  text: string;
}

type Filter = (candidate: Candidate) => boolean;

export interface Query {
  filters: Filter[];
  /** The alternatives that `OR` separates. All the terms of one must be found. */
  alternatives: RegExp[][];
}

function threadHas({ conversation, message }: Candidate, user: string): boolean {
  const root = parentOf(message) ?? message.ts;
  const people = [...conversation.repliers(root), conversation.messages.get(root)?.user];
  return conversation.threads.has(root) && people.includes(user);
}

const OPERATORS: [RegExp, (candidate: Candidate, id: string) => boolean][] = [
  [/^in:<#(\w+)(?:\|.*)?>$/, ({ conversation }, id) => conversation.id === id],
  [/^from:<@(\w+)(?:\|.*)?>$/, ({ message }, id) => message.user === id],
  [/^with:<@(\w+)(?:\|.*)?>$/, threadHas],
  [/^has:file$/, ({ message }) => Boolean(message.files?.length)],
  [/^is:thread$/, ({ conversation, message }) => conversation.threads.has(parentOf(message) ?? message.ts)],
];

function filterOf(word: string): Filter | undefined {
  for (const [form, passes] of OPERATORS) {
    const match = form.exec(word);
    if (match) return (candidate) => passes(candidate, match[1] ?? "");
  }
  return undefined;
}

/** Slack's stemming is unpublished. Here a term matches at the start of a word, and a bare word also without a common ending. */
function termOf(word: string, isPhrase: boolean): RegExp {
  const stem = isPhrase ? word : word.replace(/(?<=^[a-z]{4,})(?:ing|ed|es|s)$/i, "");
  const literal = stem.toLowerCase().replace(/[\\^$.*+?()[\]{}|/]/g, "\\$&");
  // A mention may carry a label.
  return new RegExp(/^\w/.test(word) ? `\\b${literal}` : literal.replace(/^(<[@#]\w+)>$/, "$1[|>]"), "g");
}

/** Filters of one kind, such as two `in:`, are alternatives. Filters of different kinds must all pass. */
export function parseQuery(query: string): Query {
  const byKind = new Map<string, Filter[]>();
  const alternatives: RegExp[][] = [[]];
  for (const [word, phrase] of query.matchAll(/"([^"]+)"|\S+/g)) {
    const filter = filterOf(word);
    const [kind = ""] = word.split(":");
    if (filter) byKind.set(kind, [...(byKind.get(kind) ?? []), filter]);
    else if (word === "OR") alternatives.push([]);
    else alternatives.at(-1)?.push(termOf(phrase ?? word, phrase !== undefined));
  }
  return {
    filters: [...byKind.values()].map((filters) => (candidate) => filters.some((passes) => passes(candidate))),
    alternatives: alternatives.filter((terms) => terms.length > 0),
  };
}

/** How often the terms occur, or 0 when the message does not match. */
export function scoreOf({ filters, alternatives }: Query, candidate: Candidate): number {
  if (!filters.every((passes) => passes(candidate))) return 0;
  if (alternatives.length === 0) return 1;
  const scores = alternatives.map((terms) => {
    const counts = terms.map((term) => candidate.text.match(term)?.length ?? 0);
    return counts.includes(0) ? 0 : counts.reduce((sum, count) => sum + count);
  });
  return Math.max(...scores);
}
