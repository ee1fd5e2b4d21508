import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { CONVERSATION_ID, TS } from "../../src/domain/facts.js";
import { findLinks, permalink } from "../../src/slack/links.js";

const site = {
  url: "https://acme.slack.com/",
  teamId: "T1",
  enterpriseId: "E1",
  linkHosts: ["Acme-Org.enterprise.slack.com"],
};
const HOME = "https://acme.slack.com";
const PATH = "/archives/C1/p1700000000000100";
const A = HOME + PATH;
const B = `${HOME}/archives/C2/p1700000000000200?thread_ts=1690000000.000001&cid=C2`;

const message = { kind: "message", conversation: "C1", message: "1700000000.000100" };
const reply = { ...message, thread: "1690000000.000001" };
const channel = { kind: "channel", conversation: "C1" };
const file = { kind: "file", file: "F1" };
const urls = (text) => findLinks(text, site).map((link) => link.url);

describe("forms", () => {
  test.each([
    [A, message],
    [`${A}/`, message],
    [`${A}?thread_ts=1690000000.000001&cid=C1`, reply],
    [`${A}?cid=C9&thread_ts=1690000000.000001`, reply],
    [`${A}?thread_ts=1700000000.000100`, message],
    [`${A}?thread_ts=soon`, message],
    [`HTTP://ACME.SLACK.COM${PATH}`, message],
    [`${HOME}/archives/C1/p135854651500008`, { ...message, message: "1358546515.000008" }],
    [`https://acme-org.enterprise.slack.com${PATH}`, message],
    [`https://acme-org.enterprise.slack.com/team/T7${PATH}`, message],
    [`https://slack.com${PATH}`, message],
    [`${HOME}/?redir=${encodeURIComponent(`${PATH}?thread_ts=1690000000.000001`)}`, reply],
    ["https://app.slack.com/client/T1/C1/thread/C1-1700000000.000100", message],
    ["https://app.slack.com/client/E1/C9/thread/C1-1700000000.000100", message],
    ["https://app.slack.com/client/T1/C1", channel],
    [`${HOME}/archives/C1`, channel],
    [`${HOME}/files/U1/F1/plan.pdf`, file],
    [`${HOME}/files/U1/F1/archives`, file],
    [`${HOME}/docs/T1/F1`, file],
    ["https://app.slack.com/lists/T1/F1?record_id=Rec1", file],
  ])("%s resolves bare, wrapped and in Markdown", (url, target) => {
    const escaped = url.replaceAll("&", "&amp;");
    for (const text of [url, escaped, `<${escaped}>`, `<${escaped}|this one>`, `[this](${url})`, `[this](<${url}>)`]) {
      expect(findLinks(text, site)).toStrictEqual([{ ...target, url, index: text.search(/http/i) }]);
    }
  });

  test("a GovSlack workspace has its own common hosts", () => {
    const gov = { ...site, url: "https://acme.slack-gov.com/" };
    const text = ["acme.slack-gov.com", "slack-gov.com", "slack.com"].map((host) => `https://${host}${PATH}`);
    expect(findLinks(text.join(" "), gov).map((link) => link.url)).toEqual(text.slice(0, 2));
  });

  test("a channel mention is a link to that channel", () => {
    expect(findLinks("in <#C1|general>, <#C1> and <#nope|x>", site)).toEqual(
      [3, 18].map((index) => ({ ...channel, url: `${HOME}/archives/C1`, index })),
    );
  });
});

describe("surroundings", () => {
  test.each([
    ...["(%)", "%.", "%, and", "%?", "%!", "%...", "%: look", '"%"', "'%'", "%'s", "*%*", "_%_", "~%~", "`%`"],
    ...["[%]", "{%}", "&lt;%&gt;", "これ%を見て", "「%」。", "见%，谢谢", "%🙂", "link=%", "[x](% 'title')"],
  ])("%s keeps the link whole and the prose out", (frame) => {
    for (const url of [A, B, `${HOME}/archives/C1`]) expect(urls(frame.replace("%", url))).toEqual([url]);
  });

  test("a sentence that starts straight after a link is no part of it", () => {
    expect(urls(`${A}.Then ${HOME}/archives/C1.Next`)).toEqual([A, `${HOME}/archives/C1`]);
  });

  test.each(["", ",", ";", "、", "と", "|", ")(", "\n"])(
    "links joined by %j come in order, with duplicates",
    (glue) => {
      expect(urls([A, B, A].join(glue))).toEqual([A, B, A]);
    },
  );

  test("links that Slack wrapped as one are told apart", () => {
    expect(urls(`<${A}と${B}>`)).toEqual([A, B]);
  });

  test.each([
    `https://other.example/a,${A}`,
    `https://other.example/?q=1、${A}`,
    `[a](https://other.example/?q=1)[b](${A})`,
    `<https://other.example/?q=1><${A}>`,
  ])("another site's link does not swallow ours in %s", (text) => {
    expect(urls(text)).toEqual([A]);
  });

  test.each([`<${A}|${B}>`, `[${B}](${A})`, `<${A}|see ${B} now>`, `https://other.example[${B}](${A})`])(
    "a label never picks the target in %s",
    (text) => expect(urls(text)).toEqual([A]),
  );
});

