import { legacyHookDecode } from "@exodus/bytes/encoding-lite.js";
import { type MemberNode, parse, type ValueNode } from "@humanwhocodes/momoa";
import type * as z from "zod";
import { fail, ok, type Result } from "../domain/result.js";
import { DEFAULT_RULES, type ManagerRules } from "../domain/rules.js";
import { RulesDocument } from "../domain/rules-schema.js";
import { holdsCredential } from "./input.js";

export const MAX_RULES_BYTES = 256 * 1024;
const MAX_SHOWN_LENGTH = 40;

const KINDS: Record<string, string> = {
  object: 'an object, such as {"deny": ["#hr"]}',
  array: "a list in square brackets",
  string: "text in double quotes",
  boolean: "true or false, without quotes",
};

/** What is wrong with the rules. */
interface Problem {
  /** Such as `deny[2]`. Empty for the whole document. */
  field: string;
  message: string;
  /** Where it stands in a file, from 1. */
  line?: number;
  column?: number;
}

type CheckedRules = Result<ManagerRules, Problem[]>;
type Located = Problem & { path: PropertyKey[] };

function at(path: PropertyKey[], message: string): Located {
  const steps = path.map((step) => (typeof step === "number" ? `[${step}]` : String(step).slice(0, MAX_SHOWN_LENGTH)));
  return { path, field: steps.join(""), message };
}

function problemsOf(issue: z.core.$ZodIssue): Located[] {
  if (issue.code === "unrecognized_keys") {
    return issue.keys.map((key) => at([key], `not a rule. The rules are ${Object.keys(DEFAULT_RULES).join(", ")}`));
  }
  return [at(issue.path, issue.code === "invalid_type" ? `expected ${KINDS[issue.expected]}` : issue.message)];
}

/** The rules are stored for good and shown in the console, and a pasted URL can carry a token. */
const credentialsIn = ({ trusted_links: links }: ManagerRules): Located[] =>
  links.flatMap((link, index) =>
    holdsCredential(link) ? at(["trusted_links", index], "it holds a key or a token, which must not be stored") : [],
  );

function check(document: unknown, locate: (path: PropertyKey[]) => object): CheckedRules {
  const parsed = RulesDocument.safeParse(document);
  const problems = parsed.success ? credentialsIn(parsed.data) : parsed.error.issues.flatMap(problemsOf);
  if (parsed.success && problems.length === 0) return ok(parsed.data);
  return fail(problems.map(({ path, ...found }) => ({ ...found, ...locate(path) })));
}

/** Checks rules that came from a form. Fields that are left out take their defaults. */
export const checkRules = (document: unknown): CheckedRules => check(document, () => ({}));

const nameOf = ({ name }: MemberNode): string => (name.type === "String" ? name.value : name.name);
const startOf = ({ loc }: ValueNode | MemberNode): object => ({ line: loc.start.line, column: loc.start.column });

/** Checks a file's rules. Each problem has its place in the file. */
export function readRulesFile(bytes: Uint8Array): CheckedRules {
  const unusable = (message: string): CheckedRules => fail([{ field: "", message }]);
  if (bytes.length > MAX_RULES_BYTES) return unusable(`the file is larger than ${MAX_RULES_BYTES / 1024} KiB`);
  const text = legacyHookDecode(bytes, "utf-8");
  if (text.trim() === "") return unusable("the file is empty. For no rules at all, write {}");
  let root: ValueNode;
  let document: unknown;
  try {
    // The tree knows where each value stands, and which fields are repeated. `JSON.parse` has the last word on the form.
    root = parse(text).body;
    document = JSON.parse(text);
  } catch (cause) {
    const { line, column } = cause as Pick<Problem, "line" | "column">;
    const message =
      "not valid JSON. Use double quotes, commas between entries but none after the last, and no comments or code fence";
    return fail([{ field: "", message, line, column }]);
  }

  const members = new Map<PropertyKey | undefined, MemberNode>();
  for (const member of root.type === "Object" ? root.members : []) {
    const name = nameOf(member);
    // JSON keeps only the last of two, which would drop a rule in silence.
    if (members.has(name)) {
      const field = name.slice(0, MAX_SHOWN_LENGTH);
      return fail([{ field, message: "given twice. Keep one, with all its entries", ...startOf(member) }]);
    }
    members.set(name, member);
  }
  return check(document, ([name, index]) => {
    const member = members.get(name);
    const element = member?.value.type === "Array" ? member.value.elements[Number(index)] : undefined;
    return startOf(element?.value ?? member ?? root);
  });
}
