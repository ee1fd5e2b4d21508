// The exact edges of the three ways in which a link is known: it is a permalink, it is trusted, or it was written.
import { describe, expect, test } from "vitest";
import { checkLinks, permalinksRead, trustedBy, writtenUrlHashes } from "../../src/gate/publication/known-links.js";
import { findLinks } from "../../src/slack/links.js";

describe("a permalink", () => {
  const [PARENT, REPLY, LINKED, UNREAD] = [1, 2, 3, 4].map((n) => `1789440000.00010${n}`);
  const site = { url: "https://acme.slack.com/", teamId: "T0ACME", linkHosts: [] };
  const workspace = { findLinks: (text) => findLinks(text, site) };
  const receipts = async () => [
    { source: "C0READ", thread: PARENT, message: LINKED, items: { [REPLY]: "digest" } },
    { source: "C0READ", items: {} },
  ];
  const link = (ts, channel = "C0READ") => `https://acme.slack.com/archives/${channel}/p${ts.replace(".", "")}`;
  const known = async (urls, load = receipts) => [...(await permalinksRead(urls, "C0HERE", workspace, load))];
  const HERE = "https://acme.slack.com/archives/C0HERE";

  test.each([
    ...[PARENT, REPLY, LINKED].map((ts) => link(ts)),
    `${link(REPLY)}?thread_ts=${PARENT}&amp;cid=C0READ`,
    `https://app.slack.com/client/T0ACME/C0READ/thread/C0READ-${PARENT}`,
  ])("is known beside one to the origin: %s", async (url) => {
    expect(await known([HERE, url])).toEqual([HERE, url]);
  });

  test.each([
    link(UNREAD),
    link(PARENT, "C0OTHER"),
    `${link(REPLY)}?thread_ts=${UNREAD}`,
    `${link(UNREAD)}?thread_ts=${PARENT}`,
    `${link(PARENT)}?secret`,
    `${HERE}?secret`,
    "https://acme.slack.com/archives/C0READ",
    "https://other.example/archives/C0HERE",
  ])("is not known: %s", async (url) => {
    expect(await known([url])).toEqual([]);
  });

  test("to the origin needs no receipt to be loaded", async () => {
    const urls = [HERE, link(UNREAD, "C0HERE")];
    expect(await known([...urls, "https://a.example"], () => Promise.reject(new Error("Loaded.")))).toEqual(urls);
  });
});

describe("a trusted link", () => {
  test.each([
    ["a.example", "https://a.example"],
    ["a.example", "HTTP://A.example/x?y=1&amp;z#top"],
    ["a.example:8443", "https://a.example:8443/x"],
    ["http://a.example", "http://a.example/x"],
    ["https://a.example", "a.example/x"],
    ["https://a.example/x/", "https://a.example/x"],
    ["https://a.example/x/y", "https://a.example/x/y/z"],
    ["https://a.example/x", "https://a.example/x?next=/../y"],
    ["https://a.example/x", "https://a.example/x/.well-known"],
    ["https://a.example/x?a=1&b=", "https://a.example/x?a=1&amp;b=2"],
  ])("%s covers %s", (entry, link) => {
    expect(trustedBy(["not an address", "b.example", entry])(link)).toBe(true);
  });

  test.each([
    ["a.example", "https://b.example"],
    ["a.example", "https://a.example:8443"],
    ["a.example", "https://b.example@a.example"],
    ["a.example", "https://a.example/x[1]"],
    ["HTTPS://a.example", "HTTP://a.example"],
    ["a.example/x", "https://a.example/y"],
    ["a.example/x", "https://a.example/y/x"],
    ["a.example/x", "https://a.example/x-evil/y"],
    ["a.example/x", "https://a.example/x/../y"],
    ["a.example/x", "https://a.example/x/y/%2E%2e/%2e./z"],
    ["a.example/x", "https://a.example/x?to=https://b.example"],
  ])("%s does not cover %s", (entry, link) => {
    expect(trustedBy([entry])(link)).toBe(false);
  });
});

describe("a written URL", () => {
  async function check(written, answer) {
    const [hashes, asked] = [new Set(writtenUrlHashes(written)), []];
    const readAmong = async (urls) => {
      asked.push(...urls);
      return new Set();
    };
    const { unknownLinks } = await checkLinks(answer, { knownAmong: async () => hashes, readAmong, trustedLinks: [] });
    return { unknownLinks, asked };
  }

  test.each([
    ["http://a.example/x", "https://a.example/x/"],
    ["ana@a.example", "mailto:ana@a.example"],
    ["https://A.Example/X", "https://a.example/X"],
    ["Wiki.Example.com/X", "https://wiki.example.com/X"],
    ["One line\nhttp://intranet/x\nhttp://intranet/y", "http://intranet/x http://intranet/y"],
    ["http://a.example/x,http://b.example/y", "http://a.example/x http://b.example/y"],
    ["https://a.example/x|www.b.example/y|z", "https://a.example/x https://www.b.example/y"],
    ["https://a.example/x;y", "https://a.example/x"],
    ["https://a.example/x?a&amp;b", "https://a.example/x?a&b"],
  ])("%j makes %s known, with no look at the receipts", async (written, answer) => {
    expect(await check(written, answer)).toEqual({ unknownLinks: [], asked: [] });
  });

  test.each([
    ["https://a.example/X", "https://a.example/x"],
    ["https://a.example/xy", "https://a.example/x/y"],
    ["https://a.example/x?ab", "https://a.example/x?a&amp;b"],
    ["www.a.example/?to=b.example", "https://www.a.example/?to=https://b.example"],
    ["https://a.example/x|b.example/www.y", "https://b.example/www.y"],
  ])("%j does not make %s known", async (written, answer) => {
    expect(await check(written, answer)).toEqual({ unknownLinks: [answer], asked: expect.arrayContaining([answer]) });
  });
});
