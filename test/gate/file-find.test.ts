import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { findPage } from "../../src/catalog/agent/file/find.js";
import { forwardPage, tailPage } from "../../src/catalog/agent/file/pages.js";
import { ok } from "../../src/domain/result.js";
import { FileCache } from "../../src/gate/runs/file-cache.js";
import { cleanContent } from "../../src/quote/file/clean.js";
import { excerptLines } from "../../src/quote/file/lines.js";
import { cleanText } from "../../src/quote/text.js";
import { cursorIn, fenced } from "../support/server.js";
import { notesOf, pagesOf, REFUSED, range, reading } from "./reads.support.js";

const LOG = `${range(9000)
  .map((n) => `line ${n + 1} of a build that went well so far`)
  .join("\n")}\nERROR Disk Full\n`;

async function withLog(content = LOG) {
  const server = await reading();
  const file = server.data.addFile({ name: "build.log", content });
  const ts = server.data.addMessage("C0SECRET", { user: "U0DANA", files: [file] });
  const args = { channel: "C0SECRET", ts, file };
  return { ...server, args, get: (more = {}) => server.read("slack_file", { ...args, ...more }) };
}

const bodyOf = (text) => fenced(text).slice(1);

describe("tail", () => {
  test("gives the last lines in one call, and pages backwards", async () => {
    const { get } = await withLog();
    const { text } = await get({ tail: 2 });
    expect(bodyOf(text)).toEqual(["  line 9000 of a build that went well so far", "  ERROR Disk Full"]);
    expect(notesOf(text)).toEqual(["Lines 9000-9001 of 9001. Continue with cursor …"]);
    expect(notesOf((await get({ tail: 5, cursor: cursorIn(text) })).text)[0]).toMatch(/^Lines 8995-8999 of 9001/);
  });

  test("keeps the end when more is asked for than fits, and takes a flag", async () => {
    const { get } = await withLog();
    expect(bodyOf((await get({ tail: 9000 })).text).at(-1)).toBe("  ERROR Disk Full");
    expect(bodyOf((await get({ tail: true })).text)).toHaveLength(100);
    expect(bodyOf((await get({ tail: "3", find: "" })).text)).toHaveLength(3);
    expect(bodyOf((await get({ tail: 0 })).text)[0]).toContain("line 1 ");
    expect((await get({ tail: -1 })).text).toBe("tail: expected a number of lines.");
  });
});

describe("find", () => {
  test("gives a lone match with its number and the lines around it, whatever the case", async () => {
    const { get } = await withLog();
    const { text } = await get({ find: "disk full" });
    expect(bodyOf(text)).toHaveLength(13);
    expect(bodyOf(text).slice(-2)).toEqual([
      "  9000: line 9000 of a build that went well so far",
      "  9001: ERROR Disk Full",
    ]);
    expect(notesOf(text)).toEqual(["1 match."]);
  });

  test("pages through many matches, from either end", async () => {
    const { get, read, args } = await withLog();
    const pages = await pagesOf(read, "slack_file", { ...args, find: "00 of|error" });
    expect(pages.map(notesOf)).toEqual([["91 matches, 41 later left out. Continue with cursor …"], ["91 matches."]]);
    expect(pages.flatMap(bodyOf).map((line) => Number.parseInt(line, 10))).toEqual([
      ...range(90).map((n) => 100 * n + 100),
      9001,
    ]);
    const { text } = await get({ find: "00 of", tail: 20 });
    expect([bodyOf(text)[0], notesOf(text)[0]]).toEqual([
      expect.stringMatching(/^ {2}7100: /),
      expect.stringContaining("70 earlier"),
    ]);
  });

  test("takes no pattern, and says when nothing matches", async () => {
    const { get } = await withLog("a.*b (c\nİstanbul don’t cafe\u0301");
    expect(notesOf((await get({ find: "a.*c" })).text)[0]).toMatch(/^No line matches/);
    for (const find of [".*b (", "istanbul DON'T", "café"])
      expect(notesOf((await get({ find })).text)).toEqual(["1 match."]);
    for (const find of ["|", "x".repeat(201)]) expect((await get({ find })).text).toMatch(/^find: expected up to 200/);
  });

  test("shows the stretch of a long line that holds each match", async () => {
    const { get } = await withLog(`${"😀".repeat(50_000)}needle${"x".repeat(50_000)}needle`);
    expect(bodyOf((await get({ find: "needle" })).text)).toEqual([
      `  1: …${"😀".repeat(150)}needle${"x".repeat(694)}…`,
      `  1: …${"x".repeat(300)}needle`,
    ]);
  });

  test("cannot match a secret, or cut one in two", async () => {
    const secret = `ghp_${"Ab3".repeat(12)}`;
    const { get } = await withLog(`needle ${"x".repeat(680)} ${secret}\nlast ${secret}`);
    expect(notesOf((await get({ find: "ghp_Ab3" })).text)[0]).toMatch(/^No line matches/);
    expect((await get({ find: "needle" })).text).not.toContain("ghp_");
    expect(bodyOf((await get({ tail: 1 })).text)).toEqual(["  last [masked: GitHub token]"]);
  });
});

const cleaned = async (text) => (await cleanContent({ kind: "text", text }, {})).text;

