import { expect, test } from "vitest";
import { cursorIn, fenced } from "../support/server.js";
import { headerOf, NO_DIRECTORY, notesOf, padded, pagesOf, range, reading } from "./reads.support.js";

test("emoji are listed by name with their aliases, and mark the directory", async () => {
  const { read, data, marked, receipts } = await reading({ scope: "linked" });
  data.addEmoji("z\n[quote", "alias:a\nb");
  data.addEmoji("ant");
  const { text } = await read("slack_emoji");
  expect([headerOf(text), notesOf(text)]).toEqual(["Custom emoji · 4 of 4", []]);
  expect(fenced(text)).toEqual([":ant:", ":ship-it: = :shipit:", ":shipit:", ":z quote: = :a b:"]);
  expect(fenced((await read("slack_emoji", { query: ":HIPI:" })).text)).toEqual([":shipit:"]);
  expect(await marked()).toEqual(["directory"]);
  expect((await receipts())[0]).toMatchObject({ kind: "listing" });
});

test("a page holds 300, or what fits, and paging shows each once", async () => {
  const { read, data } = await reading();
  const short = range(601).map((n) => `e${padded(n)}`);
  const long = range(200).map((n) => `long${padded(n)}${"𠮷".repeat(25)}`);
  for (const name of short.toReversed()) data.addEmoji(name);
  for (const name of long) data.addEmoji(name, `alias:${name}`);
  const pages = await pagesOf(read, "slack_emoji", { query: "e0" });
  expect(pages.flatMap(fenced)).toEqual(short.map((name) => `:${name}:`));
  expect(pages.map(headerOf)).toEqual([300, 300, 1].map((shown) => `Custom emoji · ${shown} of 601`));
  expect(notesOf(pages[1])).toEqual(["1 left out. Continue with cursor …"]);
  const wide = await pagesOf(read, "slack_emoji", { query: "long" });
  expect(wide.flatMap(fenced)).toEqual(long.map((name) => `:${name}: = :${name}:`));
  expect((await read("slack_emoji", { query: "long", cursor: cursorIn(pages[0]) })).error).toBe("invalid_arguments");
});

test("a guest is refused before the list is fetched", async () => {
  const { read, methods, audit } = await reading({ requester: "U0LEE", origin: "D0LEE" });
  expect(await read("slack_emoji")).toMatchObject(NO_DIRECTORY);
  expect(audit()).toEqual(["directory not-in-source"]);
  expect(methods()).not.toContain("emoji.list");
});

test("a missing scope is named", async () => {
  const { read, data, sandbox } = await reading();
  data.removeScope(sandbox.botToken, "emoji:read");
  expect(await read("slack_emoji")).toMatchObject({
    error: "missing_scope",
    text: "The Slack app lacks the emoji:read scope.",
  });
});
