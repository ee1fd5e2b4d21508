import { failed, type Outcome } from "../../../domain/failure.js";
import { ok } from "../../../domain/result.js";
import { fold, straightQuotes } from "../../words.js";

const TOKEN = /"([^"]*)"|[^\s"]+/gu;

/** Slack's operators, each with what does its job here. */
const OPERATORS: [RegExp, string][] = [
  [/^from:|^author:(?=.)/i, "use the argument author"],
  [/^in:|^channel:(?=.)/i, "use the argument channels"],
  [/^(to|with):/i, "use the argument mentions or author"],
  [/^(after|since):/i, "use the argument oldest"],
  [/^(before|until):/i, "use the argument latest"],
  [/^(on|during):/i, "use the arguments oldest and latest"],
  [/^(has|is):(?=(files?|attachments?)$)/i, "use the argument files"],
  [/^is:(?=thread$)/i, "replies are searched unless threads is false"],
  [/^(has|hasmy|is|creator):(?=.)/i, "leave it out"],
  [/^(-(?=\p{L}|$)|NOT$)/u, "words cannot be excluded, so leave it out"],
];

/** Words match in part anyway, so a wildcard at an end adds nothing, and nor does the punctuation of a sentence. */
const AROUND_WORD = /^[*'`]+(?=[^*'`])|(?<=[^*'`.,;?!])[*'`.,;?!]+$/g;

function unsupported(word: string): string | undefined {
  const [form, advice] = OPERATORS.find(([pattern]) => pattern.test(word)) ?? [];
  // Only what the pattern matched is echoed, which is never the user's own text.
  return form && `${form.exec(word)?.[0]} is not supported: ${advice}. To look for it as text, put it in quotes.`;
}

/**
 * The alternatives that `OR` separates, each a list of words and "quoted phrases". A query that Slack would read as
 * an operator is refused: taken as text it would find nothing, and pass for "no matches".
 */
export function parseQuery(query: string): Outcome<string[][]> {
  const text = straightQuotes(query);
  const alternatives: string[][] = [[]];
  const hasOr = /\sOR\s/.test(text);
  for (const { 0: word, 1: phrase, index } of text.matchAll(TOKEN)) {
    // A dash between words is punctuation, and one before a phrase would exclude it.
    if (word === "AND" || (word === "-" && text[index + 1] !== '"')) continue;
    const problem = phrase === undefined ? unsupported(word) : undefined;
    if (problem) return failed("invalid_arguments", `query: ${problem}`);
    if (hasOr && word.startsWith("(")) {
      return failed(
        "invalid_arguments",
        "query: brackets are not supported. Write each alternative whole: a b OR a c.",
      );
    }
    // A mention is matched by its id.
    const term = phrase ?? word.replace(AROUND_WORD, "").replace(/^<@(\w+)(\|.*)?>$/, "$1");
    if (word === "OR") alternatives.push([]);
    else if (fold(term).trim() !== "") alternatives.at(-1)?.push(term);
  }
  return ok(alternatives.filter((terms) => terms.length > 0));
}
