import { expect, test } from "vitest";
import { MAX_RULES_BYTES, readRulesFile } from "../../src/admin/rules-file.js";
import { DEFAULT_RULES, listsConversation } from "../../src/domain/rules.js";

const read = (text: string, encoding: BufferEncoding = "utf8") => readRulesFile(Buffer.from(text, encoding));
const list = (length: number, prefix: string) => JSON.stringify(Array.from({ length }, (_, n) => `${prefix}${n}`));

test.each([
  ["plain", '{"deny": ["#hr", "#équipe-*"]}', "utf8"],
  ["with a byte order mark and CRLF", '\ufeff{\r\n"deny": ["#hr", "#équipe-*"]\r\n}\r\n', "utf8"],
  ["in UTF-16, as PowerShell writes", '\ufeff{"deny": ["#hr", "#équipe-*"]}', "utf16le"],
  ["with names in another case and form", '{"deny": ["#HR", "#E\u0301quipe-*"]}', "utf8"],
  ["with $schema", '{"$schema": "rules.schema.json", "deny": ["#hr", "#équipe-*"]}', "utf8"],
] as const)("a file %s gives its rules, and the defaults for the rest", (_name, text, encoding) => {
  expect(read(text, encoding)).toEqual({ ok: true, value: { ...DEFAULT_RULES, deny: ["#hr", "#équipe-*"] } });
});

test.each([
  ['{\n  "denied": []\n}', "denied", 2, 3, /not a rule.*deny/],
  ['{"trusted_links": ["a.example/?t=xoxb-12-34-ab"]}', "trusted_links[0]", 1, 20, /holds a key or a token/],
  ['{"__proto__": {"files": false}}', "__proto__", 1, 2, /not a rule/],
  ['{\r\n  "files": "no"\r\n}', "files", 2, 3, /true or false/],
  ['{"deny": "#hr"}', "deny", 1, 2, /list/],
  ['{"deny": null}', "deny", 1, 2, /list/],
  ['{"deny": [\n"#hr",\n  "legal"]}', "deny[1]", 3, 3, /#name/],
  ['{"deny": ["#*-private"]}', "deny[0]", 1, 11, /at the end/],
  [`{"confine": ["#${"a".repeat(81)}"]}`, "confine[0]", 1, 14, /80/],
  [`{"deny": ${list(2001, "C")}}`, "deny", 1, 2, /2000/],
  [`{"requesters": ${list(51, "S")}}`, "requesters", 1, 2, /50 user groups/],
  ['{"requesters": ["@pilot"]}', "requesters[0]", 1, 17, /group id/],
  ['{"trusted_links": ["*.example.com"]}', "trusted_links[0]", 1, 20, /no \*/],
  ['{"deny": ["#hr"],\n"deny": []}', "deny", 2, 1, /twice/],
  ['{"deny": ["#hr",\n]}', "", 2, 1, /not valid JSON/],
  ["[]", "", 1, 1, /an object/],
])("problem %# is refused with its place", (text, field, line, column, message) => {
  expect(read(text)).toEqual({ ok: false, error: [{ field, line, column, message: expect.stringMatching(message) }] });
});

test.each([
  ["", /empty/],
  [" ".repeat(MAX_RULES_BYTES + 1), /256 KiB/],
  ["[".repeat(100_000), /not valid JSON/],
])("unusable file %# is refused", (text, message) => {
  expect(read(text)).toMatchObject({ ok: false, error: [{ message: expect.stringMatching(message) }] });
});

test.each([
  [{ id: "C1" }, true],
  [{ id: "C2", name: "HR" }, true],
  [{ id: "C2", name: "hr-team" }, false],
  [{ id: "C2", name: "legal-emea" }, true],
  [{ id: "C2", name: "legal" }, false],
  [{ id: "D2" }, false],
])("a list of channels holds %j: %s", (conversation, listed) => {
  expect(listsConversation(["C1", "#hr", "#legal-*"], conversation)).toBe(listed);
});
