import { DIRECTORY, USER_ID } from "../domain/facts.js";
import { capital } from "../domain/words.js";
import { RULES, type RuleId } from "../policy/rules.js";
import { BOT, type Names, nameIn } from "./names.js";
import { type Cause, RULE_WORDS, type RuleWords } from "./rule-words.js";

const MAX_NAMED = 3;

/** A sentence in parts. Strings are our own words, where `backticks` mark code. Names are kept apart, since others chose them. */
export type Sentence = (string | { id: string; name: string })[];

export const textOf = (sentence: Sentence): string =>
  sentence.map((part) => (typeof part === "string" ? part : part.name)).join("");

/** One decision, with the ids that its sentence names. */
export interface Decided {
  rule: string;
  person: string;
  channel?: string;
  place: string;
  /** The guests in `place` who cannot see `channel`: how many, and the first few. */
  guests?: { count: number; ids: string[] };
  archived?: boolean;
  lacksScope?: string;
}

const isKnown = (rule: string): rule is RuleId => Object.hasOwn(RULES, rule);

const wordsOf = (rule: string): RuleWords =>
  isKnown(rule)
    ? RULE_WORDS[rule]
    : { cause: "rules", why: "another release of readgate decided by a rule that this one lacks" };

/** Whether the rule only told the caller to come back. The audit trail counts that as refused too. */
export const isDelay = (rule: string): boolean => isKnown(rule) && RULES[rule].effect === "retry_later";

export const causeOf = (rule: string): Cause | undefined => wordsOf(rule).cause;

/** The rule's words, made more exact where the facts allow. */
function wordsFor({ rule, channel, guests, archived, lacksScope }: Decided): RuleWords {
  const words = wordsOf(rule);
  if (rule === "guest-in-destination" && guests && guests.count <= MAX_NAMED) {
    const are = guests.count > 1 ? "are guests" : "is a guest";
    const remedy = "{person} can ask in a DM with the bot, or someone can add {guests} to {channel}.";
    const why = `{guests} ${are} in {place} and can't see {channel}`;
    return { why, remedy: channel === DIRECTORY ? words.remedy : remedy };
  }
  if (rule === "guest-in-destination" && guests) {
    return { ...words, why: `{place} has ${guests.count} guests who can't see {channel}, among them {guests}` };
  }
  if (rule === "private-source" && channel?.startsWith("D")) {
    const remedy = "{person} can ask in {place} itself, in a new conversation with the agent.";
    return { why: "the agent has seen a DM, which the people in {place} may not see", remedy };
  }
  if (rule === "not-invited" && archived) {
    const remedy = "Unarchive it and invite the bot, or add a read account.";
    return { why: "{channel} is archived, and archiving removes the bot", remedy };
  }
  if (rule === "not-in-source" && channel === DIRECTORY) {
    return { why: "{person} isn't a full member and may not list the company's people and channels" };
  }
  if (rule === "missing-scope" && lacksScope) {
    const remedy = `Add \`${lacksScope}\` on the app's OAuth & Permissions page in Slack, and reinstall the app.`;
    return { why: `the Slack app lacks the permission \`${lacksScope}\``, remedy };
  }
  return words;
}

/** Such as "#a, #b and #c", or "#a, #b, #c and 4 more". */
function listOf(ids: string[], names: Names): Sentence {
  const named = ids.slice(0, MAX_NAMED).map((id) => ({ id, name: nameIn(names, id) }));
  const all = ids.length > MAX_NAMED ? [...named, `${ids.length - MAX_NAMED} more`] : named;
  return all.flatMap((part, index) => (index === 0 ? [part] : [index === all.length - 1 ? " and " : ", ", part]));
}

/** Puts names in place of each {word} of the template, and begins with a capital unless a person's name comes first. */
export function fill(template: string, ids: Record<string, string | string[] | undefined>, names: Names): Sentence {
  const [first = "", ...rest] = template.split(/\{(\w+)\}/).flatMap((piece, index): Sentence => {
    if (index % 2 === 0) return piece === "" ? [] : [piece];
    const given = piece === "bot" ? BOT : ids[piece];
    return given === undefined ? ["the conversation"] : listOf([given].flat(), names);
  });
  if (typeof first === "string") return [capital(first), ...rest];
  return [USER_ID.test(first.id) ? first : { ...first, name: capital(first.name) }, ...rest];
}

/** The ids whose names `say` needs. */
export const idsIn = ({ person, channel, place, guests }: Decided): (string | undefined)[] => [
  BOT,
  person,
  channel,
  place,
  ...(guests?.ids ?? []),
];

export interface Said {
  sentence: Sentence;
  remedy?: Sentence;
}

/** Why a decision went as it did, and what would change it. `result` is what followed, such as "it wasn't read". */
export function say(decided: Decided, names: Names, result?: string): Said {
  const { why, remedy } = wordsFor(decided);
  const { person, channel, place, guests } = decided;
  const filled = (template: string): Sentence =>
    fill(template, { person, channel, place, guests: guests?.ids.slice(0, MAX_NAMED) }, names);
  return {
    sentence: filled(result ? `${why}, so ${result}.` : `${why}.`),
    remedy: remedy ? filled(remedy) : undefined,
  };
}