test.each([
  `https://other.example${PATH}`,
  `https://other.slack.com${PATH}`,
  `https://other.enterprise.slack.com${PATH}`,
  `https://acme.slack.com.other.example${PATH}`,
  `https://notacme.slack.com${PATH}`,
  `https://аcme.slack.com${PATH}`,
  `https://acme.slack.com:8443${PATH}`,
  `https://acme.slack.com@other.example${PATH}`,
  `https://someone@acme.slack.com${PATH}`,
  `https://other.example\\@acme.slack.com${PATH}`,
  `ftp://acme.slack.com${PATH}`,
  `https://other.example/?next=${A}`,
  `https://other.example/?next=(a),${A}`,
  `https://other.example/#${A}`,
  `https://other.example/web/2026/${A}`,
  `other.example/?next=${A}`,
  `${HOME}/?redir=${encodeURIComponent(`//other.example${PATH}`)}`,
  "https://app.slack.com/client/T2/C1",
  `https://app.slack.com/client/T2${PATH}`,
  "https://app.slack.com/docs/T2/F1",
  "https://app.slack.com/client/T1/C1/thread/C1",
  `${HOME}/archives/C1/p17`,
  `${A}99`,
  `${HOME}/archives/general`,
  `${HOME}/team/U1`,
])("%s is left alone", (url) => {
  expect(urls(`${url} <${url}> <${url}|label> [label](${url})`)).toEqual([]);
});

test.each([`<https://other.example|${A}>`, `[${A}](https://other.example)`, `<mailto:a@b.example|${A}>`, `<@U1|${A}>`])(
  "the label in %s is left alone",
  (text) => expect(urls(text)).toEqual([]),
);

test("a URL past 4,000 characters is left alone", () => {
  const longest = `${A}?x=`.padEnd(4000, "x");
  expect(urls(`<${longest}> <${longest}x> ${longest}x`)).toEqual([longest]);
});

test("a permalink carries thread_ts only for a reply", () => {
  const id = "1700000000.000100";
  expect(permalink(site, "C1")).toBe(`${HOME}/archives/C1`);
  expect(permalink(site, "C1", { id })).toBe(A);
  expect(permalink(site, "C1", { id, thread: id })).toBe(A);
  expect(permalink(site, "C2", { id: "1700000000.000200", thread: "1690000000.000001" })).toBe(B);
});

describe("properties", () => {
  const seeded = { seed: 1, numRuns: 500 };
  const ts = fc.stringMatching(/^[1-9]\d{9}\.\d{6}$/);
  const PIECES = [A, B, HOME, PATH, "https://", "<#C1", "/?redir=", "&amp;", "](", "\ud800", ..."<>|[]()?#=@%/\\. と"];

  test("a permalink resolves to its own message in any prose", () => {
    const prose = fc.string({ unit: fc.constantFrom(..."会議は、。「」שלום 🙂\n") });
    const conversations = fc.stringMatching(/^[CGD][A-Z0-9]{1,12}$/);
    fc.assert(
      fc.property(conversations, ts, ts, prose, prose, (conversation, id, thread, before, after) => {
        fc.pre(id !== thread);
        const url = permalink(site, conversation, { id, thread });
        expect(findLinks(before + url + after, site)).toEqual([
          { kind: "message", conversation, message: id, thread, url, index: before.length },
        ]);
      }),
      seeded,
    );
  });

  test("any text gives only well-formed links of ours, in order", () => {
    const unit = fc.oneof(fc.constantFrom(...PIECES), fc.string({ unit: "binary", maxLength: 2 }));
    fc.assert(
      fc.property(fc.string({ unit, maxLength: 30, size: "max" }), (text) => {
        let previous = -1;
        for (const link of findLinks(text, site)) {
          expect(link.index).toBeGreaterThan(previous);
          previous = link.index;
          expect(text.slice(link.index)).toMatch(/^(https|<#)/);
          expect(new URL(link.url).host).toBe("acme.slack.com");
          expect(link.conversation).toMatch(CONVERSATION_ID);
          if (link.kind === "message") expect(link.message).toMatch(TS);
        }
      }),
      seeded,
    );
  });

  // At this size a linear scan takes well under a second, and a quadratic one outlasts the test's timeout.
  test.each(["<", "[", "<a:", "<a:|", "[a](", "(", ".", "?", "/", "/archives/", "https://", "&amp;", "?a=", "1"])(
    "2 MB of %j is scanned to its end",
    (unit) => {
      const filler = unit.repeat(2_000_000 / unit.length);
      expect(urls(`https://other.example/${filler}x ${filler} ${A}`)).toEqual([A]);
    },
  );
});
