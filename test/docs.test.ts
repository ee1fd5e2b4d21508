import { existsSync, readdirSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { expect, test } from "vitest";
import { readSettings } from "../src/app/settings.js";
import { declaredCommands } from "../tools/command-reference.js";

const read = (path: string) => readFileSync(path, "utf8");
const PAGES = [
  "README.md",
  "SECURITY.md",
  "CHANGELOG.md",
  "examples/slack-bot/README.md",
  ...readdirSync("docs", { recursive: true })
    .filter((name) => name.endsWith(".md"))
    .map((name) => `docs/${name}`),
];

const anchorsOf = (page: string) =>
  [...read(page).matchAll(/^#+ (.*)/gm)].map(([, title]) =>
    title
      .toLowerCase()
      .replace(/[^\w -]/g, "")
      .replaceAll(" ", "-"),
  );

test.each(PAGES)("the links of %s lead somewhere", (page) => {
  const prose = read(page).replace(/```.*?```|`[^`\n]*`/gs, "");
  const broken = [...prose.matchAll(/\]\((?!https?:)([^)#]*)#?([^)]*)\)/g)].filter(([, path, anchor]) => {
    const target = path ? join(dirname(page), path) : page;
    return !existsSync(target) || (anchor && !anchorsOf(target).includes(anchor));
  });
  expect(broken.map(([link]) => link)).toEqual([]);
});

// The changelog may name what is gone.
test.each(PAGES.filter((page) => page !== "CHANGELOG.md"))(
  "the commands, flags and npm scripts that %s shows exist",
  async (page) => {
    const program = await declaredCommands();
    const code = read(page).match(/```(?:sh|console)\n.*?```|(?<!`)`[^`\n]+`/gs) ?? [];
    const unknown = [];
    for (const [line, rest] of code.join("\n").matchAll(/(?<=^|^\$ |^ +|`)readgate ([a-z][^`|#\n]*)/gm)) {
      const words = rest.split(" ");
      const top = program.commands.find((command) => command.name() === words[0]);
      const command = top?.commands.find((inner) => inner.name() === words[1]) ?? top;
      const known = ["--env-file", "--help", ...(command?.options.map(({ long }) => long) ?? [])];
      if (!command || words.some((word) => word.startsWith("--") && !known.includes(word))) unknown.push(line);
    }
    if (!page.startsWith("examples/")) {
      const { scripts } = JSON.parse(read("package.json"));
      for (const [line, name] of code.join("\n").matchAll(/npm run (\w+(?::\w+)*)(?![\w:])/g))
        if (!scripts[name]) unknown.push(line);
    }
    expect(unknown).toEqual([]);
  },
);

test("the defaults that the manual gives are those of an unset variable", () => {
  const rows = [...read("docs/settings.md").matchAll(/^\| `(\w+)` +\| `(\S+)` +\|/gm)];
  expect(rows.length).toBeGreaterThan(8);
  const required = { SLACK_BOT_TOKEN: "xoxb-test" };
  const defaults = Object.fromEntries(rows.map(([, name, value]) => [name, value]));
  expect(readSettings({ ...required, ...defaults })).toEqual(readSettings(required));
});

test("each guarantee names a test that exists", () => {
  const rows = [...read("SECURITY.md").matchAll(/\| `(\S+\.test\.ts)` +\| (.*?) +\|/g)];
  expect(rows.length).toBeGreaterThan(20);
  expect(rows.filter(([, file, name]) => !read(`test/${file}`).includes(name)).map(([row]) => row)).toEqual([]);
});
