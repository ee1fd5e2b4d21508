import { fold, straightQuotes } from "../../../domain/matching.js";
import { type Outcome, ok, type Slack } from "../../api.js";

const TOKEN = /"([^"]*)"|[^\s"]+/gu;

/** Slack's operators, each with the error that names what does its job here. */
const OPERATORS = [
  [/^from:|^author:./i, "fromOperator"],
  [/^in:|^channel:./i, "inOperator"],
  [/^(to|with):/i, "toOperator"],
  [/^(after|since|before|until|on|during):/i, "dateOperator"],
  [/^(has|is):(files?|attachments?)$/i, "fileOperator"],
  [/^is:thread$/i, "threadOperator"],
  [/^(has|hasmy|is|creator):./i, "otherOperator"],
  [/^(-(\p{L}|$)|NOT$)/u, "exclusion"],
] as const;

/** Words match in part anyway, so a wildcard at an end adds nothing, and nor does the punctuation of a sentence. */
const AROUND_WORD = /^[*'`]+(?=[^*'`])|(?<=[^*'`.,;?!])[*'`.,;?!]+$/g;

/** A block shows a mention that it cannot name as `@U0123ABCD` or `#C0123ABCD`. */
const MENTION = /^<(?:@(\w+)|(#\w+))(?:\|.*)?>$/;

/**
 * The alternatives that `OR` separates, each a list of words and "quoted phrases". A query that Slack would read as
 * an operator is refused: taken as text it would find nothing, and pass for "no matches".
 */
export function parseQuery(slack: Slack, query: string): Outcome<string[][]> {
  const text = straightQuotes(query);
  const alternatives: string[][] = [[]];
  const hasOr = /\sOR\s/.test(text);
  for (const { 0: word, 1: phrase, index } of text.matchAll(TOKEN)) {
    // A dash between words is punctuation, and one before a phrase would exclude it.
    if (word === "AND" || (word === "-" && text[index + 1] !== '"')) continue;
    const operator = OPERATORS.find(([pattern]) => pattern.test(word));
    if (operator) return slack.fail(operator[1]);
    if (hasOr && word.startsWith("(")) return slack.fail("brackets");
    const term = phrase ?? word.replace(AROUND_WORD, "").replace(MENTION, "$1$2");
    if (word === "OR") alternatives.push([]);
    else if (fold(term).trim() !== "") alternatives.at(-1)?.push(term);
  }
  return ok(alternatives.filter((terms) => terms.length > 0));
}

/**
 * A message holds a channel's id where its reader sees `#ops`. So an alternative with such a word gains a twin with the
 * id. `isWhole` is false if a name was not looked up.
 */
export async function withChannelIds(
  slack: Slack,
  alternatives: string[][],
): Promise<{ alternatives: string[][]; isWhole: boolean }> {
  const names = [...new Set(alternatives.flat())].filter((term) =>
    /^#(?!\d+$|[CG][A-Z0-9]+$)[\p{L}\p{N}_-]{1,80}$/u.test(term),
  );
  const found = await Promise.all(names.slice(0, 3).map((name) => slack.mentionedChannel(name.slice(1))));
  const ids = found.map((id) => (id.ok ? id.value : undefined));
  const idOf = (term: string): string | undefined => ids[names.indexOf(term)];
  const twins = alternatives.filter((terms) => terms.some(idOf));
  const withIds = twins.map((terms) => terms.map((term) => (idOf(term) ? `#${idOf(term)}` : term)));
  return { alternatives: [...alternatives, ...withIds], isWhole: found.filter(({ ok }) => ok).length === names.length };
}
