import { RULE_WORDS } from "../src/admin/rule-words.js";
import { RULES, type Rule, type RuleId } from "../src/policy/rules.js";

const EFFECTS: Record<Rule["effect"], string> = {
  allowed: "**allowed**",
  refused: "refused",
  out_of_scope: "`out_of_scope`",
  run_ended: "`run_ended`",
  retry_later: "later",
};

/** What stands in the manual where `explain` and the console put a name. */
const BLANKS: Record<string, string> = {
  person: "the requester",
  channel: "the source",
  place: "the destination",
  bot: "@bot",
};

const sentenceOf = (template: string): string =>
  template
    .replace(/\{(\w+)\}/g, (_, blank: string) => BLANKS[blank] ?? blank)
    .replace(/(?<=^|\. )(?!readgate)[a-z]/g, (letter) => letter.toUpperCase());

function row([id, { effect }]: [string, Rule]): string {
  const { why, remedy = "" } = RULE_WORDS[id as RuleId];
  return `| \`${id}\` | ${EFFECTS[effect]} | ${sentenceOf(why)}. | ${sentenceOf(remedy)} |`;
}

/** docs/decisions.md. */
export const ruleReference = (): string =>
  [
    "# Decisions",
    "",
    "<!-- Made from src/policy/rules.ts and src/admin/rule-words.ts by `npm run generate`. -->",
    "",
    "Every rule that `explain` and the audit trail can name. Those on the requester, the source and the destination are",
    "tried in this order, and the first that matches decides. [The glossary](concepts.md#words) explains the words, and",
    "[the policy](policy.md) has the exact conditions. With a [read account](setup.md), the bot need not be in a source that",
    "the account can read, unless that source is the run's origin.",
    "",
    "| Rule | Result | Why | Remedy |",
    "| --- | --- | --- | --- |",
    ...Object.entries(RULES).map(row),
    "",
  ].join("\n");
