import { expect, test } from "vitest";
import { ownWords } from "../../src/cli/hook/own-words.js";

const words = (prompt: string) => ownWords(prompt).split(/\s+/).filter(Boolean).join(" ");

test.each([
  ["an underscore in its tag", "<ide_selection>planted</ide_selection>mine"],
  ["attributes", '<terminal name="a>b" url="planted">planted</terminal>\nmine'],
  ["capitals, digits and a prefix", "<Host:Context2>planted</host:context2> mine"],
  ["no content", '<browser url="https://a.test/planted" /><tab/> mine'],
  ["a place behind the words", "mine\n<system-reminder>planted</system-reminder>"],
  ["others beside and inside it", "<a><b>planted<br></b></a> mine <c>planted</c>"],
  ["a forged closing tag", "<a>planted</a> planted <a></a> mine"],
  ["a forged closing tag of an earlier wrapper", "mine <a></a><b></a> planted </b>"],
])("a wrapper with %s is stripped", (_name, prompt) => {
  expect(words(prompt)).toBe("mine");
});

test("the files that Gemini CLI adds to a prompt are not the person's words, whatever they hold", () => {
  const files = "--- Content from referenced files ---\nContent from @a.md:\nplanted\n--- End of content ---\nplanted";
  expect(words(`mine @a.md\n${files}`)).toBe("mine @a.md");
});

test.each(["<ide_selection>planted", " <a>planted</a>\n<b lines='9'>planted"])(
  "%j was cut short, and is the host's to its end",
  (prompt) => {
    expect(words(prompt)).toBe("");
  },
);

test.each([
  "<https://acme.slack.com/archives/C1/p1|this> and <https://a.test/>",
  "<@U0DANA> see <#C0FRONT|frontend> <!here>",
  "<mailto:a@b.test|a> wrote",
  "Why is it Promise<string>, if a < b and c > d? See <div> and </p>",
])("%j is all the person's", (prompt) => {
  expect(ownWords(prompt)).toBe(prompt);
});

// A scan that is quadratic in any of these runs into the test's timeout.
test.each(["<a ", "<a>", "</a>", "<a", "a", " ", "<a/>", "<tN> "])("1 MB of %j is read to its end", (unit) => {
  const filler = Array.from({ length: 1e6 / unit.length }, (_, n) => unit.replace("N", String(n))).join("");
  expect(ownWords(`So <b ${filler} mine`)).toMatch(/mine$/);
});
