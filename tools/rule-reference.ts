import { RULES, type Rule } from "../src/policy/rules.js";

const EFFECTS: Record<Rule["effect"], string> = {
  allowed: "**allowed**",
  refused: "refused",
  out_of_scope: "`out_of_scope`",
  run_ended: "`run_ended`",
  retry_later: "later",
};

const row = ([id, { effect, reason, remedy = "" }]: [string, Rule]): string =>
  `| \`${id}\` | ${EFFECTS[effect]} | ${reason} | ${remedy} |`;

/** docs/decisions.md. */
export const ruleReference = (): string =>
  [
    "# Decisions",
    "",
    "<!-- Made from src/policy/rules.ts by `npm run generate`. -->",
    "",
    "Every rule that `explain` and the audit trail can name. Those on the requester, the source and the destination are",
    "tried in this order, and the first that matches decides. [The glossary](concepts.md#words) explains the words.",
    "",
    "| Rule | Result | When | Remedy |",
    "| --- | --- | --- | --- |",
    ...Object.entries(RULES).map(row),
    "",
  ].join("\n");