test.each([
  [
    "a private key",
    `-----BEGIN RSA PRIVATE KEY-----\n${`${"Ab3/".repeat(16)}\r\n`.repeat(25)}-----END RSA PRIVATE KEY-----`,
  ],
  ["a password on the line after its label", "db password:\nAb3/Ab3/Ab3/"],
])("%s is masked wherever it stands in a long text", async (_kind, secret) => {
  for (const before of [15_980, 15_990, 249_995, 255_987]) {
    const raw = `${"a line.\t\r\n".repeat(before / 10).padEnd(before)}${secret}\n${"[quote b]\n".repeat(3000)}`;
    const text = (await cleaned(raw)).slice(0, Infinity);
    expect([text === cleanText(raw, {}), text.includes("Ab3/")]).toEqual([true, false]);
  }
});

describe("any text", () => {
  const piece = fc.constantFrom("a", "needle", "\n", "\n", "\r\n", " ", "😀", "語", "x".repeat(90));
  // The long start puts the pieces across the edge between two chunks, and between two steps of a search.
  const start = fc.oneof(fc.constant(0), fc.integer({ min: 15_900, max: 16_000 })).map((length) => "y".repeat(length));
  const texts = fc.tuple(start, fc.array(piece, { minLength: 1, maxLength: 40 })).map((all) => all.flat().join(""));
  const check = (holds) =>
    fc.assert(
      fc.asyncProperty(texts, async (raw) => void (await holds(await cleaned(raw), raw))),
      { seed: 14, numRuns: 200 },
    );
  const letters = (text) => text.replace(/\s/g, "");

  async function walk(text, pageAt, maxBytes) {
    const pages = [];
    for (let position = 0; position !== undefined; ) {
      const { parts, next } = await pageAt(position);
      pages.push(parts.map((part) => excerptLines(text, part)).join("\n"));
      if (pages.length > 999) throw new Error("The pages do not end.");
      position = next;
    }
    expect(Math.max(...pages.map((page) => Buffer.byteLength(page)))).toBeLessThanOrEqual(maxBytes + 2);
    return pages;
  }

  test("is paged whole, forwards and backwards, within the size", () =>
    check(async (text, raw) => {
      expect(text.slice(0, text.length)).toBe(cleanText(raw, {}));
      const forwards = await walk(text, (at) => forwardPage(text, at, 100), 100);
      const backwards = await walk(text, (at) => tailPage(text, 3, at, 100), 100);
      expect([letters(forwards.join("")), letters(backwards.reverse().join(""))]).toEqual([letters(raw), letters(raw)]);
    }));

  test.each([undefined, 2])("gives every matching line under its own number, with tail %s", (tail) =>
    check(async (text, raw) => {
      const lines = raw.split(/\r?\n/);
      const pages = await walk(text, (at) => findPage(text, text.sections, { find: "needle", tail }, at, 4000), 4000);
      const numbered = [...pages.join("\n").matchAll(/^ {2}(\d+): …?(.*?)…?$/gm)].map(([, number, line]) => [
        Number(number),
        line,
      ]);
      for (const [number, line] of numbered) expect(lines[number - 1]).toContain(line);
      const matching = (all) => new Set(all.filter(([, line]) => line.includes("needle")).map(([number]) => number));
      expect(matching(numbered)).toEqual(matching(lines.map((line, at) => [at + 1, line])));
    }),
  );
});

describe("a run's files", () => {
  test("are downloaded once, also by calls that arrive together, and again by another run", async () => {
    const { get, open, args, calls } = await withLog();
    const [first] = await Promise.all([get(), get({ tail: 1 }), get({ find: "error" })]);
    await get({ cursor: cursorIn(first.text) });
    expect([calls("download").length, calls("files.info").length]).toEqual([1, 4]);
    await (await open({ scope: "workspace" })).read("slack_file", args);
    expect(calls("download")).toHaveLength(2);
  });

  test.each([
    ["the requester leaves", ({ data }) => data.leave("C0SECRET", "U0DANA"), REFUSED],
    ["the file is deleted", ({ data, args }) => data.deleteFile(args.file), { error: "not_found" }],
    ["the file is unshared", ({ data, args }) => data.file(args.file).shares.clear(), { error: "not_found" }],
  ])("are withheld once %s", async (_case, change, outcome) => {
    const server = await withLog();
    const cursor = cursorIn((await server.get()).text);
    change(server);
    expect(await server.get({ cursor })).toMatchObject(outcome);
  });

  test("are fetched again after an edit or a failed download", async () => {
    const { get, data, args, sandbox } = await withLog("Hello");
    const restore = sandbox.inject({ method: "download", status: 503 });
    expect((await get()).error).toBe("retry_later");
    restore();
    expect(bodyOf((await get()).text)).toEqual(["  Hello"]);
    data.editFile(args.file, "Jello");
    expect(bodyOf((await get()).text)).toEqual(["  Jello"]);
  });

  test("are forgotten when the run ends, or when memory is short", async () => {
    const cache = new FileCache(() => 0, 25_000);
    const loads = [];
    const get = (id, name, expiresAtMs = 60_000) =>
      cache.get({ id, expiresAtMs }, name, async () => {
        loads.push(name);
        return ok({ digest: "", content: { kind: "text", text: { byteLength: 10_000 } } });
      });
    for (const name of ["a", "b", "a", "c", "a", "b"]) await get("one", name);
    expect(loads.splice(0)).toEqual(["a", "b", "c", "b"]);

    const loading = get("one", "d");
    cache.forget("one");
    await loading;
    for (const name of ["b", "d"]) await get("one", name);
    expect(loads.splice(0)).toEqual(["d", "b", "d"]);

    await get("two", "e", 1);
    await new Promise((resolve) => setTimeout(resolve, 20));
    await get("two", "e", 1);
    expect(loads).toEqual(["e", "e"]);
  });
});
