import { expect, test } from "vitest";
import { outOfScope, refused, runEnded } from "../../src/domain/failure.js";
import { writtenUrlHashes } from "../../src/gate/publication/known-links.js";
import { Ledger } from "../../src/gate/runs/ledger.js";

const RUN = { id: "run_1", task: "t", requester: "ANA", host: "bot" };
const TRAITS = { kind: "channel", private: true, shared: false };
const ALLOWED = { allow: true, rule: "direct", source: { id: "C1", name: "layoffs", ...TRAITS }, facts: { a: 1 } };
const NO = { allow: false, rule: "private-source" };

/** A ledger that began at 100 ms, and is used at 107 ms. */
function opened(record = async () => {}) {
  const [written, observed] = [[], []];
  let nowMs = 100;
  const store = { record: (_run, rows) => record(written.push(rows)) };
  const context = { now: () => nowMs, store, observer: { decision: (entry) => observed.push(entry) } };
  const ledger = new Ledger(context, RUN, "slack_thread", "C0HERE");
  nowMs = 107;
  return { ledger, written, observed, committed: () => ledger.commit().then(() => written.at(-1)) };
}

test("a caller is told a refusal's effect and the words that it allows, and never its rule", () => {
  const told = (change) => opened().ledger.refuse("C1", { ...NO, ...change });
  expect([told({}), told({ rule: "out-of-scope" }), told({ rule: "run-expired" })]).toEqual([
    refused(),
    outOfScope(),
    runEnded(),
  ]);
  expect(told({ says: "Ask in a DM." }).error).toEqual({ code: "refused", message: "Ask in a DM." });
  expect(told({ says: "Busy.", retryAfterSeconds: 7 }).error.message).toBe("Busy. Try again in 7 s.");
});

test("a refusal is audited under the destination that decided it, or else the call's own", async () => {
  const { ledger, committed } = opened();
  ledger.refuse("C1", NO);
  ledger.refuse("C1", { ...NO, destination: "external" });
  const row = { atMs: 100, durationMs: 7, run: "run_1", task: "t", requester: "ANA", host: "bot", messages: 0 };
  const refusal = { ...row, tool: "slack_thread", source: "C1", outcome: "refused", rule: "private-source" };
  expect((await committed()).audit).toEqual([
    { ...refusal, destination: "C0HERE" },
    { ...refusal, destination: "external" },
  ]);
});

test.each([
  ["thread", 2],
  ["file", 0],
])(
  "the audit row of a %s's receipt counts %i messages, and neither holds the source's name",
  async (kind, messages) => {
    const { ledger, committed } = opened();
    const draft = { kind, items: { a: "1", b: "2" } };
    const id = ledger.addReceipt(ALLOWED, draft);
    const { receipts, audit } = await committed();
    expect(id).toMatch(/^rcpt_\w+$/);
    expect(receipts).toEqual([
      { ...draft, id, run: "run_1", atMs: 107, source: "C1", traits: TRAITS, requester: "ANA" },
    ]);
    expect(audit).toMatchObject([
      { outcome: "allowed", destination: "C0HERE", messages, receipt: id, facts: { a: 1 } },
    ]);
  },
);

test("a count stands in the next audit row alone, and a count of none is left out", async () => {
  const { ledger, committed } = opened();
  for (const counts of [{ unknownLinks: 2, maskedSecrets: 3 }, undefined, { unknownLinks: 0, maskedSecrets: 0 }]) {
    if (counts) ledger.count(counts);
    ledger.audit("C1", ALLOWED);
  }
  expect((await committed()).audit.map((row) => [row.unknownLinks, row.maskedSecrets])).toEqual([
    [2, 3],
    [undefined, undefined],
    [undefined, undefined],
  ]);
});

test("a commit writes each row once, and nothing when there is nothing new", async () => {
  const { ledger, written } = opened();
  const [grant, url] = [{ conversation: "C1", thread: "1.1" }, "https://a.example/x"];
  await ledger.commit();
  ledger.mark(ALLOWED.source, "quoted");
  ledger.grant(grant);
  for (const text of [url, url]) ledger.knowUrls(text);
  await ledger.commit();
  await ledger.commit();
  const markers = [{ source: "C1", requester: "ANA", traits: TRAITS, seenAs: "quoted" }];
  expect(written).toEqual([{ markers, grants: [grant], urlHashes: writtenUrlHashes(url), receipts: [], audit: [] }]);
  expect(ledger.released).toEqual([]);
});

test("a decision is reported only once it is on disk", async () => {
  const [sound, full] = [opened(), opened(() => Promise.reject(new Error("The disk is full.")))];
  for (const { ledger } of [sound, full]) ledger.refuse("C1", NO);
  expect((await sound.committed()).audit).toEqual(sound.observed);
  await expect(full.committed()).rejects.toThrow("full");
  expect(full.observed).toEqual([]);
});
