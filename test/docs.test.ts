import { existsSync, readdirSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { expect, test } from "vitest";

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

test("each guarantee names a test that exists", () => {
  const rows = [...read("SECURITY.md").matchAll(/\| `(\S+\.test\.ts)` +\| (.*?) +\|/g)];
  expect(rows.length).toBeGreaterThan(20);
  expect(rows.filter(([, file, name]) => !read(`test/${file}`).includes(name)).map(([row]) => row)).toEqual([]);
});
